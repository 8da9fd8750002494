"""Explanations, importance and changes."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import driftline


def shop(rows, seed=0):
    rng = np.random.default_rng(seed)
    colour = rng.choice(["red", "blue", "green"], rows)
    X = pd.DataFrame({"price": rng.normal(size=rows), "colour": colour, "noise": rng.random(rows)})
    return X, -2 * X.price + (X.colour == "red") + rng.logistic(size=rows) / 2


def log_odds(probability):
    return math.log(probability / (1 - probability))


@pytest.mark.parametrize("kind", ["Classifier", "MultiClassifier", "Regressor"])
def test_effects_add_up_to_the_answer_and_change_nothing(kind):
    X, margin = shop(1500)
    labels = {"Classifier": margin > 0, "MultiClassifier": np.digitize(margin, [-1, 1])}
    model = getattr(driftline, kind)()
    model.test_then_train(X, labels.get(kind, margin))
    before, row = pickle.dumps(model), {"price": 0.9, "colour": "mauve", "noise": None}

    why, [of_table] = model.explain(row), model.explain_many(pd.DataFrame([row | {"noise": 0.5}]))
    assert list(model.importance()) == ["price", "colour", "noise"]
    assert "Which columns matter" in model.report(importance=True).html()
    assert pickle.dumps(model) == before
    assert why.values == row
    assert of_table.values["colour"] == "mauve"
    assert why.base + sum(why.effects.values()) == pytest.approx(why.total)
    served = model.predict(row, id=1)
    if kind == "Regressor":
        assert why.total == served.prediction
    else:
        chance = served if kind == "Classifier" else served[int(why.predicted_class)]
        assert why.total == pytest.approx(log_odds(chance), abs=1e-5)


def test_a_change_is_found_with_late_labels_and_across_a_pickle():
    X, margin = shop(4000)
    margin[2000:] += 4 * X.price[2000:]
    model = driftline.Classifier("sgd")
    assert model.changes is None
    model.watch_changes()
    for at, row in enumerate(X.to_dict("records")):
        model.predict(row, id=at, time=1_700_000_000 + 60 * at)
        if at >= 50:
            model.label(at - 50, bool(margin[at - 50] > 0))
        if at == 1899:
            model = pickle.loads(pickle.dumps(model))
    [change] = model.changes
    assert [(own.column, own.kind) for own in change.effects] == [("price", "reversed")]
    assert abs(change.row - 100) < 30
    assert str(change).endswith(f"({change.time}), the effect of `price` reversed")
    assert model.report()["changes"][0]["row"] == change.row
