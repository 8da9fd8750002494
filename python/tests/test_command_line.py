"""Python and the command line give the same bits, and open each other's models."""

import dataclasses

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_svmlight_file

import driftline
from driftline import Classifier, Stream

FORMS = {
    "pandas": lambda frame: frame,
    "pandas with nullable types": lambda frame: frame.convert_dtypes(),
    "pandas with categories": lambda frame: frame.astype({"town": "category"}),
    "pandas with objects": lambda frame: frame.astype(object),
    "polars": pl.from_pandas,
    "polars with categories": lambda frame: pl.from_pandas(frame).cast({"town": pl.Categorical}),
    "columns": lambda frame: frame.to_dict("list"),
}


def write(path, X, y):
    X.assign(sold=y).to_csv(path, index=False)
    return path


def one_by_one(model, rows, labels):
    probabilities = []
    for x, y in zip(rows, labels, strict=True):
        probabilities.append(model.predict_proba_one(x)[True])
        model.learn_one(x, y)
    return probabilities


@pytest.mark.parametrize("learner", [entry.name for entry in driftline.catalog()["learners"]])
def test_every_learner_on_an_array(command, learner):
    command("generate", "sea", "--rows", 300, "--seed", 3, "--output", "sea.svm")
    result = Classifier(learner).test_then_train(*Stream("sea", rows=300, seed=3).to_numpy())
    expected = command.probabilities("run", "sea.svm", "--learner", learner)
    assert result.probabilities.tolist() == expected


@pytest.mark.parametrize("form", FORMS)
def test_frames(command, shop, form):
    X, y = shop
    expected = command.probabilities("run", write("shop.csv", X, y), "--categorical", "till")
    result = Classifier(categorical=["till"]).test_then_train(FORMS[form](X), y)
    assert result.probabilities.tolist() == expected


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"learner": "ftrl-adp", "l1": 0.5}, ["--learner", "ftrl-adp:l1=0.5"]),
        ({"delay": 7}, ["--delay", 7]),
        ({"positive": "no"}, ["--positive", "no"]),
        ({"drop": "town", "categorical": "till"}, ["--drop", "town", "--categorical", "till"]),
        ({"hash_bits": 3}, ["--hash-bits", 3]),
    ],
    ids=str,
)
def test_options_on_dicts_and_frames(command, shop, options, flags):
    X, y = shop
    expected = command.probabilities("run", write("shop.csv", X, y), *flags)
    assert Classifier(**options).test_then_train(X, y).probabilities.tolist() == expected
    assert one_by_one(Classifier(**options), X.to_dict("records"), y) == expected


def test_scores_with_weights_and_missing_labels(command, shop):
    X, y = shop
    y, weights = y.where(y.index % 9 > 0), np.arange(len(y)) % 3
    flags = ["--weight", "w", "--learner", "ftrl-adp"]
    expected = command.json("run", write("shop.csv", X.assign(w=weights), y), *flags)
    scores = dataclasses.asdict(Classifier("ftrl-adp").test_then_train(X, y, weights))
    del scores["probabilities"], scores["predictions"]
    assert scores == {key: expected[key] for key in scores}


def test_long_codes_keep_every_digit(command):
    X = pd.DataFrame({"card": 2**60 + np.arange(60) % 2})
    y = X.card % 2
    expected = command.probabilities("run", write("cards.csv", X, y), "--categorical", "card")
    for form in (X, pl.from_pandas(X)):
        result = Classifier(categorical="card").test_then_train(form, y)
        assert result.probabilities.tolist() == expected
    assert one_by_one(Classifier(categorical="card"), X.to_dict("records"), y) == expected
    assert result.errors < 10


def test_a_model_goes_to_the_command_line_and_back(command, shop):
    X, y = shop
    unbroken = Classifier(delay=5, drop="visits").test_then_train(X, y).probabilities.tolist()

    model = Classifier(delay=5, drop="visits")
    first = model.test_then_train(X[:200], y[:200]).probabilities.tolist()
    model.save("shop.model")
    middle = write("middle.csv", X[200:400], y[200:400])
    second = command.probabilities("run", middle, "--load", "shop.model", "--save", "shop.model")
    model = Classifier.load("shop.model")
    assert (model.delay, model.drop, model.classes) == (5, ["visits"], {False: "no", True: "yes"})
    assert model.probabilities(X[400:]).tolist() == command.probabilities(
        "predict", "shop.model", write("last.csv", X[400:], y[400:])
    )
    third = model.test_then_train(X[400:][X.columns[::-1]], y[400:]).probabilities.tolist()
    assert first + second + third == unbroken


def test_predicting_categories_that_were_never_learned(command, shop):
    X, y = shop
    command("run", write("shop.csv", X, y), "--save", "shop.model")
    X["town"] = ["Rome", "Oslo", "Lima"] * 200
    expected = command.probabilities("predict", "shop.model", write("new.csv", X, y))
    assert Classifier.load("shop.model").probabilities(X).tolist() == expected


def test_a_loaded_model_shows_what_inspect_shows(command):
    command("generate", "sea", "--output", "sea.csv")
    command("run", "sea.csv", "--learner", "ftrl-adp", "--save", "sea.model")
    model, shown = Classifier.load("sea.model"), command.json("inspect", "sea.model")
    assert model.spec == shown["learner"]
    for key in ("rows_seen", "rows_learned", "drift_rows", "gauges"):
        assert getattr(model, key) == shown[key]
    strongest = [(feature["name"], feature["weight"]) for feature in shown["strongest_features"]]
    assert list(model.strongest_features().items()) == strongest


def test_the_catalog_is_the_list(command):
    for kind, entries in command.json("list").items():
        found = [dataclasses.asdict(entry) for entry in driftline.catalog()[kind]]
        assert [(e["name"], e["parameters"]) for e in found] == [
            (e["name"], e["parameters"]) for e in entries
        ]


@pytest.mark.parametrize("learner", ["auto", "ftrl-adp"])
def test_electricity(command, streams, learner):
    file = streams / "electricity.txt"
    expected = command.probabilities("run", file, "--learner", learner)
    X, y = load_svmlight_file(str(file), zero_based=True)
    for form in (X, X.toarray()):
        assert Classifier(learner).test_then_train(form, y).probabilities.tolist() == expected
    rows = [dict(zip(row.indices.tolist(), row.data, strict=True)) for row in X[:2000]]
    assert one_by_one(Classifier(learner), rows, y[:2000]) == expected[:2000]


def test_bank_marketing(command, streams):
    file = streams / "bank-additional-full.csv"
    frame = pl.read_csv(file, separator=";", infer_schema_length=None)
    result = Classifier(drop="duration").test_then_train(frame.drop("y"), frame["y"])
    assert result.probabilities.tolist() == command.probabilities("run", file, "--drop", "duration")
