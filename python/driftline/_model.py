"""What the models of all three tasks share."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from driftline import _arguments, _columns, _core, _forks
from driftline._explaining import Change, Explanation, change, explanation
from driftline._report import Report
from driftline._tables import Layout

if TYPE_CHECKING:
    from typing_extensions import Self

LabelOutcome: TypeAlias = Literal["learned", "duplicate", "corrected", "expired", "waiting"]

MOST_HASH_BITS = 30
CLASS_NAMES = {"binary": "Classifier", "multiclass": "MultiClassifier", "regression": "Regressor"}
DEFAULTS: dict[str, Any] = {"delay": 0, "positive": None, "coverage": 0.9, "hash_bits": None}
DEFAULTS |= {
    "quantiles": [],
    "drop": [],
    "categorical": [],
    "text": [],
    "calendar": [],
    "cross": [],
}
DEFAULTS |= dict.fromkeys(["time", "date_format", "wait", "default_label", "max_waiting"])
POLICY = ("threshold", "cost_fp", "cost_fn", "alert_rate")
DEFAULTS |= dict.fromkeys(POLICY)
# The keywords that only one task has.
OWN_TASK = dict.fromkeys(["coverage", "quantiles"], "regression")
OWN_TASK |= dict.fromkeys(["positive", *POLICY], "binary")

Result = TypeVar("Result")


class Model(Generic[Result]):
    """A learner with its columns and its waiting rows. Each task has a subclass."""

    _task: ClassVar[str]
    # River reads this of any step of a pipeline.
    _supervised = True

    def __init__(
        self,
        learner: str = "auto",
        *,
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
        self.learner = learner
        self.delay = _arguments.length("delay", delay)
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
        self._adopt(_core.Model(_arguments.spec(learner, params), self._task))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {key: DEFAULTS[key] for key in DEFAULTS if OWN_TASK.get(key, cls._task) == cls._task}

    def _keywords(self, model: _core.Model) -> dict[str, Any]:
        keywords = dict.fromkeys(OWN_TASK) | {key: vars(self)[key] for key in self._defaults()}
        for key in ("positive", "default_label", "time"):
            keywords[key] = None if keywords[key] is None else str(keywords[key])
        # A delay that is given replaces a saved model's join or label times.
        if keywords["delay"] == model.configuration()["delay"]:
            keywords["delay"] = None
        return keywords

    def _adopt(self, model: _core.Model) -> None:
        if self.hash_bits is not None:
            _arguments.whole("hash_bits", self.hash_bits, MOST_HASH_BITS, least=1)
        if self.max_waiting is not None:
            _arguments.whole("max_waiting", self.max_waiting, least=1)
        model.configure(self._keywords(model))
        self._model = model
        _forks.watch(self)
        # River's metrics take only its own estimators, and importing River takes seconds.
        kind = "Regressor" if self._task == "regression" else "Classifier"
        if river := getattr(sys.modules.get("river.base"), kind, None):
            river.register(next(cls for cls in type(self).__mro__ if Model in cls.__bases__))

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the label `y`, counting it `w` times.

        A row whose label is None or NaN is counted and not learned. If `x` was predicted earlier,
        however many rows ago, that is the prediction which is scored and learned from.
        """
        self._model.learn_one(x, y, w)

    def label(self, id: object, y: object, time: object = None, w: float = 1.0) -> LabelOutcome:
        """Gives the label of the row that was predicted under `id`, and says what became of it.

        The same label again is a "duplicate", and another has "corrected" it. One after the wait
        has "expired", and one whose row has not come is "waiting" for it.
        """
        return self._model.label(id, y, time, w)

    def advance(self, time: object) -> None:
        """Moves the clock on with no row, so that labels fall due and waits end."""
        self._model.advance(time)

    def report(self, importance: bool = False) -> Report:
        """How the predictions have turned out since this object was made, loaded or unpickled.

        With `importance` it also ranks the columns, which takes some thousands of predictions.
        """
        return Report(*self._model.report(importance))

    def explain(self, x: Mapping[Any, Any], time: object = None) -> Explanation:
        """Each column's Shapley value in the prediction that `x` would get now. Nothing is kept.

        >>> from driftline import Regressor
        >>> model = Regressor("rls")
        >>> for trip in range(360):
        ...     model.learn_one({"miles": trip % 9, "bags": trip % 2}, 180 * (trip % 9))
        >>> next(iter(model.explain({"miles": 8, "bags": 1}).effects))
        'miles'
        """
        return explanation(json.loads(self._model.explain(x, time)))

    def explain_many(self, X: Any, *, time: Any = None) -> list[Explanation]:
        """The same for each row of `X`, for the predictions of batch scoring."""
        found = self._model.explain_many(self._layout(time).table(X), _times("time", time))
        return [explanation(own) for own in json.loads(found)]

    def importance(self, count: int = 20) -> dict[str, float]:
        """Feature importance: each column's share of the effects on recent predictions."""
        return dict(self._model.importance()[: _arguments.whole("count", count)])

    def watch_changes(self, on: bool = True) -> Self:
        """Starts, or stops, looking for `changes`. A saved or pickled model goes on looking."""
        self._model.watch_changes(on)
        return self

    @property
    def changes(self) -> list[Change] | None:
        """What has changed in the rows of `report`, oldest first; None unless it is watching."""
        found = json.loads(self._model.changes())
        return None if found is None else [change(*own) for own in found]

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """`test_then_train` under River's name for it, which keeps no predictions."""
        self._run(X, y, w, (None, None, None), keeps_answers=False)

    def test_then_train(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        time: Any = None,
        label_time: Any = None,
        id: Any = None,
    ) -> Result:
        """Prequential evaluation: predicts each row and then learns it, with the GIL released.

        `X` is a NumPy array, a SciPy sparse matrix, a pandas or polars frame, or a dict of columns.
        All of it is checked before any is learned. Ctrl-C stops between two rows, and `rows_seen`
        then says how many were done.

        `time` has each row's time, unless the clock's column does. Rows are taken in that order,
        and their answers come back in the order of `X`. `label_time` has the time at which each
        label became known, and it is learned only then.

        `id` has each row's id, or names a column of `X` that does. A row without a label is then
        held for `label` or `run`, and one that has been seen gets its first answer again.

        >>> from driftline import Classifier, Stream
        >>> X, y = Stream("sea", rows=2000).to_numpy()
        >>> result = Classifier().test_then_train(X, y)
        >>> result.probabilities.shape, result.error_rate < result.majority_error_rate
        ((2000,), True)
        """
        return self._evaluation(*self._run(X, y, sample_weight, (time, label_time, id)))

    def run(
        self,
        rows: Any,
        labels: Any = None,
        *,
        id: str | None = None,
        label: str | None = None,
        time: str | None = None,
        label_time: str | None = None,
        weight: str | None = None,
        join: bool = False,
        labels_every: int | str | timedelta | None = None,
        predictions: str | PathLike[str] | None = None,
    ) -> Result:
        """`driftline run`: answers a table of rows, and learns a table of their outcomes.

        Each table is a pandas or polars frame, a dict of columns, or the path of a file or folder
        in any format, and in any order. Rows that have no label yet are held. `rows` may also be
        outcomes alone. With ids, running a table again teaches nothing and gives the same answers,
        which are in the order of `rows`.

        `id`, `label`, `time`, `label_time` and `weight` name columns, and the model remembers them.
        With `join`, `rows` are events: one with a label is the label of the row that has its id.
        `labels_every`, such as "1d", replays a history as a job that runs so often would have
        served it. `predictions` is a CSV or Parquet file to write.

        >>> from driftline import Classifier
        >>> model = Classifier()
        >>> orders = {"order": ["A1", "A2"], "amount": [41.5, 260]}
        >>> model.run(orders, {"order": ["A2"], "returned": ["yes"]}, id="order").rows
        1
        >>> model.run({"order": ["A1"], "returned": ["no"]}).rows, model.pending_rows
        (1, 0)
        """
        layout = self._layout(None)
        tables = (
            layout.input("rows", rows),
            None if labels is None else layout.input("labels", labels),
        )
        names = {"id": id, "label": label, "time": time, "label_time": label_time, "weight": weight}
        for key, name in names.items():
            if not isinstance(name, str | None):
                raise TypeError(f"`{key}` must be the name of a column, not {type(name).__name__}")
        every = None if labels_every is None else _arguments.length("labels_every", labels_every)
        arguments = names | {"join": bool(join), "labels_every": every, "predictions": predictions}
        try:
            return self._evaluation(*self._model.run(*tables, arguments))
        finally:
            self.time = self._model.configuration()["time"]

    def _evaluation(self, answers: _columns.Numbers, summary: str) -> Result:
        raise NotImplementedError

    def _run(
        self, X: Any, y: Any, weights: Any, beside: tuple[Any, Any, Any], keeps_answers: bool = True
    ) -> tuple[_columns.Numbers, str]:
        time, label_time, ids = beside
        if isinstance(ids, str):
            if ids not in getattr(X, "columns", X if isinstance(X, Mapping) else ()):
                raise ValueError(f"X has no column `{ids}` for `id`")
            self._model.name_id_column(ids)
        id_column = None if isinstance(ids, str | None) else _columns.column("id", ids)
        layout = self._layout(time)
        table, labels = layout.table(X), _columns.column("y", y)
        if weights is not None:
            weights = _columns.numbers(_columns.vector("sample_weight", weights))
        columns = _times("time", time), _times("label_time", label_time), id_column
        rows_before = self.rows_seen
        try:
            options = layout.declared_categories, keeps_answers
            return self._model.test_then_train(table, labels, weights, columns, options)
        finally:
            if self.rows_seen > rows_before:
                self._width = layout.width

    def _score_batch(self, X: Any, time: Any) -> _columns.Numbers:
        return self._model.predict_many(self._layout(time).table(X), _times("time", time))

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
        if (task := model.task()) != cls._task:
            raise ValueError(f"{path}: its task is {task}; open it with {CLASS_NAMES[task]}.load")
        saved = model.configuration()
        keywords = {key: saved[key] for key in cls._defaults()}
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
        vars(self).update(self._defaults() | state)
        self._adopt(_core.Model.from_bytes(state["_model"]))

    def __repr__(self) -> str:
        given = {key: vars(self)[key] for key in self._defaults()}
        options = {key: value for key, value in given.items() if value != DEFAULTS[key]}
        return _arguments.call(self, self.learner, options | self.params)


def _times(name: str, values: Any) -> _columns.Column | None:
    return None if values is None else _columns.times(name, values)
