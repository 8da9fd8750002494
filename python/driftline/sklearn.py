"""driftline's learners as scikit-learn estimators. This module needs scikit-learn 1.6 or later."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted

import driftline
from driftline._estimator import Estimator

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Classifier", "MultiClassifier", "Regressor"]


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A binary classifier that learns its rows once, in order, and weights the latest most.

    It takes arrays, sparse matrices, and frames with columns of text. NaN is a missing value.

    >>> X, y = driftline.Stream("sea", rows=2000).to_numpy()
    >>> Classifier().fit(X[:-100], y[:-100]).score(X[-100:], y[-100:]) > 0.8
    True

    Parameters
    ----------
    learner, drop, categorical, hash_bits, text, calendar, cross, time, date_format, **params
        As for `driftline.Classifier`. `get_params`, `set_params` and so a grid search cover the
        learner's parameters too, and `threshold`, `cost_fp`, `cost_fn` and `alert_rate`.

    Attributes
    ----------
    classes_
        The two labels, sorted. The second is the positive one.
    model_
        The `driftline.Classifier` that has learned, which can save a model file.
    n_features_in_, feature_names_in_
        As for any estimator.
    """

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Goes on with more rows. The first call needs `classes` unless `y` has both."""
        if not self.__sklearn_is_fitted__():
            return self._start(X, y, classes, sample_weight)
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"`classes` is {classes}, and was {self.classes_} at the first call")
        is_positive = _is_positive(_labels(self._target(y)), self.classes_)
        self.model_.test_then_train(self._rows(X, reset=False), is_positive, sample_weight)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probabilities of `classes_`."""
        check_is_fitted(self)
        positive = self.model_.probabilities(self._rows(X, reset=False))
        return np.column_stack([1.0 - positive, positive])

    def predict(self, X: Any) -> NDArray[Any]:
        """For each row, the one of `classes_` that it decides on: by default, the likelier."""
        check_is_fitted(self)
        is_positive = self.model_.decisions(self._rows(X, reset=False))
        return self.classes_.take(is_positive.astype(np.intp))

    def _learn_first(self, rows: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        y = _labels(self._target(y))
        self.classes_: NDArray[Any] = _two(y if classes is None else classes)
        # The name serves model files. Those that spell a bool would be read as one.
        name = str(self.classes_[1])
        positive = None if name.lower() in ("1", "1.0", "true", "false") else name
        self.model_ = driftline.Classifier(positive=positive, **self.get_params())
        self.model_.test_then_train(rows, _is_positive(y, self.classes_), sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class MultiClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """`Classifier` for multiclass, whose `model_` is a `driftline.MultiClassifier`.

    `partial_fit` needs no `classes`: a new one joins `classes_` when it appears.
    """

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Goes on with more rows. Any of `classes` that no row has had gets a probability of 0."""
        if not self.__sklearn_is_fitted__():
            return self._start(X, y, classes, sample_weight)
        self._learn(self._rows(X, reset=False), y, classes, sample_weight)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probabilities of `classes_`."""
        check_is_fitted(self)
        learned = self.model_.probabilities(self._rows(X, reset=False))
        probabilities = np.zeros((len(learned), len(self.classes_)))
        probabilities[:, np.searchsorted(self.classes_, self.model_.classes)] = learned
        # Rows of weight 0 teach nothing, and leave every class as likely as the next.
        probabilities[~probabilities.any(axis=1)] = 1 / len(self.classes_)
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        """For each row, the likeliest of `classes_`."""
        likeliest: NDArray[np.intp] = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _learn_first(self, rows: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        self.model_ = driftline.MultiClassifier(**self.get_params())
        self._learn(rows, y, classes, sample_weight)

    def _learn(self, rows: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        y = _labels(self._target(y))
        known = [own for own in (classes, getattr(self, "classes_", None)) if own is not None]
        every = unique_labels(y, *known)
        self.model_.learn_many(rows, y, sample_weight)
        self.classes_: NDArray[Any] = every


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """`Classifier` for regression, whose `model_` is a `driftline.Regressor`.

    Its `coverage` is the share of labels that the intervals of `predict_interval` aim to contain,
    and its `quantiles` are the levels of `predict_quantiles`.
    """

    # Pickles of earlier releases lack it.
    quantiles: Iterable[float] = ()

    def __init__(
        self,
        learner: str = "auto",
        *,
        coverage: float = 0.9,
        quantiles: Iterable[float] = (),
        drop: Iterable[str | int] = (),
        categorical: Iterable[str | int] = (),
        hash_bits: int | None = None,
        text: Iterable[str | int] = (),
        calendar: Iterable[str | int] = (),
        cross: Iterable[str | tuple[str | int, str | int]] = (),
        time: str | None = None,
        date_format: str | None = None,
        **params: Any,
    ) -> None:
        super().__init__(
            learner,
            drop=drop,
            categorical=categorical,
            hash_bits=hash_bits,
            text=text,
            calendar=calendar,
            cross=cross,
            time=time,
            date_format=date_format,
            **params,
        )
        self.coverage = coverage
        self.quantiles = quantiles

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Goes on with more rows."""
        if not self.__sklearn_is_fitted__():
            return self._start(X, y, None, sample_weight)
        self.model_.learn_many(self._rows(X, reset=False), self._target(y, float), sample_weight)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The predicted number of each row."""
        return self._forecasts(X).predictions

    def predict_interval(self, X: Any) -> NDArray[np.float64]:
        """For each row, the lower and the upper end of its interval."""
        return np.column_stack(self._forecasts(X)[1:])

    def predict_quantiles(self, X: Any) -> NDArray[np.float64]:
        """For each row, its quantile at each level of `quantiles`, from the lowest."""
        if not (quantiles := self._forecasts(X).quantiles):
            raise ValueError("give the estimator `quantiles`, such as [0.1, 0.5, 0.9]")
        return np.column_stack(list(quantiles.values()))

    def _forecasts(self, X: Any) -> driftline.Forecasts:
        check_is_fitted(self)
        return self.model_.forecasts(self._rows(X, reset=False))

    def _learn_first(self, rows: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        self.model_ = driftline.Regressor(**self.get_params())
        self.model_.learn_many(rows, self._target(y, float), sample_weight)


def _labels(y: Any) -> Any:
    check_classification_targets(y)
    return y


def _two(labels: Any) -> NDArray[Any]:
    classes = np.unique(labels)
    if len(classes) > 2:
        raise ValueError(f"Only binary classification is supported. The classes are {classes}")
    if len(classes) < 2:
        raise ValueError(
            f"there is only one class, {classes}; name both in partial_fit's `classes`"
        )
    return classes


def _is_positive(y: NDArray[Any], classes: NDArray[Any]) -> Any:
    is_positive = y == classes[1]
    if (others := y[~is_positive & (y != classes[0])]).size:
        raise ValueError(f"the label `{others[0]}` is neither of the classes {classes}")
    return is_positive
