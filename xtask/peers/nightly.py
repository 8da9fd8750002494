"""Thirty nights of a real table: driftline's nightly job beside LightGBM retrained each night.

    python xtask/peers/nightly.py TABLE.csv.gz --after DAYS [--driftline PATH]

Each day's rows are scored with the labels that were known at its midnight. The first DAYS days only
teach. `cargo xtask bench --install-only` installs all that this needs.
"""

import argparse
import io
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from table_replay import Replay, load
from table_trees import refitted_trees

NIGHTS = 30


def as_days_ahead(table: Replay, clock: pd.Series) -> pd.DataFrame:
    """An engineer would give LightGBM each other date as its distance from the clock."""
    columns = table.columns.copy()
    for name in table.categories:
        dates = pd.to_datetime(columns[name], format="ISO8601", errors="coerce")
        if dates.notna().all():
            columns[name] = (dates - clock).dt.total_seconds() / 86_400
    return columns


def by_nights(path: Path, after: int) -> Replay:
    """The table, with labels handed over and trees refitted at each midnight."""
    table = load(path)
    if table.clock is None:
        raise ValueError(f"{table.name} has no clock")
    days = table.clock.dt.normalize()
    starts = np.append(np.flatnonzero(days.diff() != pd.Timedelta(0)), table.rows)
    known = pd.to_datetime(pd.read_csv(path, usecols=["known"]).known)
    first_use = days.searchsorted(np.maximum(known, days + pd.Timedelta(days=1)))
    return replace(
        table,
        columns=as_days_ahead(table, table.clock),
        arrivals=np.lexsort((known, first_use)),
        arrived=np.bincount(first_use, minlength=table.rows).cumsum()[: table.rows],
        refits=starts[after : after + NIGHTS + 1],
    )


def driftline(command: str, path: Path, task: str) -> NDArray:
    flags = ["--time", "time", "--label-time", "known", "--labels-every", "1d", "--task", task]
    done = subprocess.run(
        [command, "run", path, *flags, "--predictions", "-"], capture_output=True, check=True
    )
    served = pd.read_csv(io.BytesIO(done.stdout))
    return served["probability" if task == "binary" else "prediction"].to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores thirty nights of a real table.")
    parser.add_argument("table", type=Path, help="binary/<name>.csv.gz or regression/<name>.csv.gz")
    parser.add_argument("--after", type=int, required=True, help="the days that only teach")
    parser.add_argument("--driftline", default="driftline", help="the command")
    arguments = parser.parse_args()
    table = by_nights(arguments.table, arguments.after)
    end = table.refits[-1]
    scored = replace(table, labels=table.labels[:end])
    for name, answers in [
        ("driftline", driftline(arguments.driftline, arguments.table, table.task)),
        ("LightGBM", refitted_trees(table, with_history=False)),
        ("LightGBM with history", refitted_trees(table, with_history=True)),
    ]:
        loss = scored.loss(answers[:end])
        print(f"{table.name}, {len(table.refits) - 1} nights, {name}: {loss:.4f}")


if __name__ == "__main__":
    main()
