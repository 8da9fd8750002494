import hashlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from river import evaluate, metrics, preprocessing
from scipy import sparse

import driftline
import driftline.river
import driftline.sklearn
from driftline import Classifier


@pytest.fixture
def tickets():
    rng = np.random.default_rng(1)
    words = np.array(["refund", "late", "thanks", "broken", "order", "great", "Café", "again"])
    frame = pd.DataFrame(
        {
            "opened": pd.date_range("2024-12-13 18:00", periods=400, freq="47min"),
            "note": [" ".join(rng.choice(words, 6)) for _ in range(400)],
            "town": rng.choice(["Ayr", "Bath", None], 400),
            "member": rng.random(400) < 0.5,
            "price": np.where(rng.random(400) < 0.1, np.nan, rng.integers(0, 400, 400) / 4),
        }
    )
    return frame.assign(label=frame.note.str.contains("refund") ^ (frame.opened.dt.hour < 6))


@pytest.fixture
def parquet_command(command):
    pd.DataFrame({"x": [1], "y": [1]}).to_parquet("probe.parquet")
    if subprocess.run([command.path, "run", "probe.parquet"], capture_output=True).returncode:
        pytest.skip("left out, as this build of the command reads no Parquet")
    return command


def served(frame, **arguments):
    result = Classifier(**arguments).test_then_train(frame.drop(columns="label"), frame.label)
    return result.probabilities.tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y-%m-%d %H:%M:%S+01:00",
        "%d.%m.%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%B %d, %Y %H:%M",
    ],
)
def test_every_spelling_gives_the_same_from_a_file_a_slow_pipe_and_python(
    tickets, command, spelling
):
    expected = served(tickets)
    spelled = tickets.assign(opened=tickets.opened.dt.strftime(spelling))
    spelled.to_csv("t.csv", index=False)
    assert command.probabilities("run", "t.csv") == served(spelled) == expected

    arguments = [command.path, "run", "-", "--predictions", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(arguments, text=True, **pipes) as slow:
        lines = Path("t.csv").read_text().splitlines(keepends=True)
        print(*lines[:2], sep="", end="", file=slow.stdin, flush=True)
        answers = [slow.stdout.readline(), slow.stdout.readline()]
        slow.stdin.writelines(lines[2:])
        slow.stdin.close()
        assert [float(line.split(",")[1]) for line in [*answers[1:], *slow.stdout]] == expected

    model, by_row = Classifier(), []
    for row in spelled.to_dict("records"):
        label = row.pop("label")
        by_row.append(model.predict_proba_one(row)[True])
        model.learn_one(row, label)
    assert by_row == expected


@pytest.mark.filterwarnings("ignore:.*epoch")
def test_one_frame_in_each_of_pandas_formats_is_one_table(tickets, parquet_command):
    tickets.to_csv("t.csv", index=False)
    tickets.to_parquet("t.parquet")
    tickets.set_index("opened").to_parquet("indexed.parquet")
    tickets.to_json("t.jsonl", orient="records", lines=True, date_format="epoch")
    tickets.to_json("iso.jsonl", orient="records", lines=True, date_format="iso")
    files = ["t.csv", "t.parquet", "indexed.parquet", "t.jsonl", "iso.jsonl"]
    scores = []
    for name in files:
        assert parquet_command.probabilities("run", name, "--save", "m") == served(tickets), name
        scores += [parquet_command.probabilities("predict", "m", other) for other in files]
    assert all(each == scores[0] for each in scores)
    in_polars = pl.from_pandas(tickets)
    assert Classifier.load("m").probabilities(in_polars.drop("label")).tolist() == scores[0]


def test_parquet_types_mean_what_they_mean_in_python(parquet_command):
    frame = pd.DataFrame(
        {
            "at": pd.date_range("2024-03-30", periods=60, freq="h", tz="Europe/Paris"),
            "wait": pd.to_timedelta([10, 50, 30] * 20, unit="s").as_unit("ns"),
            "half": np.array([0.5, 2.0] * 30, np.float16),
            "region": pd.Categorical(["NA", "EU"] * 30),
            "shop": pd.Categorical([1, 2, 3] * 20),
            "slot": pd.Categorical(["09:00", "10:00"] * 30),
            "label": [0, 1, 1] * 20,
        }
    )
    frame.to_parquet("ns.parquet")
    frame.assign(wait=frame.wait.dt.as_unit("us")).to_parquet("us.parquet")
    frame.to_csv("t.csv", index=False)
    assert parquet_command.probabilities("run", "ns.parquet", "--save", "m") == served(frame)
    names = ("ns.parquet", "us.parquet", "t.csv")
    first, *others = (parquet_command.probabilities("predict", "m", name) for name in names)
    assert others == [first, first]
    assert Classifier.load("m").notes["categorical columns"] == "region, shop, slot"


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
@pytest.mark.parametrize("flags", [[], ["--hash-bits", "5"], ["--id", "key", "--weight", "times"]])
def test_parquet_gives_what_csv_does_under_each_option(tickets, parquet_command, unit, flags):
    opened = tickets.opened.dt.tz_localize("America/New_York").dt.as_unit(unit)
    frame = tickets.drop(columns="note").assign(opened=opened, key=range(400), times=[1, 0.5] * 200)
    frame.to_csv("t.csv", index=False)
    frame.to_parquet("t.parquet", row_group_size=150)
    flags = [*flags, "--time", "opened", "--label", "label", "--predictions", "-"]
    assert parquet_command("run", "t.parquet", *flags) == parquet_command("run", "t.csv", *flags)


def test_parquet_identifiers_are_written_as_people_write_them(parquet_command):
    key = uuid.UUID(int=2**127 + 5)
    columns = {
        "key": pa.array([key.bytes], pa.uuid()),
        "code": pa.array([b"\xff\x01"], pa.binary(2)),
    }
    columns |= {"at": pa.array([pd.Timestamp("2020-01-01")]), "x": [1.0], "label": [1]}
    pq.write_table(pa.table(columns), "t.parquet")
    for name, written in [("key", key), ("code", "ff01"), ("at", "2020-01-01 00:00:00")]:
        assert f"1,{written}," in parquet_command(
            "run", "t.parquet", "--id", name, "--predictions", "-"
        )


def test_options_for_derived_features_are_those_of_the_command_line(tickets, command):
    tickets = tickets.assign(due=tickets.opened + pd.Timedelta(days=3))
    tickets.to_csv("t.csv", index=False)
    flags = ("--time", "opened", "--calendar", "due", "--text", "town", "--cross", "member:price")
    arguments = {
        "time": "opened",
        "calendar": "due",
        "text": "town",
        "cross": [("member", "price")],
    }
    assert command.probabilities("run", "t.csv", *flags, "--save", "m") == served(
        tickets, **arguments
    )
    assert Classifier.load("m").cross == ["member:price"]
    with pytest.raises(ValueError, match='`cross="member:prize"` is not two columns'):
        served(tickets, time="opened", cross="member:prize")


def test_sms_needs_no_flags(streams, command):
    assert command.json("run", streams.parent / "tables/binary/sms.csv.gz")["error_rate"] < 0.025


def test_what_the_command_line_would_say_is_said():
    model = Classifier()
    with pytest.warns(UserWarning, match="left out as dates or times: a, b"):
        model.learn_one({"a": "2024-01-01", "b": "2024-01-02", "price": "unknown"}, "fraud")
    with pytest.warns(UserWarning, match="the positive class is `ok`.*`positive` chooses"):
        model.learn_one({"price": 1.5}, "ok")
    with pytest.warns(UserWarning, match="`price` has turned out to be numbers"):
        [model.learn_one({"price": price}, "ok") for price in range(9)]
    with pytest.warns(UserWarning, match="knows none of a row's names"):
        model.predict_one({"Price": 1})
    assert model.notes["positive class"].startswith("`ok`")


@pytest.mark.parametrize("labels", [("ham", "spam"), (-1, 1), (2, 1)])
def test_river_scores_any_labels_as_it_does_bools(labels):
    def score(no, yes, metric):
        stream = [(x, yes if y else no) for x, y in driftline.Stream("sea", rows=500)]
        return evaluate.progressive_val_score(stream, driftline.river.Classifier(), metric).get()

    assert score(*labels, metrics.Accuracy()) == pytest.approx(
        score(False, True, metrics.Accuracy()), abs=0.005
    )


def test_less_common_containers_work():
    X, y = np.array([[0, 1.0], [2, 0], [0, 3]] * 20), [1, 0, 1] * 20
    expected = Classifier(categorical=[0]).test_then_train(X, y).probabilities
    for matrix in (sparse.csr_array(X), sparse.dok_array(X)):
        assert (
            Classifier(categorical=[0]).test_then_train(matrix, y).probabilities == expected
        ).all()

    odd = pd.DataFrame(
        {"code": [b"a", b"b", b"a"] * 20, "month": pd.period_range("2020-01", periods=60, freq="M")}
    )
    model = Classifier()
    model.test_then_train(odd, y)
    assert {"code=a", "month:month=Feb"} <= set(model.strongest_features(99))

    pipeline = preprocessing.StandardScaler() | driftline.river.Classifier()
    pipeline.learn_many(pd.DataFrame(X), pd.Series(y).map({0: "ham", 1: "spam"}))
    assert pipeline.predict_many(pd.DataFrame(X))[:2].tolist() == ["spam", "ham"]

    watched = driftline.river.Classifier("restart", detector=driftline.river.Detector("eddm"))
    assert watched.clone().spec == watched.spec
    weighted = driftline.sklearn.Classifier().fit(X, y, sample_weight=[0, 1, 1] * 20)
    assert weighted.model_.rows_learned == 40


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_while_trees_are_fitted_saves_the_same_model():
    X, y = driftline.Stream("friedman", rows=30_000).to_numpy()
    model = driftline.Regressor()
    # A fit begins every few thousand rows, and outlasts the end of some of these slices.
    for start in range(0, len(y), 500):
        model.test_then_train(X[start : start + 500], y[start : start + 500])
        reading, writing = os.pipe()
        if not (child := os.fork()):
            signal.alarm(60)
            os.write(writing, hashlib.sha256(pickle.dumps(model)).digest())
            os._exit(0)
        os.close(writing)
        assert os.read(reading, 32) == hashlib.sha256(pickle.dumps(model)).digest()
        os.close(reading)
        assert os.waitpid(child, 0)[1] == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_forked_while_a_thread_trains_does_not_hang():
    X, y = driftline.Stream("sea-noisy", rows=300_000).to_numpy()
    model = Classifier()
    trainer = threading.Thread(target=model.test_then_train, args=(X, y))
    trainer.start()
    while not model.rows_seen:
        time.sleep(0.001)
    time.sleep(0.01)
    if not (child := os.fork()):
        signal.alarm(60)
        try:
            model.predict_one({0: 1.0})
        finally:
            os._exit(0 if sys.exc_info()[0] in (None, RuntimeError) else 1)
    assert os.waitpid(child, 0)[1] == 0
    trainer.join()
