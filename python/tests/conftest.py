import csv
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from servers import Server

# These are programs that write or check stored data. Collecting one would run it in the checkout.
collect_ignore = ["releases", "states"]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def streams(root):
    if "DRIFTLINE_DATA" not in os.environ:
        pytest.skip("left out, as DRIFTLINE_DATA is not set: Python on the published streams")
    return root / os.environ["DRIFTLINE_DATA"] / "streams"


class Command:
    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments):
        done = subprocess.run([self.path, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def probabilities(self, *arguments):
        lines = self(*arguments, "--predictions", "-").splitlines()
        return [float(row["probability"]) for row in csv.DictReader(lines)]


@pytest.fixture(scope="session")
def command(root):
    named = os.environ.get("DRIFTLINE_BIN", "driftline")
    path = shutil.which(root / named) or shutil.which(named)
    assert path, "there is no driftline command; run scripts/test, or set DRIFTLINE_BIN"
    return Command(path)


@pytest.fixture
def serve(command):
    """Starts a server on the folder `state`, and ends it with the test."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(command.path, "state", *flags, **options))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.kill()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def shop():
    """A frame with each kind of column, holes, and a rule that flips; and its labels."""
    random, rows = np.random.default_rng(1), 600
    frame = pd.DataFrame(
        {
            "price": random.normal(20, 5, rows),
            "day": pd.date_range("2024-01-01", periods=rows),
            "town": random.choice(["Ayr", "Köln", "Oslo", None], rows),
            "visits": random.integers(0, 3, rows),
            "member": random.random(rows) < 0.5,
            "till": random.integers(0, 4, rows),
        }
    )
    sold = ((frame.price > 20) | (frame.town == "Ayr")) ^ (frame.index > 300)
    frame.loc[random.random(rows) < 0.1, "price"] = np.nan
    return frame, pd.Series(np.where(sold, "yes", "no"))


@pytest.fixture
def ctrl_c():
    """Expects the block to be interrupted by a SIGINT, which another thread sends once `when()`."""

    @contextmanager
    def interrupting(when):
        ended = threading.Event()

        def press():
            while not ended.is_set():
                if when():
                    return signal.raise_signal(signal.SIGINT)
                time.sleep(0.005)

        # A shell starts its background jobs with SIGINT ignored.
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        thread = threading.Thread(target=press)
        thread.start()
        try:
            with pytest.raises(KeyboardInterrupt):
                yield
        finally:
            ended.set()
            thread.join()
            signal.signal(signal.SIGINT, previous)

    return interrupting
