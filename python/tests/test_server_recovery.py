"""Nothing acknowledged is lost, and nothing is learned twice."""

import json
import random
import resource
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from servers import LABELS, made_up_events

import driftline


@contextmanager
def busy_clients(server):
    """Two clients for each task, which retry. Yields the events and answers of each model."""
    acknowledged, stop = {task: [] for task in LABELS}, threading.Event()

    def keep_sending(task, prefix):
        model, chance = server.client(task, patience=120), random.Random(prefix)
        for spell in range(10**6):
            events = made_up_events(task, 60, late=7, prefix=f"{prefix}{spell}-")
            events.append({**events[0], "id": f"{prefix}{spell}", "label": events[-1]["label"]})
            while events:
                count = chance.choice([1, 1, 9])
                some, events = events[:count], events[count:]
                acknowledged[task].extend(zip(some, model.send(some), strict=True))
                if chance.random() < 0.01:
                    model.snapshot()
                if stop.wait(0.004):
                    return

    for task in LABELS:
        server.client(task).create(task=task)
    with ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(keep_sending, task, name) for task in LABELS for name in "ab"]
        try:
            yield acknowledged
        finally:
            stop.set()
        for client in clients:
            client.result()


def check_against_the_log(server, acknowledged):
    for task, exchanges in acknowledged.items():
        logged = server.query("SELECT event, answer FROM events WHERE model = ?", task)
        logged = [(json.loads(event), json.loads(answer)) for event, answer in logged]
        on_disk = {json.dumps(exchange) for exchange in logged}
        assert all(json.dumps(exchange) in on_disk for exchange in exchanges)
        labelled = sorted(event["id"] for event, _ in exchanges if "label" in event)
        learned = [answer["id"] for _, answer in logged if answer.get("outcome") == "learned"]
        assert sorted(learned) == labelled
        assert server.client(task).status()["rows"] == len(labelled) > 20
        first_answers = {}
        for answer in (answer for _, answer in logged if "prediction" in answer):
            said = {**answer, "outcome": None}
            assert first_answers.setdefault(answer["id"], said) == said

    def standing():
        return [(server.file(task), server.client(task).status()) for task in LABELS]

    recovered = standing()
    server.kill()
    shutil.rmtree(server.folder / "snapshots")
    server.start()
    assert standing() == recovered, "the whole log, replayed in one go, gives another model"


def test_fifty_kills(server):
    chance = random.Random(1)
    with busy_clients(server) as acknowledged:
        for _ in range(50):
            # Some kills come during the recovery, and the others among the clients' requests.
            before, is_early = sum(map(len, acknowledged.values())), chance.random() < 0.2
            while not is_early and sum(map(len, acknowledged.values())) < before + 30:
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.05))
            server.kill()
            server.start()
    check_against_the_log(server, acknowledged)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the files of another process")
def test_a_full_disk_is_a_503_until_it_clears(server):
    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    other = server.client("other", patience=0)
    other.create()
    with busy_clients(server) as acknowledged:
        for is_killed in (False, True, False):
            while min(map(len, acknowledged.values())) < 200:
                time.sleep(0.01)
            before = (server.file("other"), other.status())
            limit_files(1000)
            with pytest.raises(driftline.ServerError, match="503: the server cannot write"):
                other.send([{"features": {"x": 1}, "label": 1}])
            assert server.request("PUT", "/v1/models/new", {})[0] == 503
            assert server.request("POST", "/v1/models/other/snapshots")[0] == 503
            assert (server.file("other"), other.status()) == before
            if is_killed:
                server.kill()
                server.start()
            limit_files(resource.RLIM_INFINITY)
            server.client("other").learn({"x": 1}, 1)
    assert other.status()["rows"] == 3
    check_against_the_log(server, acknowledged)


def newest_snapshot(server):
    files = server.folder.glob("snapshots/*/*.snapshot")
    return max(files, key=lambda file: int(file.name.split("-")[0]))


@pytest.mark.parametrize("where", [0.0, 0.5, 0.999, None], ids=["head", "middle", "tail", "cut"])
def test_a_damaged_snapshot_falls_back_to_the_one_before(serve, where):
    server = serve("--keep-events", "10")
    model, events = server.client("m"), made_up_events("binary", 4000)
    model.create(learner="auto-fast")
    for start in range(0, 6000, 2000):
        model.send(events[start : start + 2000])
        model.snapshot()
    model.send(events[6000:])
    assert server.query("SELECT min(number) FROM events") == [(4001,)]
    before = (server.file("m"), model.status())
    server.kill()
    contents = bytearray(newest_snapshot(server).read_bytes())
    if where is None:
        del contents[-100:]
    else:
        contents[int(where * len(contents))] ^= 1
    newest_snapshot(server).write_bytes(contents)
    server.start()
    assert (server.file("m"), model.status()) == before
    assert "after event 6000 is damaged" in server.stop()


def test_a_model_that_is_lost_says_so_and_stops_no_other(serve):
    server = serve("--keep-events", "10")
    model = server.client("m", patience=0)
    model.create(learner="sgd")
    for prefix in "abc":
        model.send(made_up_events("binary", 1000, prefix=prefix))
        model.snapshot()
    model.download("m.model")
    server.stop()
    shutil.rmtree(server.folder / "snapshots")
    server.start()
    with pytest.raises(driftline.ServerError, match=r"503.*event 1 is no longer in the log"):
        model.status()
    server.client("other").create()
    assert ["error" in status for status in server.request("GET", "/v1/models")[1]] == [True, False]
    assert model.upload("m.model")["pending_rows"] == 60


def test_sigterm_answers_what_has_begun_and_leaves_nothing_to_replay(server):
    with busy_clients(server) as acknowledged:
        while min(map(len, acknowledged.values())) < 200:
            time.sleep(0.01)
        server.stop()
        newest = newest_snapshot(server).name.split("-")[0]
        assert server.query("SELECT max(number) FROM events") == [(int(newest),)]
        server.start()
    assert all(server.client(task).status()["arrivals"]["repeated_rows"] == 0 for task in LABELS)
    check_against_the_log(server, acknowledged)


def refusal_to_start(server):
    done = subprocess.run(
        [*server.command, "--port", "0"], capture_output=True, text=True, timeout=30
    )
    assert done.returncode == 2
    return done.stderr


def test_a_folder_that_is_in_use_or_from_a_later_release_is_refused(server):
    assert "another server is using it" in refusal_to_start(server)
    server.client("m").create()
    server.client("m").snapshot()
    server.stop()
    with closing(sqlite3.connect(server.folder / "driftline.db")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "upgrade driftline" in refusal_to_start(server)
    (server.folder / "driftline.db").unlink()
    assert "no driftline.db" in refusal_to_start(server)
