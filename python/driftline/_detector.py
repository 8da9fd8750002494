"""Drift detectors."""

from typing import Any, Literal, TypeAlias

from driftline import _arguments, _columns, _core

Signal: TypeAlias = Literal["stable", "warning", "drift"]
# That of a pickle's state. The first release's pickles do not state theirs, which is 1.
PICKLE_FORMAT = 1


class Detector:
    """Watches a series of losses for a rise, and starts afresh by itself after a drift.

    A loss is 1 or True for a wrong prediction and 0 or False for a right one. Some detectors take
    other numbers too. A loss that a detector cannot take raises `ValueError` and changes nothing.

    >>> detector = Detector("ddm")
    >>> drifts = detector.update_many([0, 0, 0, 1] * 100 + [1] * 100)
    >>> 400 < drifts[0] < 500
    True

    Parameters
    ----------
    detector
        A name from `driftline.catalog()`, or a spec such as "adwin:delta=0.01".
    **params
        The detector's parameters.
    """

    def __init__(self, detector: str = "adwin", **params: Any) -> None:
        self.detector = detector
        self.params = params
        self._detector = _core.Detector(_arguments.spec(detector, params))
        self._signal: Signal = "stable"

    def update(self, x: float) -> Signal:
        """Takes one loss, and returns "stable", "warning" or "drift"."""
        self._signal = self._detector.update(x)
        return self._signal

    def update_many(self, losses: Any) -> list[int]:
        """Takes a series of losses, and returns the positions in it that signalled drift."""
        drifts, last = self._detector.update_many(
            _columns.numbers(_columns.vector("losses", losses))
        )
        self._signal = last or self._signal
        return drifts

    @property
    def drift_detected(self) -> bool:
        """Whether the last loss signalled drift."""
        return self._signal == "drift"

    @property
    def warning_detected(self) -> bool:
        """Whether the last loss signalled that a change may be under way."""
        return self._signal == "warning"

    @property
    def spec(self) -> str:
        """The detector with every parameter filled in."""
        return self._detector.spec()

    def __getstate__(self) -> dict[str, Any]:
        return {
            **vars(self),
            "_detector": (self.spec, self._detector.state()),
            "_format": PICKLE_FORMAT,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (found := state.pop("_format", 1)) > PICKLE_FORMAT:
            raise ValueError(f"this detector's pickle has format {found}; upgrade driftline")
        vars(self).update(state, _detector=_core.Detector(*state["_detector"]))

    def __repr__(self) -> str:
        return _arguments.call(self, self.detector, self.params)
