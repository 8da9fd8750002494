"""driftline's learners as a scikit-learn estimator. This module needs scikit-learn 1.6 or later."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

import driftline
from driftline._tables import is_frame

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Classifier"]


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier that learns its rows once, in order, and trusts the latest most.

    It takes arrays, sparse matrices, and frames with columns of text. NaN is a missing value.

    >>> X, y = driftline.Stream("sea", rows=2000).to_numpy()
    >>> Classifier().fit(X[:-100], y[:-100]).score(X[-100:], y[-100:]) > 0.8
    True

    Parameters
    ----------
    learner, drop, categorical, hash_bits, text, calendar, cross, time, date_format, **params
        As for `driftline.Classifier`. `get_params`, `set_params` and so a grid search cover the
        learner's parameters too.

    Attributes
    ----------
    classes_
        The two labels, sorted. The second is the positive one.
    model_
        The `driftline.Classifier` that has learned, which can save a model file.
    n_features_in_, feature_names_in_
        As for any estimator.
    """

    def __init__(
        self,
        learner: str = "auto",
        *,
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
        self.learner = learner
        self.drop = drop
        self.categorical = categorical
        self.hash_bits = hash_bits
        self.text = text
        self.calendar = calendar
        self.cross = cross
        self.time = time
        self.date_format = date_format
        self._params = params

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release's pickles lack these.
        later = {"text": (), "calendar": (), "cross": (), "time": None, "date_format": None}
        super().__setstate__(later | state)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments that would make this estimator afresh."""
        return {**super().get_params(deep), **self._params}

    def set_params(self, **params: Any) -> Self:
        """Changes arguments. They are checked by the next `fit`."""
        own = {key: params.pop(key) for key in self._get_param_names() if key in params}
        super().set_params(**own)
        self._params = self._params | params
        return self

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Forgets everything, and learns the rows in order, with any `sample_weight`."""
        # scikit-learn holds a parameter of that name to equal repeated rows, which no stream does.
        sample_weight = fit_params.pop("sample_weight", None)
        if fit_params:
            raise TypeError(f"`fit` takes only `sample_weight`, not `{next(iter(fit_params))}`")
        return self._start(X, y, classes=None, sample_weight=sample_weight)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Goes on with more rows. The first call needs `classes` unless `y` has both."""
        if not self.__sklearn_is_fitted__():
            return self._start(X, y, classes, sample_weight)
        if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"`classes` is {classes}, and was {self.classes_} at the first call")
        is_positive = _is_positive(_labels(y), self.classes_)
        self.model_.test_then_train(self._rows(X, reset=False), is_positive, sample_weight)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probabilities of `classes_`."""
        check_is_fitted(self)
        positive = self.model_.probabilities(self._rows(X, reset=False))
        return np.column_stack([1.0 - positive, positive])

    def predict(self, X: Any) -> NDArray[Any]:
        """For each row, the likelier of `classes_`."""
        is_positive = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_.take(is_positive.astype(np.intp))

    def _start(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Self:
        # On a copy, so that a refused call leaves a fitted estimator as it was.
        fresh = type(self)(**self.get_params())
        rows, y = fresh._rows(X, reset=True), _labels(y)
        classes = _two(y if classes is None else classes)
        # The name serves model files. Those that spell a bool would be read as one.
        name = str(classes[1])
        positive = None if name.lower() in ("1", "1.0", "true", "false") else name
        model = driftline.Classifier(positive=positive, **self.get_params())
        model.test_then_train(rows, _is_positive(y, classes), sample_weight)

        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(vars(fresh))
        self.classes_: NDArray[Any] = classes
        self.model_ = model
        return self

    def _rows(self, X: Any, *, reset: bool) -> Any:
        """`X` with named columns if the first `X` had them, and otherwise with numbered ones."""
        if is_frame(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            if hasattr(self, "feature_names_in_") and all(isinstance(n, str) for n in X.columns):
                return X
            X = check_array(X, accept_sparse="csr", ensure_all_finite=False)
        else:
            X = validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=False)
        if not hasattr(self, "feature_names_in_"):
            return X
        return dict(zip(self.feature_names_in_, (X.toarray() if issparse(X) else X).T, strict=True))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _labels(y: Any) -> Any:
    if y is None:
        raise ValueError("Classifier requires y to be passed, but the target y is None")
    y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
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
