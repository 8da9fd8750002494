"""Thresholds, costs and alert rates."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import driftline.sklearn
from driftline import Classifier, Regressor, Stream

X, Y = Stream("sea-noisy", rows=4000).to_numpy()
ROWS = [dict(enumerate(row)) for row in X.tolist()]


@pytest.mark.parametrize(
    "learner", ["auto", "ftrl-dp", "naive-bayes", "hoeffding-tree", "majority"]
)
def test_the_areas_are_scikit_learns(learner):
    X, y = Stream("sea-noisy").to_numpy()
    result = Classifier(learner).test_then_train(X, y)
    assert result.pr_auc == pytest.approx(
        average_precision_score(y, result.probabilities), abs=1e-3
    )
    assert result.auc == pytest.approx(roc_auc_score(y, result.probabilities), abs=1e-3)


def test_costs_decide_everywhere_and_are_saved():
    model = Classifier("naive-bayes", cost_fp=4, cost_fn=1)
    result = model.test_then_train(X, Y)
    said, labels = result.predictions, Y.astype(bool)
    assert np.array_equal(said, result.probabilities > 0.8)
    assert result.cost == 4 * (said & ~labels).sum() + (~said & labels).sum()
    assert (result.cost, result.alert_rate) == (model.report()["cost"], said.mean())

    model.save("m")
    expected = model.probabilities(X) > 0.8
    for same in (Classifier.load("m"), pickle.loads(pickle.dumps(model))):
        assert (same.cost_fp, same.cost_fn, same.threshold) == (4, 1, None)
        assert np.array_equal(same.decisions(X), expected)
        assert np.array_equal(same.predict_many(X), expected)
    estimator = driftline.sklearn.Classifier("naive-bayes", cost_fp=4).fit(X, Y)
    assert np.array_equal(estimator.predict(X), expected)

    model.set_policy(alert_rate="5%")
    assert (model.alert_rate, model.cost_fp) == (0.05, None)
    assert model.decisions(X).mean() == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize("lateness", [0, 200])
def test_a_row_without_an_id_is_scored_by_the_answer_that_it_got(lateness):
    model, said = Classifier("ftrl-adp", alert_rate=0.1), []
    for number, row in enumerate(ROWS):
        said.append(model.predict_one(row))
        if not lateness:
            assert model.predict_one(row) == said[-1]
        if number >= lateness:
            model.learn_one(ROWS[number - lateness], Y[number - lateness])
    scored = np.array(said[: len(said) - lateness])
    report = model.report()
    assert (report["alerts"], report["true_positives"]) == (
        scored.sum(),
        Y[: len(scored)][scored].sum(),
    )
    assert np.mean(said) == pytest.approx(0.1, rel=0.05)


def test_decide_gives_a_repeated_id_its_first_answer_whatever_the_policy_has_become():
    model = Classifier(threshold=0.1)
    first = model.decide({"x": 1}, id=1)
    model.set_policy(threshold=0.9)
    assert (first, model.decide({"x": 1}, id=1)) == ((True, 0.5),) * 2
    assert model.decide({"x": 1}, id=2) == (False, 0.5)
    model.label(1, False)
    assert model.report()["false_positives"] == 1


def test_impossible_choices_are_refused_and_change_nothing():
    model = Classifier(threshold=0.3)
    for policy, words in [
        ({"alert_rate": 5}, "`alert_rate` must be above 0"),
        ({"alert_rate": "few"}, "1% or 0.01"),
        ({"cost_fn": "much"}, "`cost_fn` must be a number"),
        ({"cost_fn": 2, "threshold": 0.2}, "`threshold` and `cost_fn`"),
    ]:
        with pytest.raises(ValueError, match=words):
            model.set_policy(**policy)
    assert model.threshold == model.report()["threshold"] == 0.3
    with pytest.raises(ValueError, match="threshold"):
        Regressor(threshold=0.3)
