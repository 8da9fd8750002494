import pickle

import numpy as np
import polars as pl
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import driftline
from driftline.sklearn import Classifier, MultiClassifier, Regressor


def checks_that_shuffle(estimator):
    reason = "it compares weighted rows with repeated ones in another order, and order counts here"
    kinds = ("dense", "sparse")
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@estimator_checks.parametrize_with_checks(
    [Classifier(), Classifier("ftrl-adp", l1=0.5)], expected_failed_checks=checks_that_shuffle
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@estimator_checks.parametrize_with_checks(
    [MultiClassifier(), MultiClassifier("naive-bayes"), Regressor(), Regressor("rls", l2=0.1)],
    expected_failed_checks=checks_that_shuffle,
)
def test_scikit_learns_own_checks_of_the_other_tasks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [Classifier, MultiClassifier, Regressor])
def test_column_names_are_checked_as_scikit_learn_expects(kind):
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


def test_a_class_that_comes_late_takes_its_place_among_the_sorted():
    X = np.tile(np.eye(3), (10, 1))
    estimator = MultiClassifier("ftrl-proximal").partial_fit(X[:2], ["z", "a"], ["a", "y", "z"])
    estimator.partial_fit(X, ["z", "a", "m"] * 10)
    assert estimator.classes_.tolist() == ["a", "m", "y", "z"]
    assert estimator.predict(np.eye(3)).tolist() == ["z", "a", "m"]
    assert not estimator.predict_proba(X)[:, 2].any()


def test_intervals_hold_the_share_asked_for_of_later_rows():
    random = np.random.default_rng(1)
    X = random.normal(size=(4000, 2))
    y = X @ [3, -1] + random.normal(size=4000)
    lower, upper = Regressor(coverage=0.7).fit(X[:3000], y[:3000]).predict_interval(X[3000:]).T
    assert np.mean((lower <= y[3000:]) & (y[3000:] <= upper)) == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(
    "classes", [(0, 1), (-1, 0), (1, 2), (False, True), ("cat", "dog"), ("error", "false")], ids=str
)
def test_the_second_class_is_positive_whatever_it_is_called(classes):
    X, y = driftline.Stream("sea", rows=400).to_numpy()
    plain = driftline.Classifier()
    plain.test_then_train(X, y)
    labels = np.take(classes, y)
    estimator = Classifier().partial_fit(X[:1], labels[:1], classes).partial_fit(X[1:], labels[1:])
    assert estimator.predict_proba(X)[:, 1].tolist() == plain.probabilities(X).tolist()
    assert estimator.predict(X).tolist() == np.take(classes, plain.probabilities(X) > 0.5).tolist()


@pytest.mark.parametrize("form", [lambda frame: frame, pl.from_pandas])
def test_a_frame_with_text_gives_a_model_for_the_command_line(command, shop, form):
    X, y = shop
    estimator = Classifier(drop=["visits"]).fit(form(X), y)
    estimator.model_.save("shop.model")
    X.to_csv("shop.csv", index=False)
    expected = command.probabilities("predict", "shop.model", "shop.csv")
    assert estimator.predict_proba(form(X))[:, 1].tolist() == expected
    assert command.json("inspect", "shop.model")["positive_class"] == "yes"


def test_an_array_after_a_frame_is_matched_by_position(shop):
    X, y = shop[0][["price", "visits"]], shop[1]
    estimator = Classifier().fit(X, y)
    with pytest.warns(UserWarning, match="feature names"):
        assert np.array_equal(estimator.predict_proba(X.to_numpy()), estimator.predict_proba(X))


def test_a_grid_search_reaches_the_learners_parameters():
    X, y = driftline.Stream("stationary", rows=600).to_numpy()
    pipeline = make_pipeline(StandardScaler(), Classifier("ftrl-adp"))
    search = GridSearchCV(pipeline, {"classifier__l1": [1e6, 0.1]}, cv=TimeSeriesSplit(2)).fit(X, y)
    assert search.best_params_ == {"classifier__l1": 0.1}
    assert clone(search.best_estimator_[-1]).get_params()["l1"] == 0.1


@pytest.mark.parametrize("kind", [Classifier, MultiClassifier, Regressor])
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("is_routed", [False, True])
def test_a_meta_estimator_hands_on_sample_weights(kind, method, is_routed):
    X, y = driftline.Stream("sea", rows=200).to_numpy()
    weights = np.where(y, 0.1, 3.0)
    wrap = MultiOutputRegressor if kind is Regressor else MultiOutputClassifier
    classes = {"classes": [[0, 1]]} if method == "partial_fit" and kind is not Regressor else {}
    with config_context(enable_metadata_routing=is_routed):
        inner = kind()
        if is_routed:
            getattr(inner, f"set_{method}_request")(sample_weight=True)
        outer = wrap(inner)
        getattr(outer, method)(X, y[:, None], sample_weight=weights, **classes)
    answer = "predict" if kind is Regressor else "predict_proba"
    found, weighted, plain = (
        getattr(fitted, answer)(X).tolist()
        for fitted in (outer.estimators_[0], kind().fit(X, y, weights), kind().fit(X, y))
    )
    assert found == weighted != plain


def test_a_refused_call_leaves_the_estimator_as_it_was():
    estimator = Classifier().fit(np.eye(2), ["a", "b"])
    before = pickle.dumps(estimator)
    with pytest.raises(ValueError, match="`c` is neither"):
        estimator.partial_fit(np.eye(2), ["a", "c"])
    with pytest.raises(ValueError, match="Only binary"):
        estimator.fit(np.eye(3), ["a", "b", "c"])
    with pytest.raises(ValueError, match="finite"):
        estimator.fit([[1.0], [np.inf]], ["a", "b"])
    assert pickle.dumps(estimator) == before
