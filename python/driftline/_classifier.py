"""A learner for dicts, arrays and frames."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from driftline import _arguments, _columns, _core
from driftline._evaluation import Evaluation, evaluation
from driftline._tables import Layout

if TYPE_CHECKING:
    from typing_extensions import Self

MOST_HASH_BITS = 30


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
        Each row is learned this many rows after it is given, as if its label came late.
    positive
        The label that counts as a yes; every other is then a no. By default 1, True, "yes" and the
        like are a yes, and a third label is an error.
    drop
        Columns to leave out.
    categorical
        Columns whose numbers or dates are codes.
    hash_bits
        Hashes features into 2**hash_bits buckets, which bounds memory for an endless vocabulary.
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
        delay: int = 0,
        positive: str | float | None = None,
        drop: Iterable[str | int] = (),
        categorical: Iterable[str | int] = (),
        hash_bits: int | None = None,
        **params: Any,
    ) -> None:
        self.learner = learner
        self.delay = _arguments.whole("delay", delay)
        self.positive = positive
        self.drop = _arguments.names(drop)
        self.categorical = _arguments.names(categorical)
        self.hash_bits = hash_bits
        self.params = params
        self._width: int | None = None
        self._adopt(_core.Model(_arguments.spec(learner, params)))

    def _adopt(self, model: _core.Model) -> None:
        positive = None if self.positive is None else str(self.positive)
        if self.hash_bits is not None:
            _arguments.whole("hash_bits", self.hash_bits, MOST_HASH_BITS, least=1)
        model.configure(self.delay, (positive, self.drop, self.categorical, self.hash_bits))
        self._model = model
        # River's metrics take only its own classifiers, and importing River takes seconds.
        if river := getattr(sys.modules.get("river.base"), "Classifier", None):
            river.register(Classifier)

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the label `y`, counting it `w` times.

        True and False always mean the positive and the negative class. A row whose label is None
        or NaN is counted and not learned.
        """
        self._model.learn_one(x, y, w)

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[bool, float]:
        """The probabilities of False and True."""
        probability = self._model.predict_one(x)
        return {False: 1.0 - probability, True: probability}

    def predict_one(self, x: Mapping[Any, Any]) -> bool:
        """Whether the probability of the positive class is above 0.5."""
        return self._model.predict_one(x) > 0.5

    def test_then_train(self, X: Any, y: Any, sample_weight: Any = None) -> Evaluation:
        """Predicts each row and then learns it, in order, with the GIL released.

        `X` is a NumPy array, a SciPy sparse matrix, a pandas or polars frame, or a dict of columns.
        All of it is checked before any is learned. Ctrl-C stops between two rows, and `rows_seen`
        then says where.

        >>> from driftline import Stream
        >>> X, y = Stream("sea", rows=2000).to_numpy()
        >>> result = Classifier().test_then_train(X, y)
        >>> result.probabilities.shape, result.error_rate < result.majority_error_rate
        ((2000,), True)
        """
        layout = self._layout()
        table, labels = layout.table(X), _columns.column("y", y)
        if sample_weight is not None:
            sample_weight = _columns.numbers(_columns.vector("sample_weight", sample_weight))
        rows_before = self.rows_seen
        try:
            return evaluation(*self._model.test_then_train(table, labels, sample_weight))
        finally:
            if self.rows_seen > rows_before:
                self._width = layout.width

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """The probability of the positive class for each row of `X`, with nothing learned."""
        return self._model.predict_many(self._layout().table(X))

    def _layout(self) -> Layout:
        is_hashed = self.hash_bits is not None
        return Layout(self._model, self.drop, self.categorical, is_hashed, self._width)

    @property
    def spec(self) -> str:
        """The learner with every parameter filled in, as `--learner` takes it."""
        return self._model.spec()

    @property
    def classes(self) -> dict[bool, str | None]:
        """The labels that False and True stand for, as text; None for one that is not known."""
        return {label: self._model.class_name(label) for label in (False, True)}

    @property
    def rows_seen(self) -> int:
        """The rows given to `learn_one` and `test_then_train`, with or without a label."""
        return self._model.rows_seen()

    @property
    def rows_learned(self) -> int:
        """The rows learned, which leaves out those still waiting for a delayed label."""
        return self._model.rows_learned()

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
        cls, path: str | PathLike[str], *, delay: int | None = None, drop: Iterable[str | int] = ()
    ) -> Self:
        """Opens a model file from `save` or from `driftline run --save`.

        `delay` replaces the saved one, and `drop` goes on without more of its columns.
        """
        model = _core.Model.load(path)
        saved_delay, (positive, dropped, categorical, hash_bits) = model.configuration()
        drop = dict.fromkeys([*dropped, *_arguments.names(drop)])
        loaded = cls(
            model.spec(),
            delay=saved_delay if delay is None else delay,
            positive=positive,
            drop=drop,
            categorical=[name for name in categorical if name not in drop],
            hash_bits=hash_bits,
        )
        loaded._adopt(model)
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_model": self._model.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(_core.Model.from_bytes(state["_model"]))

    def __repr__(self) -> str:
        defaults: dict[str, Any] = {"delay": 0, "positive": None, "hash_bits": None}
        defaults |= {"drop": [], "categorical": []}
        options = {key: vars(self)[key] for key in defaults if vars(self)[key] != defaults[key]}
        return _arguments.call(self, self.learner, options | self.params)
