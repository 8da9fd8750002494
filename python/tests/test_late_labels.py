import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from river import evaluate, linear_model, metrics, preprocessing

import driftline
import driftline.sklearn


@pytest.fixture
def orders():
    rng = np.random.default_rng(1)
    price = rng.integers(1, 100, 1500)
    label = (price + rng.integers(0, 30, 1500) < 60).astype(int)
    placed = pd.date_range("2025-03-29 20:00", periods=1500, freq="min")
    known = placed + pd.to_timedelta(rng.integers(1, np.where(label, 2000, 9000)), unit="s")
    return pd.DataFrame({"placed": placed, "price": price, "label": label, "known": known})


def by_label_time(orders, **arguments):
    model = driftline.Classifier(time="placed", **arguments)
    X = orders[["placed", "price"]]
    return model.test_then_train(X, orders["label"], label_time=orders["known"]).probabilities


def test_label_times_are_those_of_the_command_line(orders, command):
    zoned = orders.assign(
        **{
            name: orders[name].dt.tz_localize("UTC").dt.tz_convert("CET")
            for name in ("placed", "known")
        }
    )
    for frame in (orders, zoned):
        frame.to_csv("orders.csv", index=False)
        flags = ("--time", "placed", "--label-time", "known")
        expected = command.probabilities("run", "orders.csv", *flags)
        assert by_label_time(frame).tolist() == expected
        assert by_label_time(pd.read_csv("orders.csv")).tolist() == expected
    in_polars = pl.read_csv("orders.csv", try_parse_dates=True)
    in_polars = in_polars.with_columns(pl.col("placed").dt.convert_time_zone("CET"))
    assert by_label_time(in_polars).tolist() == expected


def test_events_give_the_same_predictions_through_pickles_and_files(orders):
    rows = [(row.placed, row.Index, None, row.price) for row in orders.itertuples()]
    labels = [(row.known, row.Index, row.label, None) for row in orders.itertuples()]
    model, served = driftline.Classifier(wait="1h", default_label=False), []
    for count, (time, key, label, price) in enumerate(sorted(rows + labels)):
        if label is None:
            served.append(model.predict({"price": price}, key, time))
        else:
            model.label(str(key), label, time)
        if count == 700:
            model = pickle.loads(pickle.dumps(model))
        if count == 1400:
            model.save("m")
            model = driftline.Classifier.load("m")
    assert (
        served == by_label_time(orders, wait=datetime.timedelta(hours=1), default_label=0).tolist()
    )
    report = model.report()
    assert report["arrivals"]["defaulted_rows"] > 0
    assert report["pending_rows"] == 0
    assert "rows given the default label" in str(report)
    assert "<svg" in report.html()


def test_a_delay_by_the_clock_is_the_same_row_by_row(orders):
    whole, by_row = (driftline.Classifier(time="placed", delay="30m") for _ in range(2))
    X = orders[["placed", "price"]]
    whole.test_then_train(X, orders.label)
    for x, y in zip(X.to_dict("records"), orders.label, strict=True):
        by_row.learn_one(x, y)
    assert by_row.pending_rows == whole.pending_rows == 30
    assert (by_row.probabilities(X) == whole.probabilities(X[["price"]], time=X.placed)).all()
    whole.advance("2026-01-01")
    assert whole.pending_rows == 0


@pytest.mark.parametrize(
    ("arguments", "call", "words"),
    [
        ({}, {"label_time": ["2025-01-02"] * 2}, "`label_time` needs a clock"),
        ({"delay": "6h"}, {}, "`delay` of 6h needs a clock"),
        ({"delay": 3}, {"time": [1, 2], "label_time": [1, 2]}, "leave out one"),
        ({}, {"time": ["2025-01-02", "soon"]}, "position 1: `time`: `soon` is not a date"),
        ({}, {"time": ["2025-01-02", None]}, "position 1: the time is missing"),
        ({}, {"time": [5, 6], "label_time": [5, 4]}, "position 1: the label's time"),
        ({}, {"time": [5]}, "X has 2 rows and time has 1"),
    ],
)
def test_bad_times_are_refused_and_nothing_is_learned(arguments, call, words):
    model = driftline.Classifier(**arguments)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=words):
        model.test_then_train({"x": [1.0, 2.0]}, [0, 1], **call)
    assert pickle.dumps(model) == before


def sticky(rows, seed):
    rng = np.random.default_rng(seed)
    y = np.cumsum(rng.random(rows) < 0.05) % 2 == 1
    return rng.normal(size=(rows, 5)) + np.where(y, 0.38, -0.38)[:, None], y


@pytest.mark.parametrize("is_scaled", [False, True])
def test_rivers_late_labels_are_safe(is_scaled):
    X, y = sticky(8000, 1)
    stream = [(dict(enumerate(x)), label) for x, label in zip(X.tolist(), y.tolist(), strict=True)]

    def accuracy(model):
        model = preprocessing.StandardScaler() | model if is_scaled else model
        return evaluate.progressive_val_score(stream, model, metrics.Accuracy(), delay=100).get()

    assert accuracy(driftline.Classifier()) > accuracy(linear_model.LogisticRegression()) - 0.015


def test_the_report_scores_the_answers_that_were_given_without_ids():
    X, y = sticky(2000, 2)
    model, rows = driftline.Classifier(), [dict(enumerate(x)) for x in X.tolist()]
    served = []
    for position, row in enumerate(rows):
        served.append(model.predict_one(row))
        if position >= 50:
            model.learn_one(rows[position - 50], y[position - 50])
    assert model.report()["errors"] == (served != y)[:-50].sum()


def test_many_rows_are_scored_without_the_last_label():
    (X, y), (X_next, y_next) = sticky(8000, 3), sticky(4000, 4)
    auto, linear = (
        driftline.sklearn.Classifier(name).fit(X, y) for name in ("auto", "ftrl-proximal")
    )
    assert auto.score(X_next, y_next) > linear.score(X_next, y_next) - 0.015
