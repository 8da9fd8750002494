"""Each row's quantiles, which are the same through every interface."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import driftline
from driftline.sklearn import Regressor as Estimator

LEVELS = [0.05, 0.5, 0.9]
COLUMNS = ["q0.05", "q0.5", "q0.9"]


def lettings(rows=4000):
    """Houses cost twenty times as much as rooms, and vary twenty times as much."""
    random = np.random.default_rng(1)
    is_house = random.random(rows) < 0.15
    label = np.where(is_house, 1000, 50) * random.normal(1, 0.1, rows)
    return pd.DataFrame({"kind": np.where(is_house, "house", "room"), "label": label.round(2)})


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


@pytest.mark.parametrize("delay", [0, 100])
def test_the_command_and_python_serve_and_score_the_same_quantiles(command, delay):
    table = lettings()
    table.to_csv("a.csv", index=False)
    flags = f"--quantiles 0.9,0.05,0.5 --delay {delay} --predictions out.csv --json"
    summary, out = json.loads(command("run", "a.csv", *flags.split())), read("out.csv")
    assert list(out) == ["row", "prediction", "lower", "upper", "label", *COLUMNS]
    assert out.lower.equals(out["q0.05"])
    held = out[1500:].label.between(out.lower[1500:], out.upper[1500:]).groupby(table.kind).mean()
    assert held.between(0.85, 0.95).all()

    errors = (out.label.to_numpy()[:, None] - out[COLUMNS].to_numpy())[delay + 1 :]
    loss = np.maximum(errors * LEVELS, errors * (np.array(LEVELS) - 1)).mean()
    assert summary["pinball_levels"] == LEVELS
    assert summary["pinball_loss"] == pytest.approx(loss)
    assert summary["median_prediction_mae"] == pytest.approx(abs(errors[:, 1]).mean())

    model = driftline.Regressor(quantiles=reversed(LEVELS), delay=delay)
    result = model.test_then_train(table[["kind"]], table.label)
    assert list(result.quantiles) == LEVELS
    assert result.pinball_loss == summary["pinball_loss"]
    np.testing.assert_array_equal(np.column_stack(list(result.quantiles.values())), out[COLUMNS])


def test_a_model_keeps_its_levels_and_predict_may_ask_for_others(command):
    table = lettings()
    table.to_csv("a.csv", index=False)
    command("run", "a.csv", "--quantiles", "0.05,0.5,0.9", "--save", "m")
    command("predict", "m", "a.csv", "--predictions", "kept.parquet")
    command("predict", "m", "a.csv", "--quantiles", "0.25", "--predictions", "other.csv")
    kept, other = pd.read_parquet("kept.parquet"), read("other.csv")
    assert list(other)[-2:] == ["label", "q0.25"]
    assert other["q0.25"].between(kept["q0.05"], kept["q0.5"], inclusive="neither").all()
    assert (kept.label <= kept["q0.9"]).groupby(table.kind).mean().between(0.83, 0.96).all()

    model = pickle.loads(pickle.dumps(driftline.Regressor.load("m")))
    np.testing.assert_array_equal(model.forecasts(table[["kind"]]).quantiles[0.9], kept["q0.9"])
    forecast = model.forecast_one({"kind": "house"})
    _, lower, upper = forecast
    assert lower == forecast.quantiles[0.05] < forecast.quantiles[0.9] < upper
    assert pickle.loads(pickle.dumps(forecast)).quantiles == forecast.quantiles


def test_the_server_gives_them_again_to_a_row_that_comes_again(serve):
    table, server = lettings(300), serve()
    client = server.client("rent")
    client.create(task="regression", quantiles=LEVELS)
    first = client.send([{"id": "first", "features": {"kind": "room"}}])[0]
    assert [first[name] for name in COLUMNS] == [None] * 3
    client.send([{"features": {"kind": kind}, "label": label} for kind, label in table.to_numpy()])
    row = {"id": "next", "features": {"kind": "room"}}
    answer = client.send([row])[0]
    assert answer["lower"] == answer["q0.05"] < answer["q0.5"] < answer["q0.9"] < answer["upper"]
    client.send([{"features": {"kind": "room"}, "label": 70}] * 20)
    server.stop()
    assert serve().client("rent").send([row])[0] == answer


def test_scikit_learn_gets_a_column_for_each_level():
    table = lettings()
    estimator = Estimator(quantiles=[0.9, 0.1]).fit(table[["kind"]], table.label)
    low, high = estimator.predict_quantiles(pd.DataFrame({"kind": ["room", "house"]})).T
    assert (high - low) == pytest.approx([12.8, 256], rel=0.35)


def test_wrong_levels_and_other_tasks_are_refused():
    for wrong in ([0], [0.5, 1], [90], [float("nan")]):
        with pytest.raises(ValueError, match=r"`quantiles`: .* above 0 and below 1"):
            driftline.Regressor(quantiles=wrong)
    with pytest.raises(TypeError, match="must be numbers"):
        driftline.Regressor(quantiles="0.1,0.9")
