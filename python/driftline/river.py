"""driftline's learners and detectors as River estimators. This module needs River.

They add what River's base classes give: `clone`, `|` on either side, and a place in River's
ensembles, model selection and drift wrappers.
"""

from river import base

import driftline

__all__ = ["Classifier", "Detector"]


class Classifier(driftline.Classifier, base.Classifier):  # type: ignore[misc]
    """`driftline.Classifier` as a River classifier, with the same parameters.

    >>> from river import datasets, evaluate, metrics, preprocessing
    >>> model = preprocessing.StandardScaler() | Classifier("ftrl-adp")
    >>> evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get() > 0.8
    True
    """


class Detector(driftline.Detector, base.DriftAndWarningDetector):  # type: ignore[misc]
    """`driftline.Detector` as a River detector, with the same parameters."""
