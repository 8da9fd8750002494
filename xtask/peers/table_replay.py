"""A real table as a peer sees it: each label can be used only once it has arrived."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TEXT_COLUMNS = ("message", "text")
# No log loss is infinite.
CLIP = 1e-4
# Of a scheduled job. The first half is not scored.
SLICES = 20
REFITS = 50


@dataclass(frozen=True)
class Replay:
    name: str
    task: str
    # With the hour, the weekday and the month, if there is a clock.
    columns: pd.DataFrame
    # Numbers, or the positions of the classes in sorted order.
    labels: NDArray
    clock: pd.Series | None
    # The rows in the order in which their labels arrive.
    arrivals: NDArray
    # For each row, how many labels have arrived when it is predicted.
    arrived: NDArray
    # Where the scored rows begin, each later row before which trees are refitted, and the end.
    refits: NDArray

    @property
    def rows(self) -> int:
        return len(self.labels)

    @property
    def unscored(self) -> int:
        return int(self.refits[0])

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def texts(self) -> list[str]:
        return [name for name in self.columns if name in TEXT_COLUMNS]

    @property
    def categories(self) -> list[str]:
        others = self.columns.select_dtypes(exclude="number")
        return [name for name in others if name not in TEXT_COLUMNS]

    def steps(self) -> Iterator[tuple[NDArray, int]]:
        """The rows whose labels have just arrived, with the next row to predict."""
        start = 0
        for row, end in enumerate(self.arrived):
            yield self.arrivals[start:end], row
            start = end

    def scheduled(self) -> "Replay":
        """The same, where labels are handed over only between slices."""
        if self.clock is None:
            raise ValueError(f"{self.name} has no clock")
        starts = np.unique(
            self.clock.searchsorted(self.clock[np.arange(SLICES) * self.rows // SLICES])
        )
        edges = np.append(starts, self.rows)
        arrived = np.repeat(self.arrived[starts], np.diff(edges))
        return replace(self, arrived=arrived, refits=edges[SLICES // 2 :])

    def loss(self, answers: NDArray) -> float:
        """Log loss for two classes, error in percent for many, and RMSE for numbers."""
        answers, labels = answers[self.unscored :], self.labels[self.unscored :]
        if self.task == "regression":
            return float(np.sqrt(np.square(answers - labels).mean()))
        if self.task == "multiclass":
            return float(100 * (answers != labels).mean())
        return float(-np.log(np.abs(1 - labels - answers).clip(CLIP, 1 - CLIP)).mean())


def load(path: Path) -> Replay:
    """Reads `<task>/<name>.csv.gz`, which has `label`, and perhaps `time` and `known`."""
    task = path.parent.name
    if task not in ("binary", "multiclass", "regression"):
        raise ValueError(f"{path} must be in a folder named binary, multiclass or regression")
    # The copy gathers the columns into blocks.
    columns = pd.read_csv(path).copy()
    written = columns.pop("label")
    labels = written.to_numpy(float) if task == "regression" else written.factorize(sort=True)[0]
    clock, positions = None, np.arange(len(labels))
    arrivals = arrived = positions
    if "time" in columns:
        clock, known = (pd.to_datetime(columns.pop(name)) for name in ("time", "known"))
        first_use = np.maximum(clock.searchsorted(known), positions + 1)
        arrivals = np.lexsort((known, first_use))
        arrived = np.bincount(first_use, minlength=len(labels)).cumsum()[: len(labels)]
        columns["hour"] = clock.dt.hour + clock.dt.minute / 60
        columns["weekday"], columns["month"] = clock.dt.weekday, clock.dt.month
    refits = np.linspace(len(labels) // 10, len(labels), REFITS + 1).astype(int)
    return Replay(path.name.split(".")[0], task, columns, labels, clock, arrivals, arrived, refits)
