"""Nothing acknowledged is lost, and nothing is learned twice."""

import json
import random
import resource
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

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
    assert not list(server.folder.glob("snapshots/*/*.damaged"))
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


def test_sigterm_answers_what_has_begun_and_leaves_nothing_to_replay(server):
    with busy_clients(server) as acknowledged:
        while min(map(len, acknowledged.values())) < 200:
            time.sleep(0.01)
        server.stop()
        newest = server.snapshots()[0].name.split("-")[0]
        assert server.query("SELECT max(number) FROM events") == [(int(newest),)]
        server.start()
    assert all(server.client(task).status()["arrivals"]["repeated_rows"] == 0 for task in LABELS)
    check_against_the_log(server, acknowledged)


def test_a_crash_within_a_replacement_undoes_it_and_keeps_its_snapshots(server):
    model = server.client("m")
    model.create(learner="sgd")
    model.send(made_up_events("binary", 50))
    before, event = (server.file("m"), model.status()), model.snapshot()
    server.kill()
    kept = server.snapshots()[0]
    for reasons in (["replacement"], ["replacement", "routine"]):
        for reason in reasons:
            shutil.copy(kept, kept.with_name(f"{event + 1}-1-{reason}.snapshot"))
        server.start()
        assert (server.file("m"), model.status()) == before
        assert "never committed" in server.kill()
    assert len(list(kept.parent.glob("*.uncommitted*"))) == 3


@pytest.mark.parametrize("removed", ["nothing", "model.json", "*.snapshot", "*"])
def test_a_crash_within_a_deletion_is_finished_by_the_next_start(server, removed):
    for name in ("gone", "other"):
        server.client(name).create(learner="sgd")
        server.client(name).send(made_up_events("binary", 50))
    server.stop()
    server.change_database("UPDATE models SET name = NULL WHERE name = 'gone'")
    for file in server.folder.glob(f"snapshots/1/{removed}"):
        file.unlink()
    server.start()
    assert [status["name"] for status in server.request("GET", "/v1/models")[1]] == ["other"]
    assert not server.stop()
    assert [folder.name for folder in server.folder.glob("snapshots/*")] == ["2"]
    assert server.query("SELECT DISTINCT model FROM log") == [(2,)]


@pytest.mark.parametrize("manifest", [None, "", '{"name": "m'])
def test_a_crash_within_a_creation_leaves_the_model(server, manifest):
    server.client("m").create(learner="sgd")
    server.kill()
    shutil.rmtree(server.folder / "snapshots")
    if manifest is not None:
        (server.folder / "snapshots/1").mkdir(parents=True)
        (server.folder / "snapshots/1/model.json").write_text(manifest)
    server.start()
    assert server.client("m").status()["events"] == 0
    assert json.loads((server.folder / "snapshots/1/model.json").read_text())["name"] == "m"


@pytest.mark.parametrize("files", [[""], ["", "-journal"]])
def test_a_crash_within_the_first_start_leaves_a_new_folder(serve, files):
    Path("state").mkdir()
    for ending in files:
        Path(f"state/driftline.db{ending}").touch()
    assert serve().client("m").create()["events"] == 0
