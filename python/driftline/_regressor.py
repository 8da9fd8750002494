"""Regression."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftline._evaluation import RegressionEvaluation, regression_evaluation
from driftline._model import Model


class Forecast(NamedTuple):
    """A predicted number, with its prediction interval. All are NaN until a label is learned."""

    prediction: float
    lower: float
    upper: float


class Forecasts(NamedTuple):
    """A `Forecast` for each row of a table."""

    predictions: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]


class Regressor(Model[RegressionEvaluation]):
    """A regressor with prediction intervals that learns row by row, and adapts to concept drift.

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

    def forecast_one(self, x: Mapping[Any, Any]) -> Forecast:
        """The predicted number with its interval."""
        return Forecast(*self._model.predict_one(x))

    def predict_one(self, x: Mapping[Any, Any]) -> float | None:
        """The predicted number, or `None` before any has been learned."""
        prediction = self.forecast_one(x).prediction
        return None if math.isnan(prediction) else prediction

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> Forecast:
        """The number with its interval. The row is held until `label` is given its `id`."""
        return Forecast(*self._model.predict(x, id, time))

    def _evaluation(self, answers: NDArray[np.float64], summary: str) -> RegressionEvaluation:
        return regression_evaluation(answers, summary)

    def forecasts(self, X: Any, *, time: Any = None) -> Forecasts:
        """The number and its interval for each row of `X`, with nothing learned or held."""
        return Forecasts(*self._score_batch(X, time).T.copy())

    def predict_many(self, X: Any) -> Any:
        """The predicted number of each row, as a pandas series."""
        import pandas as pd

        return pd.Series(self.forecasts(X).predictions, getattr(X, "index", None))
