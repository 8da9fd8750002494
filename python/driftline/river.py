"""driftline's learners and detectors as River estimators. This module needs River.

They add what River's base classes give: `clone`, `|` on either side, and a place in River's
ensembles, model selection and drift wrappers.
"""

from collections.abc import Mapping
from typing import Any

from river import base

import driftline

__all__ = ["Classifier", "Detector"]


class Classifier(driftline.Classifier, base.Classifier):  # type: ignore[misc]
    """`driftline.Classifier` as a River classifier, with the same parameters.

    River asks that the order of a dict's keys never matter, so this takes them in sorted order.

    >>> from river import datasets, evaluate, metrics, preprocessing
    >>> model = preprocessing.StandardScaler() | Classifier("ftrl-adp")
    >>> evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get() > 0.8
    True
    """

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the label `y`, counting it `w` times."""
        super().learn_one(_in_order(x), y, w)

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[bool, float]:
        """The probabilities of False and True."""
        return super().predict_proba_one(_in_order(x))

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> float:
        """The probability of the positive class. The row is held for `label`."""
        return super().predict(_in_order(x), id, time)

    def predict_one(self, x: Mapping[Any, Any]) -> bool:
        """Whether the probability of the positive class is above 0.5."""
        return super().predict_one(_in_order(x))


class Detector(driftline.Detector, base.DriftAndWarningDetector):  # type: ignore[misc]
    """`driftline.Detector` as a River detector, with the same parameters."""


def _in_order(x: Mapping[Any, Any]) -> Mapping[Any, Any]:
    # Anything but a mapping goes on to the core, whose message says what a row is.
    return {key: x[key] for key in sorted(x, key=str)} if isinstance(x, Mapping) else x
