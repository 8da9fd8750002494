"""Everything that can be built by name."""

from dataclasses import dataclass

from driftline import _core


@dataclass(frozen=True)
class Parameter:
    """One parameter, with its default as it would be typed in a spec."""

    key: str
    default: str
    range: str
    help: str


@dataclass(frozen=True)
class Entry:
    """A learner, detector, generator or built-in stream."""

    name: str
    summary: str
    parameters: list[Parameter]


def catalog() -> dict[str, list[Entry]]:
    """What `driftline list` shows, by kind.

    The kinds are "detectors", and for binary classification "learners", "generators" and "streams".
    The other tasks have those three too, as in "multiclass_learners" or "regression_streams".

    >>> catalog()["learners"][0].name
    'auto'
    """
    return {
        kind: [
            Entry(name, summary, [Parameter(*parameter) for parameter in parameters])
            for name, summary, parameters in entries
        ]
        for kind, entries in _core.catalog()
    }
