"""Generated streams."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftline import _arguments, _core

LABEL_TYPES = {"binary": np.bool_, "multiclass": np.int64, "regression": np.float64}


class ChangePoint(NamedTuple):
    """A drift: a change of a stream's concept."""

    position: int
    """The number of rows before it begins."""
    duration: int
    """The number of rows that it takes; 0 if it is abrupt."""


class Stream:
    """A synthetic stream that drifts at known rows: those of `driftline generate`.

    Iterating draws `(x, y)` lazily, from the start each time. `x` maps the number of each feature
    that is not zero to its value, and `y` is a bool, the number of a class or a float, by
    its `task`.

    >>> stream = Stream("sea", seed=7, rows=400)
    >>> len(stream), [change.position for change in stream.change_points()]
    (400, [100, 200, 300])

    Parameters
    ----------
    stream
        A name from `driftline.catalog()`, a spec such as "sea:flips=0.1", or the path of a
        definition that ends in ".toml".
    seed
        The same seed always gives the same rows.
    **params
        The stream's parameters, such as `rows` and `profile`.
    """

    def __init__(self, stream: str | os.PathLike[str], *, seed: int = 0, **params: Any) -> None:
        self._call = stream, {"seed": seed, **params}
        self._seed = _arguments.whole("seed", seed)
        name = os.fspath(stream)
        if name.lower().endswith(".toml"):
            self._definition = _core.Definition(_arguments.spec("file", params), name)
        else:
            self._definition = _core.Definition(_arguments.spec(name, params))

    @property
    def spec(self) -> str:
        """The generator with every parameter filled in."""
        return self._definition.spec()

    @property
    def task(self) -> str:
        """What its labels are: "binary", "multiclass" or "regression"."""
        return self._definition.task()

    def __len__(self) -> int:
        return self._definition.rows()

    def __iter__(self) -> Iterator[tuple[dict[int, float], Any]]:
        for lengths, indices, values, labels in self._draw():
            cells = zip(indices.tolist(), values.tolist(), strict=True)
            typed = labels.astype(LABEL_TYPES[self.task]).tolist()
            for length, label in zip(lengths.tolist(), typed, strict=True):
                yield dict(islice(cells, length)), label

    def to_numpy(self) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """The whole stream as a dense `X` and its labels `y`."""
        draw, start = self._draw(), 0
        X = np.zeros((len(self), draw.width()))
        y: NDArray[Any] = np.zeros(len(self), LABEL_TYPES[self.task])
        for lengths, indices, values, labels in draw:
            rows = np.arange(start, start + len(labels))
            X[rows.repeat(lengths), indices], y[rows] = values, labels
            start += len(labels)
        return X, y

    def to_scipy(self) -> tuple[Any, NDArray[Any]]:
        """The whole stream as a SciPy `csr_array` and its labels, for a stream that is wide."""
        from scipy.sparse import csr_array

        draw = self._draw()
        lengths, indices, values, y = map(np.concatenate, zip(*draw, strict=True))
        starts = np.concatenate([[0], lengths.cumsum()])
        X = csr_array((values, indices, starts), shape=(len(y), draw.width()))
        return X, y.astype(LABEL_TYPES[self.task])

    def change_points(self) -> list[ChangePoint]:
        """Where the stream drifts. Some do so at random, so this draws the whole stream."""
        draw = self._draw()
        deque(draw, maxlen=0)
        return [ChangePoint(*change) for change in draw.change_points()]

    def _draw(self) -> _core.Draw:
        return self._definition.draw(self._seed)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_definition": self.spec}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _definition=_core.Definition(state["_definition"]))

    def __repr__(self) -> str:
        return _arguments.call(self, os.fspath(self._call[0]), self._call[1])
