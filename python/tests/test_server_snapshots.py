"""Snapshots that are damaged, missing or a later version's stop at most their own model."""

import shutil
import zlib
from unittest.mock import ANY

import pytest
from servers import made_up_events

import driftline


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
    contents = bytearray(server.snapshots()[0].read_bytes())
    if where is None:
        del contents[-100:]
    else:
        contents[int(where * len(contents))] ^= 1
    server.snapshots()[0].write_bytes(contents)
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


@pytest.fixture
def trimmed(serve):
    """A stopped server whose `m` has three snapshots, and a log that begins after the second."""
    server = serve("--keep-events", "10")
    server.client("m").create(learner="sgd")
    server.client("other").create(learner="sgd")
    for prefix in "abc":
        server.client("m").send(made_up_events("binary", 1000, prefix=prefix))
        server.client("m").snapshot()
    server.client("m").download("m.model")
    server.client("m").send(made_up_events("binary", 600, prefix="d"))
    server.kill()
    return server


def test_every_damaged_snapshot_is_kept(server):
    model = server.client("m")
    model.create(learner="sgd")
    for prefix in "abc":
        model.send(made_up_events("binary", 50, prefix=prefix))
        model.snapshot()
    before, files = model.status(), server.snapshots()
    for attempt in "12":
        server.kill()
        for file in files:
            file.write_text(file.name + attempt)
        server.start()
        assert model.status() == before
    kept = sorted(file.read_text() for file in server.folder.glob("snapshots/1/*.damaged*"))
    assert kept == sorted(file.name + attempt for file in files for attempt in "12")
    assert len(kept) == 6


def test_a_model_whose_log_does_not_reach_its_sound_snapshot_can_go_back_to_that(trimmed):
    for file in trimmed.snapshots()[:2]:
        file.write_text("damaged")
    before = trimmed.contents("snapshots/1")
    trimmed.start()
    model = trimmed.client("m", patience=0)
    with pytest.raises(
        driftline.ServerError, match=r"503.*POST /v1/models/m/snapshots/1980/restore"
    ):
        model.status()
    assert trimmed.client("other").status()["events"] == 0
    assert trimmed.contents("snapshots/1") == before
    assert model.restore(1980)["rows"] == 980


def test_a_requested_snapshot_stays_until_it_is_deleted(server):
    model = server.client("m")
    model.create(learner="sgd")
    model.send(made_up_events("binary", 50))
    event = model.snapshot()
    model.download("m.model")
    for _ in range(3):
        model.restore(event)
        model.upload("m.model")
    assert {"event": event, "reason": "requested", "time": ANY} in model.snapshots()
    model.delete_snapshot(event)
    assert "requested" not in [snapshot["reason"] for snapshot in model.snapshots()]
    with pytest.raises(driftline.ServerError, match="404: no snapshot was requested"):
        model.delete_snapshot(event)


def with_later_format(contents):
    return contents[:8] + (999).to_bytes(4, "little") + contents[12:]


def with_later_setting(contents):
    start = int.from_bytes(contents[-8:], "little")
    record = contents[start:-12].replace(b'"cross"', b'"later"')
    return contents[:start] + record + zlib.crc32(record).to_bytes(4, "little") + contents[-8:]


@pytest.mark.parametrize(
    "later",
    [with_later_format, with_later_setting, lambda contents: with_later_format(contents) + b"more"],
    ids=["format", "setting", "layout"],
)
def test_a_later_versions_snapshot_is_called_that_and_left_alone(trimmed, later):
    newest = trimmed.snapshots()[0]
    newest.write_bytes(later(newest.read_bytes()))
    before = trimmed.contents("snapshots/1")
    trimmed.start()
    model = trimmed.client("m", patience=0)
    for attempt in (model.status, lambda: model.restore(3960), lambda: model.upload("m.model")):
        with pytest.raises(driftline.ServerError, match=r"a later version.*upgrade driftline"):
            attempt()
    assert trimmed.client("other").status()["events"] == 0
    assert "damaged" not in trimmed.stop()

    (trimmed.folder / "driftline.db").write_text("")
    for flags in ([], ["--recover"]):
        assert "a later version" in trimmed.refusal(*flags)
    assert trimmed.contents("snapshots/1") == before
