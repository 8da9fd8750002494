"""Many classes and numbers."""

import csv
import enum
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import driftline
from driftline import MultiClassifier, Regressor


def frame(stream, rows=1500):
    X, y = driftline.Stream(stream, seed=1, rows=rows).to_numpy()
    return pd.DataFrame(X).add_prefix("x"), y


def run(command, X, y, *flags):
    X.assign(label=y).to_csv("t.csv", index=False)
    summary = command.json("run", "t.csv", "--predictions", "p.csv", "--save", "t.model", *flags)
    with open("p.csv", newline="") as file:
        return summary, pd.DataFrame(csv.DictReader(file))


@pytest.mark.parametrize("delay", [0, 25])
def test_the_scores_of_classes_are_scikit_learns_and_pythons(command, delay):
    X, y = frame("led")
    y = np.array([f"digit {digit}" for digit in y])
    flags = "--learner", "naive-bayes", "--delay", delay, "--all-probabilities"
    summary, written = run(command, X, y, *flags)
    classes, said = sorted(set(y)), written.prediction
    cells = written.probabilities.map(json.loads)
    probabilities = np.array([[cell.get(name, 0.0) for name in classes] for cell in cells])
    of_label = probabilities[np.arange(len(y)), np.searchsorted(classes, y)]
    expected = {
        "error_rate": 1 - metrics.accuracy_score(y, said),
        "macro_f1": metrics.f1_score(y, said, labels=classes, average="macro"),
        "kappa": metrics.cohen_kappa_score(y, said),
        "log_loss": -np.log(of_label.clip(1e-15)).mean(),
    }
    result = MultiClassifier("naive-bayes", delay=delay).test_then_train(X, y)
    for key, value in expected.items():
        assert summary[key] == getattr(result, key) == pytest.approx(value), key
    assert [name or "" for name in result.predictions] == said.tolist()

    precision, recall, _, rows = metrics.precision_recall_fscore_support(y, said, labels=classes)
    scores = {own.pop("class"): tuple(own.values()) for own in summary["classes"]}
    assert scores == result.by_class
    assert np.allclose([scores[name] for name in classes], np.c_[rows, precision, recall])
    matrix = [[result.confusion.get((one, other), 0) for other in classes] for one in classes]
    assert matrix == metrics.confusion_matrix(y, said, labels=classes).tolist()
    assert {
        (c["label"], c["prediction"]): c["rows"] for c in summary["confusion"]
    } == result.confusion


@pytest.mark.parametrize("delay", [0, 25])
def test_the_scores_of_numbers_are_scikit_learns_and_pythons(command, delay):
    X, y = frame("friedman")
    summary, written = run(command, X, y, "--delay", delay, "--coverage", 0.8)
    # Rows from before the first label have no forecast, and are in no score.
    blind = delay + 1
    assert summary["blind_rows"] == blind
    written, scored = written[blind:].map(float), y[blind:]
    expected = {
        "mae": metrics.mean_absolute_error(scored, written.prediction),
        "rmse": metrics.root_mean_squared_error(scored, written.prediction),
        "r2": metrics.r2_score(scored, written.prediction),
        "coverage": written.label.between(written.lower, written.upper).mean(),
        "interval_width": (written.upper - written.lower).mean(),
    }
    result = Regressor(delay=delay, coverage=0.8).test_then_train(X, y)
    for key, value in expected.items():
        assert summary[key] == getattr(result, key) == pytest.approx(value), key
    assert np.isnan(result.upper[:blind]).all()
    assert result.upper[blind:].tolist() == written.upper.tolist()


@pytest.mark.parametrize(("kind", "stream"), [(MultiClassifier, "led"), (Regressor, "friedman")])
def test_rows_tables_pickles_and_files_give_one_model(command, kind, stream):
    X, y = frame(stream, 600)
    whole, pieces = kind(delay=7), kind(delay=7)
    whole.test_then_train(X, y)
    for row, label in zip(X[:200].to_dict("records"), y[:200], strict=True):
        pieces.learn_one(row, label)
    pieces = pickle.loads(pickle.dumps(pieces))
    pieces.learn_many(pl.from_pandas(X[200:400]), y[200:400])
    pieces.save("a.model")
    X[400:].assign(label=y[400:]).to_csv("rest.csv", index=False)
    command("run", "rest.csv", "--load", "a.model", "--save", "a.model")
    pieces = kind.load("a.model")
    assert (pieces.rows_learned, pieces.pending_rows, pieces.delay) == (593, 7, 7)
    assert pieces.predict_many(X).equals(whole.predict_many(X))
    with pytest.raises(ValueError, match=f"{kind.__name__}.load"):
        driftline.Classifier.load("a.model")


Colour = enum.Enum("Colour", "RED GREEN BLUE")


@pytest.mark.parametrize(
    "classes",
    [["1", "07", "x"], [3, 10, -1], [0.5, 2.5, "a"], [2**60, 2**60 + 1, 5], list(Colour)],
    ids=str,
)
@pytest.mark.parametrize("form", [list, pd.Categorical, None])
def test_classes_come_back_as_they_were_given(classes, form):
    model, X, y = MultiClassifier("naive-bayes"), {"x": ["p", "q", "r"] * 9}, classes * 9
    assert (model.predict_one({"x": "p"}), model.predict_proba_one({"x": "p"})) == (None, {})
    if form:
        model.test_then_train(X, form(y))
    for value, label in zip(X["x"], [] if form else y, strict=False):
        model.learn_one({"x": value}, label)
    model = pickle.loads(pickle.dumps(model))
    assert model.classes == [model.predict_one({"x": value}) for value in "pqr"] == classes


def test_labels_by_id_and_a_default_label():
    classes = MultiClassifier("no-change", wait=0, default_label="ignored")
    numbers = Regressor("no-change", wait=0, default_label=0)
    assert numbers.predict_one({"x": 1}) is None
    assert np.isnan(numbers.forecast_one({"x": 1})).all()
    for model, label in [(classes, "bought"), (numbers, 12.5)]:
        model.predict({"x": 1}, id="a")
        model.predict({"x": 1}, id="b")
        assert [model.label(id, label) for id in "ab"] == ["expired", "learned"]
        assert model.report()["arrivals"]["defaulted_rows"] == 1
    assert (classes.classes, classes.predict_one({})) == (["ignored", "bought"], "bought")
    assert numbers.predict({"x": 1}, id="c").prediction == 12.5


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (Regressor("sgd"), [1.5, "dear"], "position 1.*`dear` is not a number"),
        (Regressor("sgd"), [1.5, np.inf], "position 1.*finite"),
        (MultiClassifier("majority"), [f"id{n}" for n in range(5000)], "more than 4096 classes"),
    ],
)
def test_a_bad_label_leaves_the_model_as_it_was(model, labels, message):
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.test_then_train(np.ones((len(labels), 1)), labels)
    with pytest.raises(ValueError, match="finite"):
        model.learn_one({"x": np.inf}, 7)
    with pytest.raises(ValueError, match="inf"):
        model.learn_one({"x": 1}, np.inf)
    assert pickle.dumps(model) == before


def test_a_wrong_argument_is_named():
    with pytest.raises(ValueError, match="`coverage` must be above 0"):
        Regressor("sgd", coverage=90)
    with pytest.raises(ValueError, match="the task is regression"):
        Regressor("ftrl-adp")
