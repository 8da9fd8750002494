"""Forecasts the last steps of each set of series, and scores the forecasts.

    python xtask/peers/series_peers.py DIR [--tools A,B] [--sets A,B] [--driftline BIN] [--record]

DIR has sets.csv, with each set's name, keys, horizon and season, and NAME.csv.gz, with the keys,
`time`, `label` and any columns that are known ahead. A line of JSON is printed for each tool, with
its seconds over all sets. --record puts the scores in reports/series/scores.csv.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RECORDS = Path(__file__).parents[2] / "reports/series/scores.csv"
DECILES = np.linspace(0.1, 0.9, 9).round(1)
EXAMPLES = 120_000


@dataclass(frozen=True)
class SeriesSet:
    name: str
    keys: list[str]
    horizon: int
    # The season that scales the errors, and the one that the peers are told.
    scaling_season: int
    season: int
    past: pd.DataFrame
    future: pd.DataFrame

    def labels(self) -> list[NDArray]:
        return [own.to_numpy(float) for _, own in self.past.groupby(self.keys).label]

    def known_ahead(self) -> list[str]:
        return [name for name in self.past if name not in [*self.keys, "time", "label"]]


def load(folder: Path, name: str, keys: list[str], horizon: int, season: int) -> SeriesSet:
    table = pd.read_csv(folder / f"{name}.csv.gz").sort_values([*keys, "time"])
    future = table.groupby(keys).tail(horizon)
    is_weekly = pd.to_datetime(table.time.iloc[:2]).diff().iloc[1] == pd.Timedelta(weeks=1)
    told = 52 if is_weekly else season
    return SeriesSet(name, keys, horizon, season, told, table.drop(future.index), future)


def scores(own: SeriesSet, deciles: NDArray) -> dict[str, str]:
    """`deciles` has a row for each row of the future."""
    errors, lag = own.future.label.to_numpy(float)[:, None] - deciles, own.scaling_season
    naive = np.array([np.abs(labels[lag:] - labels[:-lag]).mean() for labels in own.labels()])
    of_median = np.abs(errors[:, 4]).reshape(len(naive), -1).mean(axis=1)
    pinball = (errors * (DECILES - (errors < 0))).mean()
    return {
        "mase": f"{(of_median[naive > 0] / naive[naive > 0]).mean():.3f}",
        "quantile_loss": f"{2 * pinball / own.future.label.abs().mean():.4f}",
        "coverage": f"{100 * ((errors[:, 0] >= 0) & (errors[:, 8] <= 0)).mean():.1f}",
    }


def by_driftline(own: SeriesSet, command: str) -> NDArray:
    with tempfile.TemporaryDirectory() as folder:
        past, plan, out = (Path(folder, name) for name in ("past.csv", "plan.csv", "out.csv"))
        own.past.to_csv(past, index=False)
        own.future.drop(columns="label").to_csv(plan, index=False)
        ahead = ["--future", plan] if own.known_ahead() else ["--horizon", str(own.horizon)]
        options = ["--series", ",".join(own.keys), "--time", "time", "--predictions", out]
        options += ["--quantiles", ",".join(map(str, DECILES)), *ahead]
        subprocess.run([command, "forecast", past, *options], check=True, capture_output=True)
        return pd.read_csv(out).sort_values([*own.keys, "step"]).filter(like="q0.").to_numpy()


def by_statsforecast(own: SeriesSet, model: str) -> NDArray:
    from statsforecast import models

    widths = [80, 60, 40, 20]
    order = [*(f"lo-{it}" for it in widths), "mean", *(f"hi-{it}" for it in reversed(widths))]
    forecaster = getattr(models, model)(season_length=own.season)
    said = (forecaster.forecast(it[-1000:], own.horizon, level=widths) for it in own.labels())
    return np.vstack([pd.DataFrame({key: it[key] for key in order}) for it in said])


def lag_features(own: SeriesSet, table: pd.DataFrame, ends: NDArray, steps: NDArray) -> NDArray:
    """For the rows `steps` after those at `ends`, over the mean size of the last two seasons."""
    by_series, season = table.groupby(own.keys).label, own.season
    position, labels = by_series.cumcount().to_numpy(), table.label.to_numpy(float)

    def rolling(values: pd.Series, length: int, how: str = "mean") -> NDArray:
        groups = values.groupby([table[key] for key in own.keys])
        return groups.rolling(length, min_periods=1).agg(how).to_numpy()

    def rounds_back(values: NDArray, rounds: int, shift: NDArray) -> NDArray:
        lag = season * (rounds + (steps - 1) // season) - shift
        return np.where(lag <= position[ends], values[np.maximum(ends - lag, 0)], np.nan)

    level, size = rolling(table.label, season), rolling(table.label.abs(), 2 * season)[ends]
    size = np.where(size > 0, size, 1.0)
    in_units = [rolling(by_series.diff().abs(), max(season, 4))[ends]]
    in_units += [rolling(table.label, n)[ends] for n in (1, 2, 4, season, 2 * season, 4 * season)]
    in_units += [rolling(table.label, season, how)[ends] for how in ("median", "std")]
    in_units += [rounds_back(labels, rounds, steps) for rounds in (1, 2, 3)]
    in_units += [rounds_back(labels, n, steps) - rounds_back(level, n, 0 * steps) for n in (1, 2)]
    columns = [size, *(values / size for values in in_units), steps]
    for values in (table[name].astype(float) for name in own.known_ahead()):
        planned, usual = values.to_numpy()[ends + steps], rolling(values, season)[ends]
        columns += [planned, planned / np.where(usual == 0, 1, usual)]
    return np.column_stack(columns)


def by_lightgbm(own: SeriesSet) -> NDArray:
    """One model of the median. The deciles add those of its errors on unseen series."""
    import lightgbm

    table = pd.concat([own.past, own.future.assign(label=np.nan)]).sort_values([*own.keys, "time"])
    groups, random = table.groupby(own.keys), np.random.default_rng(0)
    left = groups.cumcount(ascending=False).to_numpy() - own.horizon
    ends = random.choice(np.flatnonzero((groups.cumcount() >= own.season) & (left > 0)), EXAMPLES)
    steps = random.integers(1, np.minimum(left[ends], own.horizon) + 1)
    last = np.flatnonzero(left == 0)
    ahead = np.tile(np.arange(own.horizon) + 1, len(last))
    rows = lag_features(own, table, np.r_[ends, last.repeat(own.horizon)], np.r_[steps, ahead])
    rows, wanted = rows[:EXAMPLES], rows[EXAMPLES:]
    targets = table.label.to_numpy()[ends + steps] / rows[:, 0]
    settings = {"objective": "l1", "learning_rate": 0.07, "num_leaves": 63, "num_threads": 1}

    def fit(chosen: NDArray | slice) -> lightgbm.Booster:
        examples = lightgbm.Dataset(rows[chosen], targets[chosen])
        return lightgbm.train(settings | {"verbose": -1}, examples, 300)

    unseen = groups.ngroup().to_numpy()[ends] % 5 == 0
    errors = (targets[unseen] - fit(~unseen).predict(rows[unseen])) / (rows[unseen, 1] + 0.01)
    by_step = pd.Series(errors).groupby(steps[unseen]).quantile(DECILES).unstack().to_numpy()
    offsets = (by_step - by_step[:, [4]])[ahead - 1] * (wanted[:, [1]] + 0.01)
    return (fit(slice(None)).predict(wanted)[:, None] + offsets) * wanted[:, [0]]


def record(name: str, tool: str, found: dict[str, str]) -> None:
    new = pd.DataFrame([{"set": name, "tool": tool, **found}])
    records = pd.concat([pd.read_csv(RECORDS, dtype=str), new])
    records = records.drop_duplicates(["set", "tool"], keep="last")
    records.sort_values(["set", "tool"]).to_csv(RECORDS, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores forecasts of many series.")
    parser.add_argument("folder", type=Path, help="the folder that has sets.csv")
    parser.add_argument("--tools", default="driftline,AutoETS,AutoTheta,LightGBM")
    parser.add_argument("--sets", help="names, separated by commas. Default: all")
    parser.add_argument("--driftline", default="driftline", help="the command")
    parser.add_argument("--record", action="store_true", help="write the scores to the report")
    arguments = parser.parse_args()
    tools: dict[str, Callable[[SeriesSet], NDArray]] = {
        "driftline": partial(by_driftline, command=arguments.driftline),
        "LightGBM": by_lightgbm,
        **{name: partial(by_statsforecast, model=name) for name in ("AutoETS", "AutoTheta")},
    }
    if unknown := set(arguments.tools.split(",")) - set(tools):
        parser.error(f"unknown tool `{unknown.pop()}`; the tools are {', '.join(tools)}")
    listed = pd.read_csv(arguments.folder / "sets.csv").itertuples(index=False)
    sets = [
        load(arguments.folder, name, keys.split(","), horizon, season)
        for name, keys, horizon, season in listed
        if not arguments.sets or name in arguments.sets.split(",")
    ]
    warnings.simplefilter("ignore")
    for tool in arguments.tools.split(","):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        found = {own.name: scores(own, tools[tool](own)) for own in sets}
        result = {"tool": tool, "rows": sum(len(own.past) for own in sets), "scores": found}
        result["seconds"], result["cpu_seconds"] = (
            time.perf_counter() - wall,
            sum(os.times()[:4]) - cpu,
        )
        print(json.dumps(result), flush=True)
        for name in found if arguments.record else []:
            record(name, tool, found[name])


if __name__ == "__main__":
    main()
