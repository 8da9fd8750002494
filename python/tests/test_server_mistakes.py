"""Ordinary mistakes of a client, under default settings."""

import random

import numpy as np
import pandas as pd
import pytest
from servers import LABELS, made_up_events

import driftline


def houses(rows, seed=0):
    chance = random.Random(seed)
    areas = [round(chance.uniform(60, 140), 1) for _ in range(rows)]
    return [
        {"features": {"area": area, "rooms": chance.randint(1, 5)}, "label": 3000 * area}
        for area in areas
    ]


def test_a_misspelt_or_absent_feature_is_missing_and_is_counted(server):
    model = server.client("m")
    model.create(task="regression")
    model.send(houses(500))
    missing = model.predict({"area": None, "rooms": 2})
    assert 250_000 < missing["prediction"] < 350_000
    assert model.predict({"Area": 100, "rooms": 2}) == missing
    assert model.predict({"rooms": 2}) == missing
    server.kill()
    server.start()
    model.predict({"Area": 100, "rooms": 2}, id="kept")
    status = model.status()
    assert status["feed"]["missing_features"] == {"area": 3}
    assert status["feed"]["unknown_features"] == {"Area": 2}
    metrics = server.metrics("m")
    assert (metrics["missing_feature_rows_total"], metrics["unknown_feature_rows_total"]) == (3, 2)
    assert any("lacked area" in text and "the new Area" in text for text in status["warnings"])


def test_a_model_from_a_table_expects_its_columns_of_the_first_request(server):
    table = pd.DataFrame([house["features"] for house in houses(500)])
    trained = driftline.Regressor()
    trained.test_then_train(table, 3000 * table.area)
    trained.save("houses.model")
    model = server.client("m")
    model.upload("houses.model")
    assert model.predict({"Area": 100, "rooms": 2}) == model.predict({"area": None, "rooms": 2})
    with pytest.warns(UserWarning, match="lacked area"):
        assert trained.predict_one({"rooms": 2}) == trained.predict_one({"area": None, "rooms": 2})


def test_an_absent_indicator_or_count_is_still_zero(server):
    chance, model = random.Random(0), server.client("m")
    model.create()
    rows = [{"x": chance.random(), "new": 1, "word": chance.randint(0, 3)} for _ in range(300)]
    model.send({"features": {k: v for k, v in row.items() if v}, "label": True} for row in rows)
    assert model.predict({"x": 0.5}) == model.predict({"x": 0.5, "new": 0, "word": 0})
    assert model.status()["feed"]["rows_with_missing_features"] == 0


@pytest.mark.parametrize(
    ("label", "remedy"),
    [("yse", {}), ("fraud", {"positive": "fraud"}), (250.0, {"task": "regression"})],
)
def test_a_first_label_locks_in_nothing(server, label, remedy):
    model = server.client("m")
    model.create()
    model.predict({"x": 1}, "a")
    with pytest.raises(driftline.ServerError, match=r"400: `label`: .* not known as the positive"):
        model.label("a", label)
    model.update(**remedy)
    assert model.label("a", label if remedy else "yes") == "learned"
    status = model.status()
    assert status.get("positives", 1) == 1
    assert status["task"] == remedy.get("task", "binary")


def test_a_postcode_with_letters_is_taken_after_some_without(server):
    model = server.client("m")
    model.create()
    for code in ("10001", "94103", "SW1A 1AA", "10001"):
        model.learn({"zip": code}, True)
    assert model.explain({"zip": "10001"})["effects"][0]["value"] == "10001"


@pytest.mark.parametrize(
    "change",
    [
        {"task": "regression"},
        {"task": "multiclass"},
        {"positive": "0"},
        {"categorical": ["x"]},
        {"hash_bits": 12},
    ],
    ids=str,
)
def test_a_patch_that_contradicts_the_model_learns_its_log_again(server, change):
    events = [
        {**event, "time": 1.7e9 + at} | ({"label": int(event["label"])} if "label" in event else {})
        for at, event in enumerate(made_up_events("binary", 300))
    ]
    model, right = server.client("m"), server.client("right")
    model.create()
    model.send(events[:200])
    model.update(wait="1d")
    model.send(events[200:400])
    model.update(**change)
    server.kill()
    server.start()
    right.create(wait="1d", **change)
    right.send(events[:400])
    assert model.send(events[400:]) == right.send(events[400:])
    assert model.status()["settings"] == right.status()["settings"]


