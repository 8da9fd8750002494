"""Binary classification."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftline import _core
from driftline._evaluation import Evaluation, evaluation
from driftline._model import POLICY, Model


class Decision(NamedTuple):
    """Whether a row is predicted positive, with the probability that decided it."""

    prediction: bool
    probability: float


class Classifier(Model[Evaluation]):
    """A binary classifier that learns one row at a time, and adapts to concept drift.

    A row is a dict of numbers, text and bools. Text is a category, None or NaN is a missing value,
    and an absent key is zero, or missing if rows have always had it. A call that raises
    `ValueError` leaves the model as it was. As labels, True and False always mean the positive and
    the negative class.

    >>> model = Classifier("ftrl-adp", l1=0.5)
    >>> for _ in range(20):
    ...     model.learn_one({"sky": "clear", "wind": 0.2}, True)
    ...     model.learn_one({"sky": "grey", "wind": 0.9}, False)
    >>> model.predict_one({"sky": "clear", "wind": 0.1})
    True

    Parameters
    ----------
    learner
        A name from `driftline.catalog()`, or a spec such as "ftrl-dp:decay=0.8".
    delay
        Each row is learned this long after it is given, as if its label came late: a number of
        rows, or a time by the clock such as "6h".
    positive
        The label of the positive class; every other is then negative. By default 1, True, "yes" and
        the like are positive, and a third label is an error.
    drop
        Columns to leave out.
    categorical
        Columns whose numbers or dates are codes.
    hash_bits
        Hashes features into 2**hash_bits buckets, which bounds memory for any vocabulary.
    text
        Columns whose words are features. By default, those of mostly distinct phrases.
    calendar
        Columns of dates, besides the clock, whose hour, weekday and month are features.
    cross
        Pairs of columns whose feature crosses are added, each as "a:b" or ("a", "b").
    time
        The column that is the clock, whose hour, weekday and month are features. By default the
        only column of dates, if it is in order.
    date_format
        How times are written, if that is unclear: "day-first", "unix-ms", "%d/%m/%Y" and the like.
    wait
        How long a row is held for its label: a number of rows, or a time such as "2d".
    default_label
        The label of a row whose wait ends without one. By default the row is dropped.
    max_waiting
        The most rows that are held, by default 2,000,000. Past it, the wait of the oldest ends.
    threshold
        Predicts positive above this probability, by default 0.5.
    cost_fp, cost_fn
        In place of `threshold`, the costs of a false positive and of a false negative, from which
        it follows. One that is not given is 1.
    alert_rate
        In place of either, the share of rows to predict positive, such as 0.01 or "1%".
    **params
        The learner's parameters.
    """

    _task = "binary"
    _multiclass = False

    def __init__(
        self,
        learner: str = "auto",
        *,
        delay: int | str | timedelta = 0,
        positive: str | float | None = None,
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
        threshold: float | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        alert_rate: float | str | None = None,
        **params: Any,
    ) -> None:
        self.positive = positive
        self.threshold, self.alert_rate = threshold, alert_rate
        self.cost_fp, self.cost_fn = cost_fp, cost_fn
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

    def _keywords(self, model: _core.Model) -> dict[str, Any]:
        keywords = super()._keywords(model)
        keywords |= _checked({key: keywords[key] for key in POLICY})
        if isinstance(self.default_label, bool | np.bool_):
            known = model.class_name(bool(self.default_label))
            keywords["default_label"] = (self.default_label and keywords["positive"]) or known
            keywords["default_label"] = keywords["default_label"] or str(self.default_label)
        return keywords

    def set_policy(
        self,
        *,
        threshold: float | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        alert_rate: float | str | None = None,
    ) -> None:
        """Changes the decision policy from the next row on, with the constructor's arguments."""
        policy = dict(zip(POLICY, (threshold, cost_fp, cost_fn, alert_rate), strict=True))
        self._model.configure(self._keywords(self._model) | _checked(policy))
        configuration = self._model.configuration()
        vars(self).update({key: configuration[key] for key in POLICY})

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[bool, float]:
        """The probabilities of False and True."""
        probability = self._model.predict_one(x)[0]
        return {False: 1.0 - probability, True: probability}

    def predict_one(self, x: Mapping[Any, Any]) -> bool:
        """Whether the row is predicted positive, by the model's threshold, costs or alert rate."""
        return bool(self._model.predict_one(x)[1])

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> float:
        """The probability of the positive class. The row is held until `label` is given its `id`.

        `time` is a datetime, its text or a Unix time. By default it is that in the clock's column.

        >>> model = Classifier(wait="2d", default_label=0)
        >>> model.predict({"amount": 41.5}, id="A1", time="2025-03-01 09:30")
        0.5
        >>> model.label("A1", True, time="2025-03-02 17:00")
        'learned'
        """
        return self.decide(x, id, time).probability

    def decide(self, x: Mapping[Any, Any], id: object, time: object = None) -> Decision:
        """`predict` with its decision, which is the one that is scored when the label comes.

        >>> Classifier(cost_fp=5, cost_fn=200).decide({"amount": 41.5}, id="A1")
        Decision(prediction=True, probability=0.5)
        """
        probability, is_positive = self._model.predict(x, id, time)
        return Decision(is_positive, probability)

    def _evaluation(self, answers: NDArray[np.float64], summary: str) -> Evaluation:
        return evaluation(answers, summary)

    def probabilities(self, X: Any, *, time: Any = None) -> NDArray[np.float64]:
        """The probability of the positive class for each row of `X`, with nothing learned or held.

        This is batch scoring. No label comes between the rows, so it leaves out whatever goes stale
        within a few rows, such as the last label.
        """
        return np.array(self._score_batch(X, time)[:, 0])

    def decisions(self, X: Any, *, time: Any = None) -> NDArray[np.bool_]:
        """Whether each row of `X` is predicted positive. An alert rate is held over these rows."""
        return self._score_batch(X, time)[:, 1].astype(np.bool_)

    def predict_proba_many(self, X: Any) -> Any:
        """`probabilities` as River gives them: a pandas frame with a column for each class."""
        import pandas as pd

        positive = self.probabilities(X)
        return pd.DataFrame({False: 1.0 - positive, True: positive}, getattr(X, "index", None))

    def predict_many(self, X: Any) -> Any:
        """`decisions` as a pandas series."""
        import pandas as pd

        return pd.Series(self.decisions(X), getattr(X, "index", None))

    @property
    def classes(self) -> dict[bool, str | None]:
        """The labels that False and True stand for, as text; None for one that is not known."""
        return {label: self._model.class_name(label) for label in (False, True)}


def _checked(policy: dict[str, Any]) -> dict[str, Any]:
    for key, value in policy.items():
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (value is None or is_number or (key == "alert_rate" and isinstance(value, str))):
            raise ValueError(f"`{key}` must be a number, not {value!r}")
    return policy
