"""Arrays and frames, in the forms that the compiled module reads."""

import os
import sys
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from traceback import walk_stack
from typing import Any

from driftline import _columns, _core
from driftline._columns import Column, Input, Table, is_of


def is_frame(X: object) -> bool:
    """Whether `X` is a frame of pandas or polars."""
    return is_of(X, "pandas", "DataFrame") or is_of(X, "polars", "DataFrame")


@dataclass
class Layout:
    """What a model expects of a table."""

    model: _core.Model
    drop: Collection[str]
    categorical: Collection[str]
    # Whether times are given beside the table.
    has_times: bool
    # That of the dense arrays so far. The model itself knows only features that were not zero.
    width: int | None
    # The columns of the last frame whose type says that they are categories.
    declared_categories: list[str] = field(default_factory=list)

    def table(self, X: Any) -> Table:
        """`X`, if it fits the model. Its width is noted in `self.width`."""
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
            return self._sparse(X)
        if is_frame(X) or isinstance(X, Mapping):
            return self._frame(*_named_columns(X))
        return self._dense(_columns.array(X))

    def input(self, argument: str, table: Any) -> Input:
        """A path or a frame, to be read as a file is."""
        return as_input(argument, table, self._column)

    def _dense(self, X: Any) -> Table:
        rows, width = _shape(X)
        if self.width not in (None, width):
            raise ValueError(f"X has {width} columns, and the model was trained on {self.width}")
        self.model.bind_numbered(width, self.width is not None)
        self.width = width
        if X.dtype.kind in "biufc" and not (X.dtype.kind in "iu" and self.categorical):
            return _columns.numbers(X)
        return self._frame(rows, [(str(index), X[:, index]) for index in range(width)])

    def _sparse(self, X: Any) -> Table:
        self.model.bind_numbered(_shape(X)[1], True)
        self.width = None
        X = X.tocsr()
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        return _columns.integers(X.indptr), _columns.integers(X.indices), _columns.numbers(X.data)

    def _frame(self, rows: int, columns: list[tuple[str, Any]]) -> Table:
        wanted, warning = self.model.bind_named([name for name, _ in columns], self.has_times)
        if warning:
            warnings.warn(warning, stacklevel=_callers_level())
        converted = []
        for (name, values), is_wanted in zip(columns, wanted, strict=True):
            if is_wanted:
                converted.append((name, self._column(name, values)))
        return rows, converted

    def _column(self, name: str, values: Any) -> Column:
        if name in self.drop:
            return _columns.missing(len(values))
        if _columns.holds_categories(values):
            self.declared_categories.append(name)
        # As a category, a date is the text that its library writes for it.
        return as_column(name, values, keeps_dates=name not in self.categorical)


def as_column(name: str, values: Any, keeps_dates: bool = True) -> Column:
    """The values of a frame's column."""
    try:
        if keeps_dates and _columns.holds_dates(values):
            return _columns.times(f"column `{name}`", values)
        return _columns.column(f"column `{name}`", values)
    except TypeError as error:
        raise TypeError(
            f"column `{name}`: {error}; convert it, or have a new model `drop` it"
        ) from None


def as_input(argument: str, table: Any, column: Callable[[str, Any], Column]) -> Input:
    """A path, or a frame whose columns are converted by `column`."""
    if isinstance(table, str | os.PathLike):
        return os.fsdecode(table)
    if not (is_frame(table) or isinstance(table, Mapping)):
        kind = type(table).__name__
        raise TypeError(f"`{argument}` must be a frame, a dict of columns or a path, not {kind}")
    rows, columns = _named_columns(table)
    return rows, [
        (name, _columns.holds_categories(values), column(name, values)) for name, values in columns
    ]


def _named_columns(X: Any) -> tuple[int, list[tuple[str, Any]]]:
    if is_of(X, "polars", "DataFrame"):
        return len(X), [(column.name, column) for column in X.get_columns()]
    columns = [(str(name), _sized(name, values)) for name, values in X.items()]
    rows = len(X) if is_frame(X) else max((len(values) for _, values in columns), default=0)
    for name, values in columns:
        if len(values) != rows:
            raise ValueError(f"column `{name}` has {len(values)} rows, and another has {rows}")
    return rows, columns


def _callers_level() -> int:
    """The `stacklevel` at which a warning names the first line outside this package."""
    inside = (
        f.f_globals.get("__package__") == __package__ for f, _ in walk_stack(sys._getframe(1))
    )
    return 1 + sum(takewhile(bool, inside))


def _shape(X: Any) -> tuple[int, int]:
    if len(X.shape) != 2:
        raise ValueError(f"X must have rows and columns, not the shape {X.shape}")
    return X.shape[0], X.shape[1]


def _sized(name: object, values: Any) -> Any:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise ValueError(f"column `{name}` is one value; for one row, use the methods named *_one")
    return values