def test_a_patch_is_refused_if_the_log_cannot_stand_for_the_model(server):
    model = server.client("m")
    model.create(task="multiclass")
    model.send(made_up_events("multiclass", 50))
    with pytest.raises(driftline.ServerError, match=r"400: .*as event 22 of its log is refused"):
        model.update(task="regression")
    model.download("m.model")
    model.upload("m.model")
    with pytest.raises(driftline.ServerError, match=r"400: .*as the model was replaced at event"):
        model.update(categorical=["x"])
    assert model.status()["settings"]["categorical"] == []


@pytest.mark.parametrize("task", LABELS)
def test_rows_go_on_waiting_through_an_upload_with_the_answers_that_they_got(server, task):
    other, model = server.client("other"), server.client("m")
    other.create(task=task)
    other.send(made_up_events(task, 200, late=0, prefix="other")[::-1])
    other.download("other.model")
    model.create(task=task)
    label = LABELS[task](1, "Oslo")
    answers = model.send([*made_up_events(task, 100), {"id": "early", "label": label}])
    status = model.upload("other.model")
    assert (status["pending_rows"], status["lost_waiting_rows"], status["rows"]) == (20, 0, 0)
    served = next(answer for answer in answers if answer["id"] == "99")
    assert model.predict({"x": 0}, "99") == served
    assert model.label("99", label) == "learned"
    model.predict({"x": 1}, "early")
    assert model.status()["rows"] == 2


def test_waiting_rows_that_have_left_the_log_are_reported(serve):
    server = serve("--keep-events", "10")
    model = server.client("m")
    model.create(learner="ftrl-adp")
    model.download("empty.model")
    model.predict({"x": 1}, "old")
    for part in "abc":
        model.send(made_up_events("binary", 600, late=0, prefix=part))
        model.snapshot()
    model.predict({"x": 1}, "new")
    status = model.upload("empty.model")
    assert (status["pending_rows"], status["lost_waiting_rows"]) == (1, 1)


def wide_rows(rows, prefix=""):
    numbers = np.random.default_rng(0).normal(size=(rows, 384)).round(3).tolist()
    return [{"id": f"{prefix}{at}", "features": {"v": row}} for at, row in enumerate(numbers)]


def test_waiting_rows_keep_to_a_budget_and_the_largest_model_gives_way(serve):
    server = serve("--max-waiting-mb", "4")
    small, wide, capped = (server.client(name) for name in ("small", "wide", "capped"))
    small.create()
    small.send(made_up_events("binary", 500, late=500))
    wide.create(learner="auto-fast", wait="1d", default_label=0)
    capped.create(learner="auto-fast", max_waiting_mb=1)
    for part in "abcd":
        wide.send(wide_rows(500, part))
        capped.send(wide_rows(200, part))
    wide.send(wide_rows(1))
    held = [model.status()["waiting_bytes"] for model in (small, wide, capped)]
    assert 3.9 * 2**20 < sum(held) <= 4 * 2**20
    assert held[2] <= 2**20
    assert small.status()["pending_rows"] == 500
    assert any("budget" in text for text in wide.status()["warnings"])
    assert wide.label("d499", 1) == "learned"
    before = server.file("wide")
    server.kill()
    server.command[-1] = "400"
    server.start()
    assert server.file("wide") == before


def test_an_event_takes_about_its_size_on_disk(server):
    model = server.client("m")
    model.create(learner="ftrl-adp", drop=["note"])
    model.send({"features": {"x": 1, "note": "n" * 2000}, "label": 1} for _ in range(1000))
    server.stop()
    assert (server.folder / "driftline.db").stat().st_size < 1000 * 3000
