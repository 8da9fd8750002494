"""A learner for dicts, arrays and frames."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from driftline import _arguments, _columns, _core, _forks
from driftline._evaluation import Evaluation, evaluation
from driftline._report import Report
from driftline._tables import Layout

if TYPE_CHECKING:
    from typing_extensions import Self

MOST_HASH_BITS = 30
DEFAULTS: dict[str, Any] = {"delay": 0, "positive": None, "hash_bits": None}
DEFAULTS |= {"drop": [], "categorical": [], "text": [], "calendar": [], "cross": []}
DEFAULTS |= dict.fromkeys(["time", "date_format", "wait", "default_label", "max_waiting"])


class Classifier:
    """Learns a yes/no prediction one row at a time, and follows a rule that changes.

    A row is a dict of numbers, text and bools. Text is a category, None or NaN is a missing value,
    and an absent key is zero. A call that raises `ValueError` leaves the model as it was.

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
        The label that counts as a yes; every other is then a no. By default 1, True, "yes" and the
        like are a yes, and a third label is an error.
    drop
        Columns to leave out.
    categorical
        Columns whose numbers or dates are codes.
    hash_bits
        Hashes features into 2**hash_bits buckets, which bounds memory for an endless vocabulary.
    text
        Columns whose words are features. By default, those of mostly distinct phrases.
    calendar
        Columns of dates, besides the clock, whose hour, weekday and month are features.
    cross
        Pairs of columns whose combinations are features, each as "a:b" or ("a", "b").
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
    **params
        The learner's parameters.
    """

    # River reads these two of any step of a pipeline.
    _supervised = True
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
        **params: Any,
    ) -> None:
        self.learner = learner
        self.delay = _arguments.length("delay", delay)
        self.positive = positive
        self.drop = _arguments.names(drop)
        self.categorical = _arguments.names(categorical)
        self.hash_bits = hash_bits
        self.text = _arguments.names(text)
        self.calendar = _arguments.names(calendar)
        pairs = [cross] if isinstance(cross, str) else cross
        self.cross = [":".join(_arguments.names(pair)) for pair in pairs]
        self.time = time
        self.date_format = date_format
        self.wait = None if wait is None else _arguments.length("wait", wait)
        self.default_label = default_label
        self.max_waiting = max_waiting
        self.params = params
        self._width: int | None = None
        self._adopt(_core.Model(_arguments.spec(learner, params)))

    def _adopt(self, model: _core.Model) -> None:
        if self.hash_bits is not None:
            _arguments.whole("hash_bits", self.hash_bits, MOST_HASH_BITS, least=1)
        if self.max_waiting is not None:
            _arguments.whole("max_waiting", self.max_waiting, least=1)
        keywords = {key: vars(self)[key] for key in DEFAULTS}
        for key in ("positive", "default_label", "time"):
            keywords[key] = None if keywords[key] is None else str(keywords[key])
        if isinstance(self.default_label, bool | np.bool_):
            known = model.class_name(bool(self.default_label))
            keywords["default_label"] = (self.default_label and keywords["positive"]) or known
            keywords["default_label"] = keywords["default_label"] or str(self.default_label)
        # A delay that is given replaces a saved model's join or label times.
        if keywords["delay"] == model.configuration()["delay"]:
            keywords["delay"] = None
        model.configure(keywords)
        self._model = model
        _forks.watch(self)
        # River's metrics take only its own classifiers, and importing River takes seconds.
        if river := getattr(sys.modules.get("river.base"), "Classifier", None):
            river.register(Classifier)

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the label `y`, counting it `w` times.

        True and False always mean the positive and the negative class. A row whose label is None
        or NaN is counted and not learned. If `x` was predicted earlier, however many rows ago, that
        is the answer which is scored and learned from.
        """
        self._model.learn_one(x, y, w)

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[bool, float]:
        """The probabilities of False and True."""
        probability = self._model.predict_one(x)
        return {False: 1.0 - probability, True: probability}

    def predict_one(self, x: Mapping[Any, Any]) -> bool:
        """Whether the probability of the positive class is above 0.5."""
        return self._model.predict_one(x) > 0.5

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> float:
        """The probability of the positive class. The row is held until `label` is given its `id`.

        `time` is a datetime, its text or a Unix time. By default it is that in the clock's column.

        >>> model = Classifier(wait="2d", default_label=0)
        >>> model.predict({"amount": 41.5}, id="A1", time="2025-03-01 09:30")
        0.5
        >>> model.label("A1", True, time="2025-03-02 17:00")
        'learned'
        """
        return self._model.predict(x, id, time)

    def label(
        self, id: object, y: object, time: object = None, w: float = 1.0
    ) -> Literal["learned", "duplicate", "expired", "waiting"]:
        """Gives the label of the row that was predicted under `id`, and says what became of it.

        A second label is a "duplicate", one after the wait has "expired", and one whose row has not
        come is "waiting" for it.
        """
        return self._model.label(id, y, time, w)

    def advance(self, time: object) -> None:
        """Moves the clock on with no row, so that labels fall due and waits end."""
        self._model.advance(time)

    def report(self) -> Report:
        """How the predictions have turned out since this object was made, loaded or unpickled."""
        return Report(*self._model.report())

    def test_then_train(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        time: Any = None,
        label_time: Any = None,
    ) -> Evaluation:
        """Predicts each row and then learns it, in order, with the GIL released.

        `X` is a NumPy array, a SciPy sparse matrix, a pandas or polars frame, or a dict of columns.
        All of it is checked before any is learned. Ctrl-C stops between two rows, and `rows_seen`
        then says where.

        `time` has each row's time, unless the clock's column does. `label_time` has the time at
        which each label became known, and it is learned only then.

        >>> from driftline import Stream
        >>> X, y = Stream("sea", rows=2000).to_numpy()
        >>> result = Classifier().test_then_train(X, y)
        >>> result.probabilities.shape, result.error_rate < result.majority_error_rate
        ((2000,), True)
        """
        layout = self._layout(time)
        table, labels = layout.table(X), _columns.column("y", y)
        if sample_weight is not None:
            sample_weight = _columns.numbers(_columns.vector("sample_weight", sample_weight))
        times = _times("time", time), _times("label_time", label_time)
        rows_before = self.rows_seen
        try:
            arguments = table, labels, sample_weight, times, layout.declared_categories
            return evaluation(*self._model.test_then_train(*arguments))
        finally:
            if self.rows_seen > rows_before:
                self._width = layout.width

    def probabilities(self, X: Any, *, time: Any = None) -> NDArray[np.float64]:
        """The probability of the positive class for each row of `X`, with nothing learned or held.

        As no label comes between the rows, this leans on nothing that goes stale within a few.
        """
        return self._model.predict_many(self._layout(time).table(X), _times("time", time))

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """`test_then_train` under River's name for it."""
        self.test_then_train(X, y, w)

    def predict_proba_many(self, X: Any) -> Any:
        """`probabilities` as River gives them: a pandas frame with a column for each class."""
        import pandas as pd

        positive = self.probabilities(X)
        return pd.DataFrame({False: 1.0 - positive, True: positive}, getattr(X, "index", None))

    def predict_many(self, X: Any) -> Any:
        """The likelier class of each row, as a pandas series."""
        return self.predict_proba_many(X).idxmax(axis="columns")

    def _layout(self, time: Any) -> Layout:
        return Layout(self._model, self.drop, self.categorical, time is not None, self._width)

    @property
    def spec(self) -> str:
        """The learner with every parameter filled in, as `--learner` takes it."""
        return self._model.spec()

    @property
    def notes(self) -> dict[str, str]:
        """What has been decided about the labels and the columns, as the command line prints it."""
        return dict(self._model.notes())

    @property
    def classes(self) -> dict[bool, str | None]:
        """The labels that False and True stand for, as text; None for one that is not known."""
        return {label: self._model.class_name(label) for label in (False, True)}

    @property
    def rows_seen(self) -> int:
        """The rows given to `learn_one`, `predict` and `test_then_train`, labelled or not."""
        return self._model.rows_seen()

    @property
    def rows_learned(self) -> int:
        """The rows learned, which leaves out those still waiting for a delayed label."""
        return self._model.rows_learned()

    @property
    def pending_rows(self) -> int:
        """The rows that are held until their labels come or fall due."""
        return self._model.rows_pending()

    @property
    def drift_rows(self) -> list[int]:
        """Where the learner signalled its latest 1,000 drifts, counting rows seen from 1."""
        return self._model.drift_rows()

    @property
    def gauges(self) -> dict[str, float]:
        """Readings that say how the learner is adapting, such as its decay."""
        return dict(self._model.gauges())

    def strongest_features(self, count: int = 20) -> dict[str, float] | None:
        """Features and their weights, the largest first; None if the learner is not linear."""
        features = self._model.strongest_features(_arguments.whole("count", count))
        return None if features is None else dict(features)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a model file, which the command line and every later release can open."""
        self._model.save(path)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        *,
        delay: int | str | timedelta | None = None,
        drop: Iterable[str | int] = (),
        wait: int | str | timedelta | None = None,
        default_label: str | float | None = None,
        max_waiting: int | None = None,
    ) -> Self:
        """Opens a model file from `save` or from `driftline run --save`, with its waiting rows.

        `drop` goes on without more of its columns, and the other arguments replace the saved ones.
        """
        model = _core.Model.load(path)
        keywords = model.configuration()
        replaced: dict[str, Any] = {"delay": delay, "wait": wait, "max_waiting": max_waiting}
        replaced["default_label"] = default_label
        keywords |= {key: value for key, value in replaced.items() if value is not None}
        keywords["drop"] = dict.fromkeys([*keywords["drop"], *_arguments.names(drop)])
        for key in ("categorical", "text", "calendar"):
            keywords[key] = [name for name in keywords[key] if name not in keywords["drop"]]
        if keywords["time"] in keywords["drop"]:
            keywords["time"] = None
        # Only the model's own classes say which side an unusual default label is on.
        label = keywords.pop("default_label")
        loaded = cls(model.spec(), **keywords)
        loaded.default_label = label
        loaded._adopt(model)
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_model": self._model.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(DEFAULTS | state)
        self._adopt(_core.Model.from_bytes(state["_model"]))

    def __repr__(self) -> str:
        options = {key: vars(self)[key] for key in DEFAULTS if vars(self)[key] != DEFAULTS[key]}
        return _arguments.call(self, self.learner, options | self.params)


def _times(name: str, values: Any) -> _columns.Column | None:
    return None if values is None else _columns.times(name, values)
