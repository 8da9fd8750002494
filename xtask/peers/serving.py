"""The jobs of `cargo xtask bench` on `driftline serve`: serving.py JOB DRIFTLINE FOLDER FLIGHTS.

The server and `driftline replay` share one machine. Each line printed is a record.
"""

import gzip
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice, pairwise
from pathlib import Path

job, driftline, scratch, flights = sys.argv[1:]
CLOCK = ["--time", "time", "--label-time", "known"]
CLIENTS = ["--clients", "64"]


def record(tool, rows, seconds, **more):
    print(json.dumps({"tool": tool, "rows": rows, "seconds": seconds, **more}), flush=True)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(state):
    command = [driftline, "serve", "--dir", state, "--port", "0"]
    with running(command, stderr=subprocess.PIPE, text=True) as process:
        yield re.search(r"http://\S+", process.stderr.readline())[0], process


@contextmanager
def river():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", "river_service:app", "--port", str(port)]
    with running([*command, "--log-level", "error"], cwd=Path(__file__).parent) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"


def call(url, method="GET", body=None):
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, method=method)) as response:
        return json.load(response)


def replay(url, table, model, *flags, **options):
    command = [driftline, "replay", table, "--url", url, "--model", model, "--json", *flags]
    return json.loads(subprocess.check_output(command, **options))


def replay_flights(url, table, learner, name, *flags):
    sent = replay(url, table, name, "--learner", learner, *CLOCK, *flags)
    assert 2 * call(f"{url}/v1/models/{name}")["rows"] == sent["events"]
    return sent


def megabytes(process, which):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{which}:\s+(\d+)", status)[1]) / 1000


def first_flights(folder, rows):
    table = folder / "flights.csv"
    with gzip.open(flights, "rt") as lines:
        table.write_text("".join(islice(lines, 1 + rows)))
    return table


def requests(folder):
    table = first_flights(folder, 30_000)
    with river() as url:
        sent = replay(url, table, "river", *CLOCK, *CLIENTS)
        record("River behind uvicorn", sent["requests"], sent["seconds"])
    with serving(folder / "state") as (url, _):
        for learner in ("ftrl-adp", "auto-fast", "auto"):
            sent = replay_flights(url, table, learner, learner, *CLIENTS)
            record(learner, sent["requests"], sent["seconds"])


def latency(folder):
    table = first_flights(folder, 130_000)
    with serving(folder / "state") as (url, _):
        peak = replay_flights(url, table, "auto", "peak", *CLIENTS)
        record("auto at its peak", peak["requests"], peak["seconds"])
        for share, parts in (("half", 2), ("a quarter of", 4)):
            rate = ["--rate", str(peak["events_per_second"] / parts)]
            sent = replay_flights(url, table, "auto", f"part{parts}", *CLIENTS, *rate)
            record(f"auto's p99 at {share} its peak", sent["requests"], sent["p99_ms"] / 1000)
        call(f"{url}/v1/models/explained", "PUT", {})
        with ThreadPoolExecutor(1) as beside:
            sending = beside.submit(
                replay_flights, url, table, "auto", "explained", *CLIENTS, *rate
            )
            while not wait([sending], timeout=5).done:
                call(f"{url}/v1/models/explained/importance")
        tool, sent = "auto's p99 at a quarter of its peak, with explanations", sending.result()
        record(tool, sent["requests"], sent["p99_ms"] / 1000)


def shadow(folder):
    table = first_flights(folder, 60_000)
    with serving(folder / "state") as (url, _):
        peak = replay_flights(url, table, "auto", "peak", *CLIENTS)
    rate = ["--rate", str(peak["events_per_second"] / 4)]
    for turn in range(5):
        for tool in ("alone", "with a challenger"):
            with serving(folder / f"{turn} {tool}") as (url, _):
                call(f"{url}/v1/models/m", "PUT", {})
                if tool != "alone":
                    call(f"{url}/v1/models/next", "PUT", {"shadow_of": "m"})
                sent = replay_flights(url, table, "auto", "m", *CLIENTS, *rate)
                if tool != "alone":
                    assert call(f"{url}/v1/models/next")["comparison"]["rows"] == 60_000
                record(tool, sent["requests"], sent["p99_ms"] / 1000)


def arrays(folder):
    with serving(folder / "state") as (url, _):
        for learner in ("auto-fast", "auto"):
            sent = replay_flights(
                url, flights, learner, learner, "--clients", "4", "--batch", "500"
            )
            record(learner, sent["events"], sent["seconds"])


def endurance(folder):
    state, events, seconds = folder / "state", 0, 0.0
    with serving(state) as (url, server):
        for rows in (1_000_000, 4_000_000):
            with running(
                [driftline, "generate", "rbf", "--rows", str(rows)], stdout=subprocess.PIPE
            ) as made:
                flags = ["--delay", "1000", "--clients", "2", "--batch", "500"]
                sent = replay(url, "-", "m", *flags, stdin=made.stdout)
            events, seconds = events + sent["events"], seconds + sent["seconds"]
            disk = sum(file.stat().st_size for file in state.rglob("*")) / 1e6
            record(
                f"{events // 10**6} million", events, seconds, peak_mb=megabytes(server, "VmHWM")
            )
            record(f"{events // 10**6} million, on disk", events, seconds, peak_mb=disk)
        before = call(f"{url}/v1/models/m")
    start = time.monotonic()
    with serving(state) as (url, _):
        after = call(f"{url}/v1/models/m")
        record("a restart after kill -9", events, time.monotonic() - start)
        assert after == before


def new_values(folder):
    def event(row):
        features = {f"c{column}": f"v{row}-{column}" for column in range(10)}
        return {"id": row, "features": features | {"x": row % 7}, "label": row % 7 > 3}

    def send(first):
        call(f"{url}/v1/models/m/learn", "POST", [event(row) for row in range(first, first + 2000)])

    start = time.monotonic()
    with serving(folder / "state") as (url, server), ThreadPoolExecutor(2) as clients:
        call(f"{url}/v1/models/m", "PUT", {})
        for first, events in pairwise((0, 2_000_000, 10_000_000)):
            list(clients.map(send, range(first, events, 2000)))
            seconds, peak = time.monotonic() - start, megabytes(server, "VmHWM")
            record(f"{events // 10**6} million", events, seconds, peak_mb=peak)
        assert call(f"{url}/v1/models/m")["rows"] == events


def models(folder):
    table, start = first_flights(folder, 1000), time.monotonic()
    with serving(folder / "state") as (url, server):
        for number in range(1000):
            replay_flights(url, table, "auto", f"m{number}", "--batch", "1000")
        record("auto", 2_000_000, time.monotonic() - start, peak_mb=megabytes(server, "VmHWM"))


def narrow_models(folder):
    table, start = folder / "sea.csv", time.monotonic()
    subprocess.run([driftline, "generate", "sea", "--rows", "1000", "--output", table], check=True)
    with serving(folder / "state") as (url, server):
        for number in range(1000):
            replay(url, table, f"m{number}", "--delay", "100", "--batch", "1000")
        record("auto", 2_000_000, time.monotonic() - start, peak_mb=megabytes(server, "VmHWM"))


JOBS = (requests, latency, shadow, arrays, endurance, new_values, models, narrow_models)
with tempfile.TemporaryDirectory(dir=scratch) as folder:
    {own.__name__: own for own in JOBS}[job](Path(folder))
