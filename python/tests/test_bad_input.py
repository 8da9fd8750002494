"""Bad input gets a clear error and leaves the model as it was."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from driftline import Classifier, Stream


def refuses(model, call, message, kind=ValueError):
    before = pickle.dumps(model)
    with pytest.raises(kind, match=message):
        call()
    assert pickle.dumps(model) == before


def ending_in(values, last):
    values = np.array(values, dtype=object if isinstance(last, str) else float)
    values[-1] = last
    return values


@pytest.mark.parametrize(
    ("learner", "arguments", "message"),
    [
        ("ftrl-apd", {}, "did you mean `ftrl-adp`"),
        ("ftrl-adp", {"l1": -1}, "`l1` must be"),
        ("ftrl-adp", {"l1": float("nan")}, "`l1` must be"),
        ("ftrl-adp", {"l3": 1}, "unknown parameter `l3`"),
        ("auto", {"delay": -1}, "`delay` must be a whole number"),
        ("auto", {"hash_bits": 300}, "`hash_bits` must be a whole number from 1 to 30"),
    ],
)
def test_arguments(learner, arguments, message):
    with pytest.raises(ValueError, match=message):
        Classifier(learner, **arguments)


@pytest.mark.parametrize(
    ("arguments", "message", "kind"),
    [
        (({"new": 1, "a": float("inf")}, "yes"), "column `a`.*finite", ValueError),
        (({"new": 1, "a": 10**400}, "yes"), "column `a`.*finite", ValueError),
        (({"new": 1, "a": "abc"}, "yes"), "`abc` is not a number", ValueError),
        (({"new": 1, 7: 1, "7": 2}, "yes"), "occurs twice", ValueError),
        (({"new": 1}, float("inf")), "not a label", ValueError),
        (({"new": 1}, "yes", -1), "not a row weight", ValueError),
        (({"new": 1, "b": [1]}, "yes"), "column `b`.*not list", TypeError),
        (([1.0], "yes"), "must be a dict", TypeError),
    ],
)
@pytest.mark.parametrize("labels", [["no"], ["no", "yes"]], ids=str)
def test_one_row(labels, arguments, message, kind):
    model = Classifier()
    for label in labels:
        model.learn_one({"a": 1.0}, label)
    refuses(model, lambda: model.learn_one(*arguments), message, kind)


def test_a_third_label():
    model = Classifier()
    X = np.eye(3)
    refuses(model, lambda: model.test_then_train(X, [0, 1, 2]), "position 2.*more than two")
    model.test_then_train(X[:2], ["cat", "dog"])
    refuses(model, lambda: model.learn_one({"new": 1}, "eel"), "`cat`, `dog` and `eel`")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X[:, :2], y), "2 columns, and the model was trained on 3"),
        (lambda X, y: (np.hstack([X, X]), y), "6 columns"),
        (lambda X, y: (X[:, 0], y), "must have rows and columns"),
        (lambda X, y: (X[None], y), "must have rows and columns"),
        (lambda X, y: (X, y[1:]), "600 rows and y has 599"),
        (lambda X, y: (X, X), "y must have one value for each row"),
        (lambda X, y: (X, None), "y must have one value for each row"),
        (lambda X, y: (X, y, [1.0]), "sample_weight has 1"),
        (lambda X, y: (X, y, ending_in(y, -1)), "position 599.*not a row weight"),
        (lambda X, y: (X, ending_in(y, 2)), "position 599.*more than two classes"),
        (lambda X, y: (ending_in(X, -np.inf), y), "position 599.*finite"),
        (lambda X, y: (ending_in(X, "abc"), y), "position 599.*`abc` is not a number"),
        (lambda X, y: (sparse.csr_array(ending_in(X, np.inf)), y), "position 599.*finite"),
        (lambda X, y: (X + 1j, y), "complex"),
        (lambda X, y: (pd.DataFrame(X, columns=[*"abc"]), y), "knows none of the columns"),
    ],
)
def test_an_array(spoil, message):
    X, y = Stream("sea", rows=600).to_numpy()
    model = Classifier()
    model.test_then_train(X, y)
    refuses(model, lambda: model.test_then_train(*spoil(X, y)), message)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X: X.drop(columns="town"), "missing here: town"),
        (lambda X: pd.concat([X, X.price], axis=1), "more than one column is named price"),
        (lambda X: X.assign(price=ending_in(X.price, "abc")), "599.*`price`.*not a number"),
        (lambda X: X.assign(price=ending_in(X.price, np.inf)), "599.*`price`.*finite"),
        (lambda X: X.assign(till=["1"] * 599 + ["a"]), "599.*`till`.*not a number"),
        (lambda X: np.ones(X.shape), "needs the columns price"),
        (lambda X: X.to_dict("list") | {"till": [1]}, "`till` has 1 rows"),
        (lambda X: X.to_dict("records")[0], "`price` is one value"),
    ],
)
def test_a_frame(shop, spoil, message):
    X, y = shop
    model = Classifier()
    model.test_then_train(X, y)
    refuses(model, lambda: model.test_then_train(spoil(X), y), message)
    refuses(model, lambda: model.probabilities(spoil(X)), message)


def test_a_misspelt_column_to_drop(shop):
    model = Classifier(drop="twon")
    refuses(model, lambda: model.test_then_train(*shop), "no column twon")


def test_an_extra_column_is_left_out_with_a_warning(shop):
    X, y = shop
    model = Classifier()
    model.test_then_train(X, y)
    with pytest.warns(UserWarning, match="trained without: extra") as warnings:
        model.test_then_train(X.assign(extra=y), y)
    assert warnings[0].filename == __file__
    assert model.probabilities(X).shape == (600,)


def test_a_loaded_model_refuses_a_narrow_array():
    X, y = Stream("sea", rows=50).to_numpy()
    model = Classifier()
    model.test_then_train(X, y)
    model.save("sea.model")
    with pytest.raises(ValueError, match="trained with one at index 2"):
        Classifier.load("sea.model").probabilities(X[:, :2])


def test_nan_is_a_missing_value_or_label():
    X, y = Stream("sea", rows=600).to_numpy()
    X[::3, 0], X[::50] = np.nan, np.nan
    result = Classifier().test_then_train(X, np.where(np.arange(600) % 6, y, np.nan))
    assert (result.rows, result.unlabelled_rows) == (500, 100)
    assert np.isfinite(result.probabilities).all()


def test_files():
    with pytest.raises(FileNotFoundError, match=r"cannot read absent\.model"):
        Classifier.load("absent.model")
    with pytest.raises(OSError, match="cannot write"):
        Classifier().save("absent/a.model")
    Classifier().save("a.model")
    Path("a.model").write_bytes(Path("a.model").read_bytes()[:-1])
    with pytest.raises(ValueError, match="truncated"):
        Classifier.load(Path("a.model"))
