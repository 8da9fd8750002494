"""What the scikit-learn estimators of all three tasks share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from driftline._tables import is_frame

if TYPE_CHECKING:
    from typing_extensions import Self


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Holds the arguments, and brings `X` to a form that a model takes."""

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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Forgets everything, and learns the rows in order, with any `sample_weight`."""
        if sample_weight is not None and not np.asarray(sample_weight).any():
            raise ValueError("every `sample_weight` is zero, so there is nothing to learn")
        return self._start(X, y, None, sample_weight)

    def _start(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Self:
        # On a copy, so that a refused call leaves a fitted estimator as it was.
        fresh = type(self)(**self.get_params())
        fresh._learn_first(fresh._rows(X, reset=True), y, classes, sample_weight)
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(vars(fresh))
        return self

    def _learn_first(self, rows: Any, y: Any, classes: Any, sample_weight: Any) -> None:
        """Makes `model_`, and has it learn."""
        raise NotImplementedError

    def _target(self, y: Any, dtype: Any = None) -> Any:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=dtype, input_name="y")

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
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags
