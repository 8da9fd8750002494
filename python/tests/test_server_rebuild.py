"""A bad day is taken out of a model, and the good events after it stay."""

import datetime
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import LABELS, made_up_events

import driftline

WRONG = {"binary": lambda y: not y, "multiclass": lambda y: "Ayr", "regression": lambda y: -y}


def now():
    time.sleep(0.002)
    return datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=2)))


def day(task, number, rows=400):
    """Its events have their own times, so that the server's clock leaves no trace in the model."""
    events = made_up_events(task, rows, prefix=f"{number}-")
    return [{**event, "time": 1.7e9 + 86_400 * number + at} for at, event in enumerate(events)]


def with_bad_day(server, task, bad, *, snapshot=True):
    model = server.client("m")
    model.create(task=task)
    model.send(day(task, 0))
    if snapshot:
        model.snapshot()
    since = now()
    model.send(bad)
    model.snapshot()
    return model, since, now()


@pytest.mark.parametrize("task", LABELS)
def test_without_a_day_of_wrong_labels_it_has_the_bits_of_one_that_never_saw_them(server, task):
    rows = [event for event in day(task, 1) if "features" in event]
    bad = [e if e in rows else {**e, "label": WRONG[task](e["label"])} for e in day(task, 1)]
    model, since, until = with_bad_day(server, task, bad, snapshot=task == "binary")
    model.send(day(task, 2))
    spoilt, later = server.file("m"), day(task, 3, rows=200)
    with ThreadPoolExecutor(1) as pool:
        rebuilt = pool.submit(model.rebuild, "labels", since, until)
        for event in later:
            model.send([event])
    assert rebuilt.result()["left_out"] == 380

    quiet = server.client("quiet")
    quiet.create(task=task)
    quiet.send(day(task, 0) + rows + day(task, 2))
    assert server.file("quiet") != spoilt
    quiet.send(later)
    server.kill()
    server.start()
    assert server.file("m") == server.file("quiet")


def test_rows_go_with_their_labels_and_a_rebuild_can_be_undone(server):
    bad = [{"features": {"x": 1e6, "junk": row}, "label": True} for row in range(50)]
    model, since, until = with_bad_day(server, "binary", bad)
    spoilt = server.file("m")
    assert model.rebuild("rows", since, until)["left_out"] == 50
    server.client("quiet").create()
    server.client("quiet").send(day("binary", 0))
    assert server.file("m") == server.file("quiet")
    model.restore(model.snapshots()[1]["event"])
    assert server.file("m") == spoilt


def test_a_rebuild_that_cannot_be_whole_changes_nothing(serve):
    server = serve("--keep-events", "10")
    model, since, until = with_bad_day(server, "binary", day("binary", 1))

    def refused(words, *omission):
        before = server.file("m")
        with pytest.raises(driftline.ServerError, match=words):
            model.rebuild(*omission)
        assert server.file("m") == before

    refused("400: the model has no such event", "labels", until, now())
    refused("400: the model has no such event", "labels", since, since)
    refused("400: `since`", "labels", "yesterday", until)
    refused("400: `leave_out`", "all", since, until)
    for number in (2, 3, 4):
        model.send(day("binary", number, rows=1000))
        model.snapshot()
    refused("409: the log no longer reaches back", "labels", since, until)
    since = now()
    model.send(day("binary", 5, rows=30))
    model.restore(model.snapshot())
    refused("409: the model was replaced at event 7541", "labels", since, now())


def test_a_rebuild_repeats_the_changes_and_the_rebuilds_since_the_bad_day(server):
    junk = [{"features": {"x": 1e6}, "label": True, "time": 1.7e9 + 86_400} for _ in range(50)]
    model, *first_span = with_bad_day(server, "binary", junk)
    model.send(day("binary", 2))
    model.update(threshold=0.3)
    since = now()
    model.send(day("binary", 3))
    second_span = since, now()
    model.snapshot()
    model.update(categorical=["x"])
    model.rebuild("rows", *first_span)
    model.send(day("binary", 4))
    model.update(threshold=0.4)
    assert model.rebuild("labels", *second_span)["left_out"] == 380
    with pytest.raises(driftline.ServerError, match="400: the model has no such event"):
        model.rebuild("rows", *first_span)

    quiet = server.client("quiet")
    quiet.create(categorical=["x"], threshold=0.3)
    rows = [event for event in day("binary", 3) if "features" in event]
    quiet.send(day("binary", 0) + day("binary", 2) + rows + day("binary", 4))
    quiet.update(threshold=0.4)
    assert server.file("m") == server.file("quiet")
