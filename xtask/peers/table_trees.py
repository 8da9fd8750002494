"""LightGBM as an engineer would run it: its defaults, refitted on a schedule."""

from collections.abc import Iterator
from itertools import pairwise

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from table_replay import Replay

WINDOW = 100_000
SPANS = (1, 8, 64, 512)
# A column with more categories than this enters only through the history of its labels.
MAX_CATEGORIES = 300


def plain_columns(table: Replay) -> pd.DataFrame:
    """The numbers, and the categories that are few enough to split on."""
    many = [name for name in table.categories if table.columns[name].nunique() > MAX_CATEGORIES]
    few = {name: "category" for name in table.categories if name not in many}
    return table.columns.drop(columns=table.texts + many).astype(few)


def groupings(table: Replay) -> Iterator[NDArray]:
    """Each way to group the rows, as a whole number for each row."""
    yield np.zeros(table.rows, int)
    codes = [table.columns[name].factorize()[0] + 1 for name in table.categories]
    yield from codes
    if table.clock is not None and table.clock.dt.hour.nunique() > 1:
        hours = table.clock.dt.hour.to_numpy(int)
        yield hours
        yield hours + 24 * table.clock.dt.weekday.to_numpy(int)
    if len(codes) in (2, 3):
        yield codes[0] * (codes[1].max() + 1) + codes[1]


def label_history(table: Replay) -> Iterator[NDArray]:
    """For each grouping and span, the moving mean of the arrived labels in each row's group."""
    for groups in groupings(table):
        # The labels by group, and within a group by arrival.
        ranks = np.argsort(groups[table.arrivals], kind="stable")
        rows = table.arrivals[ranks]
        places = groups[rows] * table.rows + ranks
        latest = places.searchsorted(groups * table.rows + table.arrived) - 1
        has_history = (latest >= 0) & (groups[rows][latest] == groups)
        by_group = pd.Series(table.labels[rows]).groupby(groups[rows])
        for span in SPANS:
            yield np.where(has_history, by_group.ewm(span=span).mean().to_numpy()[latest], np.nan)


def refitted_trees(table: Replay, with_history: bool, level: float | None = None) -> NDArray:
    """With a `level`, the trees are fitted to that quantile."""
    columns = plain_columns(table)
    if with_history:
        columns = columns.assign(**{f"mean{at}": m for at, m in enumerate(label_history(table))})
    kind = lightgbm.LGBMRegressor if table.task == "regression" else lightgbm.LGBMClassifier
    objective = {} if level is None else {"objective": "quantile", "alpha": level}
    answers = np.zeros(table.rows)
    for start, end in pairwise(table.refits):
        known = table.arrivals[: table.arrived[start]][-WINDOW:]
        if np.unique(table.labels[known]).size > 1:
            model = kind(n_jobs=1, verbose=-1, **objective)
            model.fit(columns.iloc[known], table.labels[known])
            ahead = columns.iloc[start:end]
            is_binary = table.task == "binary"
            answers[start:end] = (
                model.predict_proba(ahead)[:, 1] if is_binary else model.predict(ahead)
            )
    return answers
