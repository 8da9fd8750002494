"""A program written against release 4cf493e. Never edit it: it must run as it stands."""

import copy
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import driftline
import driftline.river
import driftline.sklearn


def refused(call, kind=ValueError):
    try:
        call()
    except kind as error:
        return str(error)
    raise AssertionError("the call was accepted")


stream = driftline.Stream("sea", seed=1, rows=3000)
X, y = stream.to_numpy()
assert len(stream) == 3000
assert stream.spec.startswith("sea")
assert all(isinstance(point, driftline.ChangePoint) for point in stream.change_points())
assert stream.to_scipy()[0].shape == X.shape
assert driftline.__version__
assert "auto" in [entry.name for entry in driftline.catalog()["learners"]]

for spec, delay in [("auto", 0), ("auto", 7), ("ftrl-adp", 0), ("ddm-ht", 3)]:
    one, served = driftline.Classifier(spec, delay=delay), []
    many = copy.deepcopy(one)
    for x, label in stream:
        served.append(one.predict_proba_one(x)[True])
        assert one.predict_one(x) == (served[-1] > 0.5)
        one.learn_one(x, label, w=1.0)
    result = many.test_then_train(X, y, sample_weight=np.ones(len(y)))
    assert isinstance(result, driftline.Evaluation)
    assert result.probabilities.tolist() == served
    assert (one.rows_seen, one.rows_learned, one.delay) == (3000, 3000 - delay, delay)
    assert (result.rows, result.unlabelled_rows, result.positives) == (3000, 0, y.sum())
    assert result.errors == ((result.probabilities > 0.5) != y).sum()
    assert result.error_rate < min(result.majority_error_rate, result.no_change_error_rate)
    scores = (result.auc, result.pr_auc, result.precision, result.recall, result.kappa)
    assert all(0 < score <= 1 for score in (*scores, result.temporal_kappa))
    assert min(result.log_loss, result.recent_error_rate) >= 0
    assert result.drift_rows == one.drift_rows
    assert result.drifts == len(result.drift_rows)
    assert one.gauges == many.gauges

shop = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-01", periods=300),
        "price": np.arange(300) * 7 % 10,
        "till": np.arange(300) % 4,
        "town": ["Ayr", "Bath", None] * 100,
        "note": "none",
    }
)
sold = np.where(shop.price < 4, "sold", "kept")
model = driftline.Classifier(
    "ftrl-adp", l1=0.5, positive="sold", drop=["note"], categorical=["till"], hash_bits=None
)
model.test_then_train(X=shop, y=sold)
assert (model.learner, model.params, model.positive) == ("ftrl-adp", {"l1": 0.5}, "sold")
assert (model.drop, model.categorical, model.hash_bits) == (["note"], ["till"], None)
assert model.classes[True] == "sold"
assert "l1=0.5" in model.spec
assert model.strongest_features(count=20)["price"] < 0
model.save("shop.model")
for again in (driftline.Classifier.load("shop.model"), pickle.loads(pickle.dumps(model))):
    assert (again.probabilities(shop[shop.columns[::-1]]) == model.probabilities(shop)).all()
fewer = driftline.Classifier.load(Path("shop.model"), delay=2, drop=["town"])
assert fewer.probabilities(shop.drop(columns="town")).shape == (300,)
assert "price" in refused(lambda: model.probabilities(shop.drop(columns="price")))
assert "price" in refused(lambda: model.learn_one({"price": float("inf")}, "sold"))
refused(lambda: driftline.Classifier("absent"))
refused(lambda: driftline.Classifier(delay=-1))
refused(lambda: driftline.Classifier.load("absent.model"), FileNotFoundError)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    model.probabilities(shop.assign(extra=1))
assert "extra" in str(caught[0].message)

detector = driftline.Detector("adwin", delta=0.01)
assert detector.update(0) == "stable"
assert detector.update_many([0] * 500 + [1] * 200)
assert isinstance(detector.drift_detected, bool)
assert isinstance(detector.warning_detected, bool)
assert pickle.loads(pickle.dumps(detector)).spec == detector.spec

assert driftline.river.Classifier("pa1", delay=2).clone().delay == 2
estimator = driftline.sklearn.Classifier().fit(X[:2000], y[:2000]).partial_fit(X[2000:], y[2000:])
assert estimator.score(X[-200:], y[-200:]) > 0.9
assert estimator.predict_proba(X[:5]).shape == (5, 2)
assert estimator.model_.rows_learned == 3000

Path("study.toml").write_text(
    'repeats = 2\ndelay = 5\nstreams = ["sea:rows=500"]\nlearners = ["auto", "sgd"]\n'
)
results = driftline.run_experiment("study.toml", out="study")
assert isinstance(results, driftline.Results)
assert results == driftline.run_experiment("study.toml")
assert "sgd" in str(results)
