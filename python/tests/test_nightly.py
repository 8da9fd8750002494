import os
import random
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import driftline

ROLES = {"id": "id", "time": "time", "label_time": "known"}
FLAGS = ["--id", "id", "--time", "time", "--label-time", "known"]


@pytest.fixture
def orders():
    """Twelve days in no order. Several rows share each instant."""
    draw, rows = np.random.default_rng(3), 1200
    placed = pd.Timestamp("2025-03-03") + pd.to_timedelta(draw.integers(0, 288, rows), "h")
    frame = pd.DataFrame({"id": draw.permutation(rows), "time": placed})
    frame["amount"], frame["shop"] = draw.integers(1, 99, rows), draw.choice(list("abcd"), rows)
    frame["label"] = (frame.amount + draw.normal(0, 20, rows) > 60).astype(int)
    return frame.assign(known=placed + pd.to_timedelta(draw.integers(1, 40, rows), "h"))


def split(table):
    return table.drop(columns=["label", "known"]), table[["id", "label", "known"]]


def nights(table):
    """Each day's rows, with the outcomes that became known since the last day began."""
    (rows, outcomes), before = split(table), pd.Timestamp.min
    for day, today in rows.groupby(rows.time.dt.normalize()):
        yield today, outcomes[(outcomes.known > before) & (outcomes.known <= day)]
        before = day


def until_last_night(table):
    rows, outcomes = split(table)
    return rows, outcomes[outcomes.known <= rows.time.max().normalize()]


@pytest.mark.parametrize(
    "make", [driftline.Classifier, driftline.MultiClassifier, driftline.Regressor]
)
def test_frames_files_and_the_command_give_the_same_answers(make, orders, command):
    rows, outcomes = split(orders)
    rows.to_parquet("rows.parquet")
    outcomes.to_csv("outcomes.csv", index=False)
    arguments = ["rows.parquet", "--labels", "outcomes.csv", *FLAGS, "--task", make._task]
    command("run", *arguments, "--predictions", "command.parquet")
    expected = pd.read_parquet("command.parquet")
    assert expected.id.equals(orders.id)
    assert expected.time.dt.tz_localize(None).equals(orders.time.astype("datetime64[us]"))
    for tables in [
        (rows, outcomes),
        (pl.from_pandas(rows), pl.from_pandas(outcomes)),
        (Path("rows.parquet"), "outcomes.csv"),
        (orders,),
    ]:
        result = make().run(*tables, **ROLES, predictions="python.parquet")
        assert pd.read_parquet("python.parquet").equals(expected)
    beside = make(time="time").test_then_train(rows, orders.label, label_time=orders.known, id="id")
    np.testing.assert_array_equal(beside.predictions, result.predictions)
    if make is driftline.Classifier:
        assert (
            list(result.probabilities) == list(beside.probabilities) == list(expected.probability)
        )


def test_nights_run_twice_are_the_backtest(orders):
    backtest = driftline.Classifier()
    result = backtest.run(*until_last_night(orders), **ROLES, labels_every="1d")
    expected = pd.Series(result.probabilities, orders.index)
    driftline.Classifier().save("m")
    for today, outcomes in nights(orders):
        for repeated in (0, len(today)):
            model = driftline.Classifier.load("m")
            night = model.run(today, outcomes, **ROLES)
            model.save("m")
            assert list(night.probabilities) == list(expected[today.index])
            assert night.arrivals["repeated_rows"] == repeated
    assert list(model.probabilities(orders)) == list(backtest.probabilities(orders))


def test_a_batch_in_any_order_gets_the_same_answers(orders, command):
    model, is_past = driftline.Classifier(), orders.time < "2025-03-13"
    model.run(orders[is_past], **ROLES)
    model.save("m")
    batch = split(orders[~is_past])[0]
    batch.to_csv("batch.csv", index=False)
    in_order = batch.sort_values(["time", "id"])
    expected = pd.Series(model.probabilities(in_order), in_order.index)[batch.index]
    assert list(model.probabilities(batch)) == list(expected)
    assert command.probabilities("predict", "m", "batch.csv") == list(expected)
    why = dict(zip(in_order.index, model.explain_many(in_order), strict=True))
    assert model.explain_many(batch) == [why[row] for row in batch.index]


