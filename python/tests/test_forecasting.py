"""`driftline forecast` and the `Forecaster`, on tables as people have them."""

import io
import lzma
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from driftline import Forecaster, Regressor

FLAGS = ["--series", "store,product", "--time", "week", "--label", "units"]
WEEKS = pd.date_range("2022-01-03", periods=120, freq="W-MON")


def sales():
    """Twelve weekly series with a season, in which an offer doubles the sales."""
    random = np.random.default_rng(1)
    index = pd.MultiIndex.from_product(
        [[2, 10, 31], ["007", "NA", "=cmd", "tea"], WEEKS], names=["store", "product", "week"]
    )
    table = index.to_frame(index=False).assign(offer=random.random(len(index)) < 0.2)
    season = 1 + 0.3 * np.sin(table.week.dt.dayofyear / 58)
    return table.assign(units=random.poisson(10 * table.store * season * (1 + table.offer)))


def forecaster(**keywords):
    return Forecaster(["store", "product"], time="week", label="units", **keywords)


def alone(times, labels, horizon=2, **keywords):
    model = Forecaster(time="t", **keywords).learn({"t": list(times), "y": list(labels)})
    return model.forecast(horizon), model.report()["notes"]


def refusal(command, *arguments):
    done = subprocess.run([command.path, *arguments], capture_output=True, text=True)
    assert done.returncode == 2, done.stdout
    return done.stderr


def test_the_command_and_python_agree_in_any_order_and_format(command):
    table = sales()
    table.to_csv("a.csv", index=False)
    shuffled = table.sample(frac=1, random_state=1)[table.columns[::-1]]
    shuffled.to_parquet("b.parquet")
    shuffled.to_json("c.jsonl", orient="records", lines=True, date_format="iso")
    texts = {command("forecast", name, *FLAGS, "--horizon", 3) for name in Path().glob("[abc].*")}
    assert len(texts) == 1
    lines = texts.pop().splitlines()
    assert lines[0] == "store,product,week,step,prediction,q0.1,q0.5,q0.9"
    starts = ["2,007,2024-04-22,1,", "2,'=cmd,2024-04-22,1,", "2,NA,2024-04-22,1,"]
    assert all(map(str.startswith, lines[1::3], starts))
    assert lines[-1].startswith("31,tea,")

    command("forecast", "a.csv", *FLAGS, "--horizon", 3, "--predictions", "out.parquet")
    found, written = forecaster().learn(shuffled).forecast(3), pd.read_parquet("out.parquet")
    assert list(found.dtypes[:3]) == list(table.dtypes[:3])
    pd.testing.assert_frame_equal(found.drop(columns="week"), written.drop(columns="week"))
    of_polars = forecaster().learn(pl.from_pandas(table).cast({"week": pl.Date})).forecast(3)
    assert of_polars.schema["week"] == pl.Date
    assert of_polars["store"].dtype == pl.Int64
    assert of_polars["prediction"].to_list() == found.prediction.tolist()


def test_save_and_load_give_the_bits_of_one_run_on_any_number_of_threads(command, monkeypatch):
    table = sales()
    table[table.week < WEEKS[-5]].to_csv("part.csv", index=False)
    command("forecast", "part.csv", *FLAGS, "--horizon", 4, "--quantiles", "0.3", "--save", "m")
    for week in [*WEEKS[-5:], WEEKS[-2]]:
        table[table.week == week].to_csv("part.csv", index=False)
        updated = command("forecast", "part.csv", "--load", "m", "--save", "m")
    table.to_csv("all.csv", index=False)
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    whole = [*FLAGS, "--horizon", 4, "--quantiles", "0.3", "--save", "whole"]
    assert updated == command("forecast", "all.csv", *whole) == command("forecast", "--load", "m")
    assert Path("m").read_bytes() == Path("whole").read_bytes()
    loaded = pickle.loads(pickle.dumps(Forecaster.load("m"))).forecast()
    expected = pd.read_csv(io.StringIO(updated), float_precision="round_trip")
    assert loaded.prediction.tolist() == expected.prediction.tolist()


def test_a_later_row_corrects_an_earlier_one_and_a_bad_table_changes_nothing():
    table = sales()
    model = forecaster().learn(table.assign(units=table.units.mask(table.index == 110, 9000)))
    with pytest.warns(UserWarning, match="1 label replaced"):
        model.learn(table[110:111])
    with pytest.raises(ValueError, match="between its periods"):
        model.learn(table[:1].assign(week=pd.Timestamp("2022-01-06 12:00")))
    pd.testing.assert_frame_equal(model.forecast(2), forecaster().learn(table).forecast(2))


