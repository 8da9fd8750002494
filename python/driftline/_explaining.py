"""Why a model gives a prediction, and what has changed in its rows."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Explanation:
    """Why a row got its prediction: `base` and the `effects` add up to `total`.

    The unit is the label's own in regression, the log-odds of the positive class in binary
    classification, and the log-odds of `predicted_class` against all the others in multiclass.
    """

    total: float
    """The prediction, in the unit of the effects."""
    base: float
    """The same for a usual recent row."""
    effects: dict[str, float]
    """How far each column moved the prediction, the largest first."""
    values: dict[str, float | str | None]
    """What the model saw in each column."""
    words: dict[str, dict[str, float]]
    """For each column of text, the effect of each word."""
    predicted_class: str | None
    """In multiclass, the predicted class as text."""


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
    rows: list[list[int]] | None = None
    """The first and the last row that `before` was taken over, and the same for `after`."""
    distance: float = 0.0
    """The share of its values that would have to move back."""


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


def explanation(found: dict[str, Any]) -> Explanation:
    """The explanation that the core's JSON describes."""
    columns = found["effects"]
    return Explanation(
        total=found["total"],
        base=found["base"],
        effects={own["column"]: own["effect"] for own in columns},
        values={own["column"]: own["value"] for own in columns},
        words={own["column"]: dict(own["words"]) for own in columns if "words" in own},
        predicted_class=found.get("class"),
    )


def change(sentence: str, found: dict[str, Any]) -> Change:
    """The change that the core's JSON describes."""
    for key in ("values", "effects"):
        found[key] = [ColumnChange(**own) for own in found[key]]
    found["label"] = found["label"] and ColumnChange(**found["label"])
    return Change(**found, _sentence=sentence)
