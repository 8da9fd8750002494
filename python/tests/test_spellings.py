"""Codes, missing words and times mean the same to the command, to Python and to the server."""

import datetime as dt
from pathlib import Path

import pandas as pd
import pytest

from driftline import Classifier, Regressor

TOKYO = dt.timezone(dt.timedelta(hours=9))
HOURS = [dt.datetime(2024, 3, 1, 0, 5, tzinfo=TOKYO) + dt.timedelta(hours=n) for n in range(240)]
SALES = [100.0 if 9 <= time.hour < 17 else 10.0 for time in HOURS]
NOON = dt.datetime(2024, 3, 12, 12, 5, tzinfo=TOKYO)
SPELLINGS = [NOON.isoformat(), NOON.astimezone(dt.timezone(dt.timedelta(0))), NOON.timestamp()]


def test_a_summary_names_the_label_that_was_read_as_missing(command):
    Path("regions.csv").write_text("x,label\n" + "1,NA\n2,EU\n3,AS\n" * 20)
    lost = command.json("run", "regions.csv")
    assert lost["rows"] == 40
    assert any("`NA`" in warning and "--missing" in warning for warning in lost["warnings"])
    kept = command.json("run", "regions.csv", "--missing", "")
    assert (kept["rows"], kept["task"]) == (60, "multiclass")


def test_parquet_keeps_its_codes_and_its_na(command):
    frame = pd.DataFrame({"zip": ["90210", "01234"], "from": ["NA", "EU"], "label": ["NA", "EU"]})
    pd.concat([frame] * 5, ignore_index=True).to_parquet("t.parquet")
    assert command.json("run", "t.parquet", "--learner", "sgd", "--save", "t.model")["rows"] == 10
    features = Classifier.load("t.model").strongest_features()
    assert {"zip=90210", "zip=01234", "from=NA"} <= set(features)


def test_python_gives_one_instant_one_forecast():
    model = Regressor("rls")
    model.test_then_train({"x": [1.0] * len(HOURS)}, SALES, time=pd.Series(HOURS))
    for time in SPELLINGS:
        forecasts = model.forecasts({"x": [1.0]}, time=[time])
        assert forecasts.predictions[0] == pytest.approx(100, abs=10)


def test_the_server_gives_one_instant_one_forecast(server):
    with server.client("sales") as client:
        client.create(task="regression", learner="rls")
        client.send(
            {"features": {"x": 1}, "label": sales, "time": time.isoformat()}
            for time, sales in zip(HOURS, SALES, strict=True)
        )
        answers = [client.predict({"x": 1}, time=time)["prediction"] for time in SPELLINGS]
    assert answers == [pytest.approx(100, abs=10)] * 3


def test_the_server_takes_codes_and_na_for_categories(server):
    rows = [({"zip": "90210", "from": "NA"}, 1), ({"zip": "01234", "from": "EU"}, 0)] * 5
    with server.client("shop") as client:
        client.create(task="binary", learner="sgd")
        client.send({"features": features, "label": label} for features, label in rows)
        client.download("shop.model")
    features = Classifier.load("shop.model").strongest_features()
    assert {"zip=90210", "zip=01234", "from=NA"} <= set(features)


@pytest.mark.parametrize("not_yet", [dt.date(9999, 12, 31), "9999-12-31 23:59:59", "0000-00-00"])
def test_a_label_time_of_the_year_9999_is_not_yet(not_yet):
    model = Classifier("sgd")
    times = ["2024-03-01", "2024-03-02", "2024-03-05"]
    known = [not_yet, "2024-03-03", not_yet]
    model.test_then_train({"x": [1, 2, 3]}, [1, 0, 1], time=times, label_time=known)
    assert (model.rows_seen, model.rows_learned) == (3, 1)
