"""Regression."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from driftline import _arguments
from driftline._evaluation import RegressionEvaluation, regression_evaluation
from driftline._model import Model


class _Interval(NamedTuple):
    prediction: float
    lower: float
    upper: float


class Forecast(_Interval):
    """A predicted mean, with its prediction interval. All are NaN until a label is learned."""

    quantiles: Mapping[float, float] = MappingProxyType({})
    """By each level of the model's `quantiles`. They are no part of the tuple."""


class _Intervals(NamedTuple):
    predictions: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]


class Forecasts(_Intervals):
    """A `Forecast` for each row of a table."""

    quantiles: Mapping[float, NDArray[np.float64]] = MappingProxyType({})


Kind = TypeVar("Kind", Forecast, Forecasts)


class Regressor(Model[RegressionEvaluation]):
    """A regressor with intervals and quantiles that learns row by row, and adapts to concept drift.

    >>> model = Regressor("rls")
    >>> for step in range(200):
    ...     model.learn_one({"miles": step % 10}, 60 + 120 * (step % 10))
    >>> round(model.predict_one({"miles": 3}))
    420

    Parameters
    ----------
    learner
        One of the "regression_learners" of `driftline.catalog()`.
    coverage
        The share of labels that the prediction intervals aim to contain.
    quantiles
        The levels of the quantiles that each forecast comes with, such as [0.1, 0.5, 0.9].
    delay, drop, categorical, hash_bits, text, calendar, cross, time, date_format, wait, \
default_label, max_waiting, **params
        As for `Classifier`.
    """

    _task = "regression"

    def __init__(
        self,
        learner: str = "auto",
        *,
        coverage: float = 0.9,
        quantiles: Iterable[float] = (),
        delay: int | str | timedelta = 0,
        drop: Iterable[str | int] = (),
        categorical: Iterable[str | int] = (),
        hash_bits: int | None = None,
        text: Iterable[str | int] = (),
        calendar: Iterable[str | int] = (),
        cross: Iterable[str | tuple[str | int, str | int]] = (),
        time: str | None = None,
        date_format: str | None = None,
        wait: int | str | timedelta | None = None,
        default_label: str | float | None = None,
        max_waiting: int | None = None,
        **params: Any,
    ) -> None:
        self.coverage = coverage
        self.quantiles = _arguments.levels(quantiles)
        super().__init__(
            learner,
            delay=delay,
            drop=drop,
            categorical=categorical,
            hash_bits=hash_bits,
            text=text,
            calendar=calendar,
            cross=cross,
            time=time,
            date_format=date_format,
            wait=wait,
            default_label=default_label,
            max_waiting=max_waiting,
            **params,
        )

    def _answer(self, kind: type[Kind], numbers: Any) -> Kind:
        answer = kind(*numbers[:3])
        if self.quantiles:
            answer.quantiles = dict(zip(self.quantiles, numbers[3:], strict=True))
        return answer

    def forecast_one(self, x: Mapping[Any, Any]) -> Forecast:
        """The predicted number with its interval."""
        return self._answer(Forecast, self._model.predict_one(x))

    def predict_one(self, x: Mapping[Any, Any]) -> float | None:
        """The predicted number, or `None` before any has been learned."""
        prediction = self.forecast_one(x).prediction
        return None if math.isnan(prediction) else prediction

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> Forecast:
        """The number with its interval. The row is held until `label` is given its `id`."""
        return self._answer(Forecast, self._model.predict(x, id, time))

    def _evaluation(self, answers: NDArray[np.float64], summary: str) -> RegressionEvaluation:
        return regression_evaluation(answers, self.quantiles, summary)

    def forecasts(self, X: Any, *, time: Any = None) -> Forecasts:
        """The number and its interval for each row of `X`, with nothing learned or held."""
        return self._answer(Forecasts, self._score_batch(X, time).T.copy())

    def predict_many(self, X: Any) -> Any:
        """The predicted number of each row, as a pandas series."""
        import pandas as pd

        return pd.Series(self.forecasts(X).predictions, getattr(X, "index", None))