def test_a_backtest_scores_what_each_origin_would_have_forecast():
    table, errors = sales().drop(columns="offer"), []
    for origin in WEEKS[[-3, -4]]:
        said = forecaster().learn(table[table.week < origin]).forecast(3).merge(table)
        a_year_before = table.assign(week=table.week + pd.Timedelta(weeks=52), naive=table.units)
        errors.append(said.merge(a_year_before.drop(columns="units")))
    errors = pd.concat(errors)
    model = forecaster().learn(table)
    model.forecast(3, backtest=2)
    scores = pd.DataFrame(model.report()["backtest"])
    assert scores.forecasts.tolist() == [24, 24, 24, 72]
    for column, said in [("mae", "q0.5"), ("seasonal_naive_mae", "naive")]:
        by_step = (errors.units - errors[said]).abs().groupby(errors.step).mean()
        assert scores[column][:3].tolist() == pytest.approx(by_step.tolist())
    held = errors.units.between(errors["q0.1"], errors["q0.9"]).mean()
    assert scores.coverage[3] == pytest.approx(held)


def test_a_plan_gives_the_effect_of_its_columns_and_a_start_for_a_new_series():
    table = sales()
    past, future = table[table.week < WEEKS[-8]], table[table.week >= WEEKS[-9]]
    new = future[future.store == 31][1:3].assign(product="mate")
    model = forecaster().learn(past)
    said = model.forecast(future=pd.concat([future, new]).drop(columns="units"))
    assert set(model.report()["notes"]) >= {"new", "past", "known ahead"}
    blind = model.forecast(8).merge(future)
    known = said.merge(future)
    error = [(it.prediction - it.units).abs().mean() for it in (known, blind)]
    assert len(known) == 96
    assert error[0] < 0.4 * error[1]
    newcomer = said[said["product"] == "mate"]
    assert newcomer.step.tolist() == [1, 2]
    assert newcomer["q0.5"].between(300, 500).all()


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (pd.period_range("2015-01", periods=24, freq="M").astype(str), ["2017-01", "2017-02"]),
        (pd.period_range("2015Q1", periods=12, freq="Q").astype(str), ["2018-Q1", "2018-Q2"]),
        ([f"2020-W{week}" for week in range(30, 53)], ["2020-W53", "2021-W01"]),
        (range(1990, 2020), ["2020", "2021"]),
        (range(0, 100, 5), ["100", "105"]),
        (pd.date_range("2023-01-31", periods=12, freq="ME"), ["2024-01-31", "2024-02-29"]),
        (pd.date_range("2023-01-02", periods=12, freq="4W-MON"), ["2023-12-04", "2024-01-01"]),
        (pd.bdate_range("2024-01-01", periods=29), ["2024-02-09", "2024-02-12"]),
        (
            pd.date_range("2024-01-01", periods=13).strftime("%d.%m.%Y"),
            ["2024-01-14", "2024-01-15"],
        ),
        (
            pd.date_range("2023-10-27", periods=96, freq="h", tz="Europe/Berlin"),
            ["2023-10-30 23:00:00", "2023-10-31 00:00:00"],
        ),
    ],
)
def test_times_go_on_as_they_were_written(command, times, following):
    pd.DataFrame({"t": times, "y": 5}).to_csv("a.csv", index=False)
    lines = command("forecast", "a.csv", "--time", "t", "--horizon", 2).splitlines()
    assert [line.split(",")[:2] for line in lines[1:]] == [[following[0], "1"], [following[1], "2"]]
    assert all(line.endswith(",5.0,5.0,5.0") for line in lines[1:])


def test_periods_and_zones_come_back_in_their_own_types():
    for times in (
        pd.period_range("2020-01", periods=30, freq="M"),
        pd.date_range("2024-03-01", periods=30, tz="Europe/Berlin"),
    ):
        table = pd.DataFrame({"t": times, "y": 1.5})
        assert Forecaster(time="t").learn(table[:28]).forecast(2).t.tolist() == list(times[28:])


def test_days_without_a_row_are_zeros_only_in_an_export_of_small_counts():
    days, random = pd.date_range("2023-01-01", periods=400), np.random.default_rng(2)
    counts = random.poisson(0.5, 400)
    said, notes = alone(days[counts > 0], counts[counts > 0])
    assert said.prediction.between(0.3, 0.9).all()
    assert "taken as 0" in notes["gaps"]
    said, notes = alone(days[counts > 0], counts[counts > 0], gaps="missing")
    assert said.prediction.between(1, 1.6).all()
    assert "taken as unknown" in notes["gaps"]
    assert alone(days[counts > 0], 50 + counts[counts > 0])[0].prediction.between(50, 53).all()


