"""Why a model gives an answer, and what has changed in its rows."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from driftline import _arguments, _columns, _core
from driftline._tables import Layout

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True)
class Explanation:
    """Why a row got its answer: `base` and the `effects` add up to `total`.

    The unit is the label's own for a number, the log-odds of a yes for a yes or no, and the
    log-odds of `predicted_class` against all the others for many classes.
    """

    total: float
    """The answer, in the unit of the effects."""
    base: float
    """The same for a usual recent row."""
    effects: dict[str, float]
    """How far each column moved the answer, the largest first."""
    values: dict[str, float | str | None]
    """What the model saw in each column."""
    words: dict[str, dict[str, float]]
    """For each column of text, the effect of each word."""
    predicted_class: str | None
    """Of many classes, the predicted one, as text."""


@dataclass(frozen=True)
class ColumnChange:
    """How one column changed. `kind` says what `before` and `after` are."""

    column: str
    kind: str
    category: str | None
    before: float
    after: float
    until_row: int | None
    """If it went on in further steps, about the row of the latest."""


@dataclass(frozen=True)
class Change:
    """A point at which the stream changed. Printed, it is a sentence."""

    row: int
    """About the first row that had changed, counted as in `report`."""
    time: str | None
    found_at_row: int
    signalled_at_row: int | None
    """The row at which the learner signalled a drift for it, if it did."""
    values: list[ColumnChange]
    """The columns whose values moved, the surest first."""
    effects: list[ColumnChange]
    """The other columns whose effect on the label changed, the surest first."""
    label: ColumnChange | None
    """How the labels themselves moved, if they did."""
    _sentence: str = field(repr=False)

    def __str__(self) -> str:
        return self._sentence


def _explanation(found: dict[str, Any]) -> Explanation:
    columns = found["effects"]
    return Explanation(
        total=found["total"],
        base=found["base"],
        effects={own["column"]: own["effect"] for own in columns},
        values={own["column"]: own["value"] for own in columns},
        words={own["column"]: dict(own["words"]) for own in columns if "words" in own},
        predicted_class=found.get("class"),
    )


def _change(sentence: str, found: dict[str, Any]) -> Change:
    for key in ("values", "effects"):
        found[key] = [ColumnChange(**own) for own in found[key]]
    found["label"] = found["label"] and ColumnChange(**found["label"])
    return Change(**found, _sentence=sentence)


class Explaining:
    """The methods of a model that say why."""

    _model: _core.Model
    if TYPE_CHECKING:

        def _layout(self, time: Any) -> Layout: ...

    def explain(self, x: Mapping[Any, Any], time: object = None) -> Explanation:
        """Each column's share of the answer that the row `x` would get now. Nothing is kept.

        >>> from driftline import Regressor
        >>> model = Regressor("rls")
        >>> for trip in range(360):
        ...     model.learn_one({"miles": trip % 9, "bags": trip % 2}, 180 * (trip % 9))
        >>> next(iter(model.explain({"miles": 8, "bags": 1}).effects))
        'miles'
        """
        return _explanation(json.loads(self._model.explain(x, time)))

    def explain_many(self, X: Any, *, time: Any = None) -> list[Explanation]:
        """The same for each row of `X`, of the answers that a whole table gets with no learning."""
        times = None if time is None else _columns.times("time", time)
        found = self._model.explain_many(self._layout(time).table(X), times)
        return [_explanation(own) for own in json.loads(found)]

    def importance(self, count: int = 20) -> dict[str, float]:
        """The columns that move recent answers most, each with its share of all effects."""
        return dict(self._model.importance()[: _arguments.whole("count", count)])

    def watch_changes(self, on: bool = True) -> Self:
        """Starts, or stops, looking for `changes`. A saved or pickled model goes on looking."""
        self._model.watch_changes(on)
        return self

    @property
    def changes(self) -> list[Change] | None:
        """What has changed in the rows of `report`, oldest first; None unless it is watching."""
        found = json.loads(self._model.changes())
        return None if found is None else [_change(*own) for own in found]
