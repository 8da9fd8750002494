"""Forecasts of many time series."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from driftline import _arguments, _columns, _core
from driftline._forecast_frames import typed_frame
from driftline._report import Report
from driftline._tables import as_column, as_input, is_frame

if TYPE_CHECKING:
    from typing_extensions import Self


class Forecaster:
    """Learns long tables, with a row for each series and time, and forecasts each series.

    >>> sales = {"store": [1, 1, 2, 2], "month": ["2024-11", "2024-12"] * 2, "units": [9, 14, 3, 5]}
    >>> Forecaster("store", time="month", label="units").learn(sales)
    <Forecaster with 4 rows of 2 series>

    Parameters
    ----------
    series
        The columns that tell the series apart. Without any, there is one series.
    time, label
        The column of times, and the one to forecast.
    frequency
        Gathers the rows into these periods. Default: the usual step between a series' times.
    gaps
        What a period without a row means. Default: zero if the labels are counts that are often 1
        and never 0, or are summed.
    repeats
        What several rows of one series and period mean. Default: they are refused.
    date_format, drop, categorical
        As for `Classifier`.
    """

    def __init__(
        self,
        series: Iterable[str] = (),
        *,
        time: str,
        label: str | None = None,
        frequency: Literal["hour", "day", "week", "month", "quarter", "year"] | None = None,
        gaps: Literal["missing", "zero"] | None = None,
        repeats: Literal["sum", "mean", "last"] | None = None,
        date_format: str | None = None,
        drop: Iterable[str] = (),
        categorical: Iterable[str] = (),
    ) -> None:
        lists = {"series": series, "drop": drop, "categorical": categorical}
        keywords: dict[str, object] = {key: _arguments.names(it) for key, it in lists.items()}
        keywords |= {"time": time, "label": label, "date_format": date_format}
        keywords |= {"frequency": frequency, "gaps": gaps, "repeats": repeats}
        self._adopt(_core.Forecaster(keywords))
        self._dropped = _arguments.names(drop)

    def _adopt(self, core: _core.Forecaster) -> None:
        self._core = core
        self._dropped = []
        # A frame with no rows, whose library and types the forecasts are given in.
        self._empty_frame: Any = None
        self._report: Report | None = None

    def _input(self, argument: str, table: Any) -> _columns.Input:
        def column(name: str, values: Any) -> _columns.Column:
            if name in self._dropped:
                return _columns.missing(len(values))
            is_periods = str(getattr(values, "dtype", "")).startswith("period")
            return as_column(name, values.dt.start_time if is_periods else values)

        return as_input(argument, table, column)

    def learn(self, table: Any) -> Self:
        """Adds rows, in any order. One for a series and time that it has replaces the earlier one.

        `table` is a pandas or polars frame, a dict of columns, or the path of a file or folder.
        """
        self._core.learn(self._input("table", table))
        if is_frame(table):
            self._empty_frame = copy.deepcopy(table.head(0))
        return self

    def forecast(
        self,
        horizon: int | None = None,
        *,
        future: Any = None,
        quantiles: Iterable[float] | None = None,
        backtest: int = 0,
    ) -> Any:
        """A frame with the keys, the time, `step`, `prediction` and each quantile, such as `q0.1`.

        It has `horizon` periods after each series' last label, or the rows of the table `future`,
        whose other columns are known ahead. `prediction` is the mean. `horizon` and `quantiles`
        are by default those of the last call, and the first has 0.1, 0.5 and 0.9. `backtest` also
        forecasts from so many past origins, for `report`.

        The frame is of polars if the last one learned was, and otherwise of pandas.
        """
        (names, series, times, numbers), (summary, text, html) = self._core.forecast(
            None if horizon is None else _arguments.whole("horizon", horizon, least=1),
            None if future is None else self._input("future", future),
            None if quantiles is None else _arguments.levels(quantiles),
            _arguments.whole("backtest", backtest),
        )
        self._report = Report(summary, text, html, [])
        counts = [count for _, count in series]
        keys = np.array([own for own, _ in series], dtype=object).T
        texts = [*(np.repeat(key, counts) for key in keys), np.array(times[0], dtype=object)]
        columns = dict(zip(names, [*texts, numbers[0].astype(int), *numbers[1:]], strict=True))
        like = future if is_frame(future) else self._empty_frame
        return typed_frame(columns, names[: len(texts)], times[1], like)

    def report(self) -> Report:
        """The summary of the last `forecast`, with its backtest. Its `html` draws each series."""
        if self._report is None:
            raise ValueError("there is no forecast to report on; call `forecast` first")
        return self._report

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a file that `driftline forecast --load` and every later release can open."""
        self._core.save(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Opens a file from `save` or from `driftline forecast --save`."""
        loaded = cls.__new__(cls)
        loaded._adopt(_core.Forecaster.load(path))
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        # A pickled frame would tie this to one version of its library.
        return {"file": self._core.to_bytes(), "dropped": self._dropped}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._adopt(_core.Forecaster.from_bytes(state["file"]))
        self._dropped = state["dropped"]

    def __repr__(self) -> str:
        rows, series = self._core.size()
        return f"<Forecaster with {rows:,} rows of {series:,} series>"
