"""driftline's learners and detectors as River estimators. This module needs River.

They add what River's base classes give: `clone`, `|` on either side, and a place in River's
ensembles, model selection and drift wrappers.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from river import base

import driftline

__all__ = ["Classifier", "Detector", "MultiClassifier", "Regressor"]


class _ByLabel(dict[Any, float]):
    def __missing__(self, key: Any) -> float:
        if not isinstance(key, bool):
            raise KeyError(key)
        return list(self.values())[key]


class _Cloning:
    def __getattr__(self, name: str) -> Any:
        # To clone a parameter that is itself an estimator, River looks for it as an attribute.
        try:
            return vars(self)["params"][name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__!r} has no attribute {name!r}") from None


class Classifier(_Cloning, driftline.Classifier, base.Classifier):  # type: ignore[misc]
    """`driftline.Classifier` as a River classifier, with the same parameters.

    River asks that the order of a dict's keys never matter, so this takes them in sorted order. It
    answers with the labels that it was given, such as "spam" and "ham", as River's metrics need.

    >>> from river import datasets, evaluate, metrics, preprocessing
    >>> model = preprocessing.StandardScaler() | Classifier("ftrl-adp")
    >>> evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy()).get() > 0.8
    True
    """

    # The labels for False and True, as far as they have been learned.
    _labels: tuple[Any, Any] = (False, True)
    _met: tuple[Any, ...] = ()

    def _note_labels(self, labels: Iterable[Any]) -> None:
        for label in labels:
            if len(self._met) < 2 and label not in self._met:
                self._note_label(label, self._model.side_of(label))

    def _note_label(self, label: Any, side: bool | None) -> None:
        if side is None or any(self._model.side_of(known) == side for known in self._met):
            return
        self._met += (label,)
        if label != side and not isinstance(label, bool):
            other = self._labels[not side]
            # Until it has been met, the other class must not pass for this one.
            other = side if other == label else other
            self._labels = (other, label) if side else (label, other)

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """`test_then_train` under River's name for it."""
        super().learn_many(X, y, w)
        self._note_labels(y)

    def predict_proba_many(self, X: Any) -> Any:
        """`probabilities` as River gives them: a pandas frame with a column for each class."""
        return super().predict_proba_many(X).set_axis(list(self._labels), axis="columns")

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the label `y`, counting it `w` times."""
        super().learn_one(_in_order(x), y, w)
        self._note_labels([y])

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        """The probability of each label. False and True serve as keys too."""
        probabilities = super().predict_proba_one(_in_order(x)).values()
        return _ByLabel(zip(self._labels, probabilities, strict=True))

    def decide(self, x: Mapping[Any, Any], id: object, time: object = None) -> driftline.Decision:
        """The decision, and the positive class's probability. The row is held for `label`."""
        return super().decide(_in_order(x), id, time)

    def predict_many(self, X: Any) -> Any:
        """The label that each row gets, as a pandas series."""
        return super().predict_many(X).map(dict(zip((False, True), self._labels, strict=True)))

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        """The label that the model decides on."""
        return self._labels[super().predict_one(_in_order(x))]


class MultiClassifier(_Cloning, driftline.MultiClassifier, base.Classifier):  # type: ignore[misc]
    """`driftline.MultiClassifier` as a River classifier, which sorts each dict's keys."""

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the class `y`, counting it `w` times."""
        super().learn_one(_in_order(x), y, w)

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        """The probability of each class that has been learned."""
        return super().predict_proba_one(_in_order(x))

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> dict[Any, float]:
        """The probability of each class. The row is held for `label`."""
        return super().predict(_in_order(x), id, time)


class Regressor(_Cloning, driftline.Regressor, base.Regressor):  # type: ignore[misc]
    """`driftline.Regressor` as a River regressor, which takes a dict's keys in sorted order."""

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the number `y`, counting it `w` times."""
        super().learn_one(_in_order(x), y, w)

    def forecast_one(self, x: Mapping[Any, Any]) -> driftline.Forecast:
        """The predicted number with its interval."""
        return super().forecast_one(_in_order(x))

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> driftline.Forecast:
        """The number with its interval. The row is held for `label`."""
        return super().predict(_in_order(x), id, time)


class Detector(driftline.Detector, base.DriftAndWarningDetector):  # type: ignore[misc]
    """`driftline.Detector` as a River detector, with the same parameters."""


def _in_order(x: Mapping[Any, Any]) -> Mapping[Any, Any]:
    # Anything but a mapping goes on to the core, whose message says what a row is.
    return {key: x[key] for key in sorted(x, key=str)} if isinstance(x, Mapping) else x