def test_open_rows_of_a_history_get_their_labels_later(orders):
    rows, outcomes = split(orders)
    is_open = orders.known > orders.time.max()
    model = driftline.Classifier(time="time")
    model.test_then_train(
        rows.drop(columns="id"),
        orders.label.mask(is_open),
        label_time=orders.known.mask(is_open),
        id=orders.id,
    )
    assert model.pending_rows == is_open.sum() > 20
    first = outcomes[is_open].iloc[0]
    assert model.label(first.id, first.label) == "learned"
    assert model.label(first.id, 1 - first.label) == "corrected"
    rest = model.run(outcomes[is_open][1:][["id", "label"]], id="id", label="label")
    assert (rest.rows, model.pending_rows) == (is_open.sum() - 1, 0)


def test_a_bad_night_raises_and_unmatched_outcomes_warn(orders):
    rows, outcomes = split(orders)
    model = driftline.Classifier()
    model.run(rows[:600], outcomes[:600], **ROLES)
    with pytest.raises(ValueError, match=r"`rows`: .* missing here: shop"):
        model.run(rows[600:].drop(columns="shop"), outcomes[600:])
    with pytest.raises(ValueError, match="`labels`, the row at position 1, column `label`"):
        model.run(rows[600:], {"id": [1, 2], "label": [1, 7]})
    with pytest.raises(TypeError, match="name of a column"):
        model.run(rows, id=rows.id)
    assert model.rows_seen == 600
    with pytest.warns(UserWarning, match="1 outcome matched no row, such as `nobody`"):
        model.run({"id": ["nobody"], "label": [1]})


def test_the_server_answers_corrected(server):
    model = server.client("m")
    model.create()
    model.learn({"x": 1}, "yes", id="7")
    assert [model.label("7", label) for label in ("no", "no")] == ["corrected", "duplicate"]
    status = model.status()
    assert (status["arrivals"]["corrected_labels"], status["positives"]) == (1, 0)


@pytest.mark.parametrize("name", ["tables/binary/flights", "exports/binary/noshows"])
def test_thirty_real_nights_with_kills_are_the_backtest(name, streams, command):
    table = pd.read_csv(streams.parent / f"{name}.csv.gz", parse_dates=["time", "known"])
    days = table.time.dt.normalize()
    table = table[days.isin(days.unique()[:30])].rename_axis("id").reset_index()

    def export(rows, outcomes):
        rows.to_csv("rows.csv", index=False)
        outcomes.to_csv("outcomes.csv", index=False)

    def served():
        return list(map(float, pd.read_csv("scores.csv", dtype=str).probability))

    job = ["run", "rows.csv", "--labels", "outcomes.csv", *FLAGS, "--predictions", "scores.csv"]
    export(*until_last_night(table))
    command(*job, "--labels-every", "1d", "--save", "backtest")
    expected, draw = pd.Series(served()), random.Random(1)
    in_python = driftline.Classifier()
    for today, outcomes in nights(table):
        export(today, outcomes)
        night = [*job, "--save", "m", *(["--load", "m"] if os.path.exists("m") else [])]
        if "--load" in night and draw.random() < 0.4:
            with subprocess.Popen([command.path, *night], stderr=subprocess.DEVNULL) as killed:
                time.sleep(draw.uniform(0, 0.2))
                killed.send_signal(draw.choice([signal.SIGKILL, signal.SIGTERM]))
        for _ in range(2):
            command(*night)
            result = in_python.run(today, outcomes, **ROLES)
            assert served() == list(result.probabilities) == list(expected[today.index])
    in_python.save("python")
    assert Path("m").read_bytes() == Path("backtest").read_bytes() == Path("python").read_bytes()
