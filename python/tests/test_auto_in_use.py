"""`auto` off its easiest path: sorted files, silent feeds, rare outcomes and batches."""

import numpy as np
import pandas as pd
import pytest

import driftline
import driftline.sklearn


def minutes(count):
    return pd.Series(pd.date_range("2025-01-01", periods=count, freq="min"))


def test_a_table_that_is_sorted_by_a_skewed_label_is_learned_as_if_shuffled():
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(8000, 2)), columns=["size", "age"])
    y = np.exp(X["size"].clip(upper=3) + random.normal(scale=0.1, size=len(X)))

    def error(order):
        model = driftline.sklearn.Regressor().fit(X.loc[order], y[order])
        return np.sqrt(np.mean((model.predict(X[6000:]) - y[6000:]) ** 2))

    assert error(y[:6000].sort_values().index) < 1.1 * error(y[:6000].index) < 0.25 * y.std()


@pytest.mark.parametrize("learner", ["auto", "auto-fast", "scale:base=auto", "restart:base=auto"])
def test_where_only_positives_are_reported_the_rate_is_right_before_any_wait_ends(learner):
    random, model = (
        np.random.default_rng(2),
        driftline.Classifier(learner, wait=9000, default_label=0),
    )
    bought, served = random.random(6000) < 0.02, []
    for row, price in enumerate(random.random(len(bought))):
        served.append(model.predict({"price": price}, str(row)))
        if row >= 20 and bought[row - 20]:
            model.label(str(row - 20), 1)
    assert 0.01 < np.mean(served[3000:]) < 0.04


def test_a_pause_in_the_labels_leaves_the_mean_prediction_where_it_was():
    random, count = np.random.default_rng(3), 9000
    X, time = pd.DataFrame({"risk": random.random(count)}), minutes(count)
    y = random.random(count) < 0.6 * X.risk
    # Positives take longer, so that a silence might pass for evidence of them.
    known = time + pd.to_timedelta(random.random(count) * np.where(y, 300, 60), "min")
    known = known.mask(known > time[6000], time.iloc[-1])
    served = driftline.Classifier().test_then_train(X, y, time=time, label_time=known).probabilities
    assert served[6000:-1].mean() == pytest.approx(served[3000:6000].mean(), rel=0.1)


def test_a_rare_outcome_is_learned_from_rows_that_seemed_certain():
    random, count = np.random.default_rng(4), 150_000
    X = pd.DataFrame({"a": random.random(count), "b": random.random(count)})
    y = X.a.between(0.49, 0.51) & X.b.between(0.49, 0.51)
    model = driftline.Classifier()
    model.test_then_train(X, y)
    inside, outside = model.probabilities(pd.DataFrame({"a": [0.5, 0.2], "b": [0.5, 0.7]}))
    assert inside > 0.1
    assert outside < 0.001


def test_an_empty_date_is_not_a_monday():
    random, count = np.random.default_rng(5), 4000
    signup = pd.Series(
        pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 7, count), "D")
    )
    signup = signup.mask(random.random(count) < 0.2)
    model = driftline.Regressor(calendar=["signup"])
    model.test_then_train(signup.to_frame("signup"), 10.0 * signup.isna() + random.random(count))
    rows = pd.DataFrame({"signup": pd.to_datetime(["2024-01-01", None])})
    assert model.predict_many(rows).tolist() == pytest.approx([0.5, 10.5], abs=0.2)
