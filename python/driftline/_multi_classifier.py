"""Multiclass classification."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftline import _columns, _core
from driftline._evaluation import MultiEvaluation, multi_evaluation
from driftline._model import LabelOutcome, Model


class MultiClassifier(Model[MultiEvaluation]):
    """A multiclass classifier that learns one row at a time, and adapts to concept drift.

    Labels are text, numbers or bools, and come back as they were given. A new class may appear at
    any time, up to 4,096 of them.

    >>> model = MultiClassifier()
    >>> for _ in range(20):
    ...     for sky, action in [("clear", "walk"), ("grey", "drive"), ("white", "ski")]:
    ...         model.learn_one({"sky": sky}, action)
    >>> model.predict_one({"sky": "clear"}), model.classes
    ('walk', ['walk', 'drive', 'ski'])

    Parameters
    ----------
    learner
        One of the "multiclass_learners" of `driftline.catalog()`, or any of its "learners", which
        then runs as one-vs-rest.
    delay, drop, categorical, hash_bits, text, calendar, cross, time, date_format, wait, \
default_label, max_waiting, **params
        As for `Classifier`.
    """

    _task = "multiclass"
    _multiclass = True

    def _adopt(self, model: _core.Model) -> None:
        super()._adopt(model)
        self._classes: list[Any] = vars(self).get("_classes", [])[: len(model.classes(0))]
        self._update_classes([self.default_label])

    def _update_classes(self, labels: Iterable[Any] = ()) -> list[Any]:
        """The classes, with any new one kept as the object among `labels` that spelled it."""
        known = len(self._classes)
        if new := self._model.classes(known):
            for label in reversed(list(labels)):
                if (number := self._model.class_of(label)) in range(known, known + len(new)):
                    new[(number or 0) - known] = label
            self._classes[known : known + len(new)] = new
        return self._classes

    @property
    def classes(self) -> list[Any]:
        """The classes in the order in which they first appeared."""
        return list(self._update_classes())

    def learn_one(self, x: Mapping[Any, Any], y: object, w: float = 1.0) -> None:
        """Learns the row `x` with the class `y`, counting it `w` times."""
        self._model.learn_one(x, y, w)
        self._update_classes([y])

    def label(self, id: object, y: object, time: object = None, w: float = 1.0) -> LabelOutcome:
        """Gives the class of the row that was predicted under `id`, and says what became of it."""
        outcome = super().label(id, y, time, w)
        self._update_classes([y])
        return outcome

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Any, float]:
        """The probability of each class that has been learned."""
        return self._by_class(self._model.predict_one(x))

    def predict_one(self, x: Mapping[Any, Any]) -> Any:
        """The likeliest class, or None before any has been learned."""
        probabilities = self.predict_proba_one(x)
        return max(probabilities, key=probabilities.__getitem__, default=None)

    def predict(self, x: Mapping[Any, Any], id: object, time: object = None) -> dict[Any, float]:
        """The probability of each class. The row is held until `label` is given its `id`."""
        return self._by_class(self._model.predict(x, id, time))

    def _by_class(self, probabilities: list[float]) -> dict[Any, float]:
        return dict(zip(self._update_classes(), probabilities, strict=False))

    def _evaluation(self, answers: NDArray[np.float64], summary: str) -> MultiEvaluation:
        return multi_evaluation(answers, self._likeliest(answers), self.classes, summary)

    def _run(
        self, X: Any, y: Any, weights: Any, beside: tuple[Any, Any, Any], keeps_answers: bool = True
    ) -> tuple[_columns.Numbers, str]:
        # As a feature, a category is text. As a label, it must come back as it was.
        if _columns.holds_categories(y):
            y = np.asarray(y, dtype=object)
        try:
            return super()._run(X, y, weights, beside, keeps_answers)
        finally:
            if self._model.classes(len(self._classes)):
                self._update_classes(dict.fromkeys(_columns.vector("y", y).tolist()))

    def probabilities(self, X: Any, *, time: Any = None) -> NDArray[np.float64]:
        """For each row of `X`, the probability of each of `classes`. Nothing is learned or held."""
        return self._score_batch(X, time)

    def _likeliest(self, probabilities: NDArray[np.float64]) -> NDArray[np.object_]:
        choices: NDArray[np.object_] = np.fromiter([None, *self._update_classes()], object)
        # A row of zeros, from before any class was learned, picks the column that is put first.
        best: NDArray[np.intp] = np.pad(probabilities, [(0, 0), (1, 0)]).argmax(axis=1)
        return choices[best]

    def predict_proba_many(self, X: Any) -> Any:
        """`probabilities` as River gives them: a pandas frame with a column for each class."""
        import pandas as pd

        probabilities = self.probabilities(X)
        columns = self.classes[: probabilities.shape[1]]
        return pd.DataFrame(probabilities, getattr(X, "index", None), columns)

    def predict_many(self, X: Any) -> Any:
        """The likeliest class of each row, as a pandas series."""
        import pandas as pd

        likeliest = self._likeliest(self.probabilities(X))
        return pd.Series(likeliest, getattr(X, "index", None)).infer_objects()