def test_events_are_summed_into_periods_and_an_unfinished_one_is_forecast():
    hours = pd.date_range("2024-01-01", "2024-04-03", freq="5h")
    said, notes = alone(hours, [2] * len(hours), frequency="week", repeats="sum")
    assert said.t.astype(str).tolist() == ["2024-04-01", "2024-04-08"]
    assert "unfinished" in notes
    assert said.prediction.between(65, 69).all()


def test_series_that_are_ended_short_or_empty_are_named():
    table = sales().astype({"units": float})
    table = table[(table.store != 2) | (table.week < WEEKS[50])]
    extra = pd.DataFrame(
        {"store": [5, 6], "product": "tea", "week": WEEKS[-1], "units": [40, None]}
    )
    model = forecaster().learn(pd.concat([table, extra]))
    said, notes = model.forecast(1), model.report()["notes"]
    assert [notes[key][:8] for key in ("ended", "short", "empty")] == [
        "4 series",
        *["1 series"] * 2,
    ]
    assert (said.week[said.store == 2] == WEEKS[50]).all()
    assert 6 not in set(said.store)
    assert said[said.store == 5]["q0.5"].between(25, 55).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a.csv --time week --horizon 2", ["12 rows for the period of 2022-01-03", "--series"]),
        ("a.csv --series store,prodcut --time week --horizon 2", ["`prodcut`", "product"]),
        ("a.csv --series store,product --horizon 2", ["--time"]),
        ("a.csv --series store,product --time week", ["--horizon", "--future"]),
        ("a.csv --series store,week --time week --horizon 2", ["named twice"]),
        ("a.csv --series store --time week --label product --horizon 2", ["line", "not a finite"]),
        ("a.csv --id store --time week --horizon 2", ["--id", "--series"]),
        ("--load m --horizon 0", ["from 1 to 10000"]),
        ("--load m --horizon 100 --backtest 50", ["room for 20"]),
        ("--load m --series store --horizon 1", ["contradicts", "store,product"]),
        ("--load m --future a.csv", ["no row after"]),
        ("--load m --horizon 2 --predictions m", ["overwrite"]),
        ("--load a.csv", ["not a driftline model"]),
        ("--load regressor", ["no forecaster"]),
        ("slip.csv --load m --horizon 2", ["2204-04-22 is far from all"]),
        ("counts.csv --load m --horizon 2", ["partly dates and partly counts"]),
    ],
)
def test_a_mistake_is_refused_with_its_cause(command, arguments, words):
    sales().to_csv("a.csv", index=False)
    for name, week in [("slip", "2204-04-22"), ("counts", 121)]:
        sales()[:1].assign(week=week).to_csv(f"{name}.csv", index=False)
    command("forecast", "a.csv", *FLAGS, "--save", "m")
    Regressor().save("regressor")
    error = refusal(command, "forecast", *arguments.split())
    assert all(word in error for word in words), error
    assert "this is a forecaster" in refusal(command, "inspect", "m")


def test_keys_come_back_as_they_were_given():
    keys = ["59 m²", "59 m2", "7.0", "True", " a", ""]
    table = pd.DataFrame({"key": keys * 2, "t": [1] * 6 + [2] * 6, "y": 3})
    assert sorted(Forecaster("key", time="t").learn(table).forecast(1).key) == sorted(keys)


def test_the_page_draws_each_series_and_keeps_its_name_as_text():
    table = sales().replace({"product": {"tea": "<script>x</script>"}})
    model = forecaster().learn(table)
    said = model.forecast(4, backtest=1)
    page = model.report().html()
    assert "<script" not in page
    assert page.count("product &lt;script&gt;") >= 3
    assert f"{said.prediction.sum():,.0f}" in page
    assert "seasonal naive" in page


def test_a_stored_forecaster_opens_whole_and_goes_on():
    """It has the first hundred weeks of `sales`, and a horizon of 3."""
    stored = Path(__file__).with_name("forecasters") / "format-3.xz"
    Path("m").write_bytes(lzma.decompress(stored.read_bytes()))
    table, model = sales(), Forecaster.load("m")
    assert len(model.forecast()) == 36
    model.learn(table[table.week >= WEEKS[100]])
    assert model.forecast().prediction.equals(forecaster().learn(table).forecast(3).prediction)


def test_a_forked_process_can_forecast_too():
    model = forecaster().learn(sales())
    expected = model.forecast(2)
    if (child := os.fork()) == 0:
        os._exit(int(not model.forecast(2).equals(expected)))
    assert os.waitpid(child, 0)[1] == 0
