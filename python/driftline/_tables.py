"""Arrays and frames, matched to a model's columns, in the forms that the compiled module reads."""

import sys
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from driftline import _columns, _core
from driftline._columns import Column as Column
from driftline._columns import Numbers, Wholes, is_of

# A dense array; a CSR matrix's three parts; or the number of rows, and named columns.
Table: TypeAlias = Numbers | tuple[Wholes, Wholes, Numbers] | tuple[int, list[tuple[str, Column]]]

# The core leaves out a column of dates, so one value serves to tell it what the column is.
ANY_DATE = "2000-01-01"
MOST_LISTED = 12


def is_frame(X: object) -> bool:
    """Whether `X` is a frame of pandas or polars."""
    return is_of(X, "pandas", "DataFrame") or is_of(X, "polars", "DataFrame")


@dataclass
class Layout:
    """What a model expects of a table."""

    model: _core.Model
    drop: Collection[str]
    categorical: Collection[str]
    is_hashed: bool
    # That of the dense arrays so far. The model itself knows only features that were not zero.
    width: int | None

    def table(self, X: Any) -> Table:
        """`X`, if it fits the model. Its width is noted in `self.width`."""
        if is_of(X, "polars", "DataFrame"):
            return self._frame(len(X), [(column.name, column) for column in X.get_columns()])
        if is_of(X, "pandas", "DataFrame"):
            return self._frame(len(X), [(str(name), column) for name, column in X.items()])
        if isinstance(X, Mapping):
            columns = [(str(name), _sized(name, values)) for name, values in X.items()]
            return self._frame(max((len(values) for _, values in columns), default=0), columns)
        if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(X):
            return self._sparse(X)
        return self._dense(_columns.array(X))

    def _dense(self, X: Any) -> Table:
        self._check_numbered(X.shape)
        rows, width = X.shape
        if self.width not in (None, width):
            raise ValueError(f"X has {width} columns, and the model was trained on {self.width}")
        if self.width is None and not self.is_hashed:
            for name in map(self.model.feature_name, range(self.model.feature_count())):
                if name.isdecimal() and int(name) >= width and name not in self.drop:
                    raise ValueError(
                        f"X has {width} columns, and the model was trained with one at index {name}"
                    )
        self.width = width
        if X.dtype.kind in "biufc" and not (X.dtype.kind in "iu" and self.categorical):
            return _columns.numbers(X)
        return self._frame(rows, [(str(index), X[:, index]) for index in range(width)])

    def _sparse(self, X: Any) -> Table:
        self._check_numbered(X.shape)
        self.width = None
        X = X.tocsr()
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        return _columns.wholes(X.indptr), _columns.wholes(X.indices), _columns.numbers(X.data)

    def _check_numbered(self, shape: tuple[int, ...]) -> None:
        if len(shape) != 2:
            raise ValueError(f"X must have rows and columns, not the shape {shape}")
        wanted = self.model.feature_columns()
        if not wanted and not self.is_hashed and self.model.feature_count():
            wanted = [name for name in [self.model.feature_name(0)] if not name.isdecimal()]
        wanted += self._awaited()
        if missing := [name for name in wanted if not name.isdecimal() or int(name) >= shape[1]]:
            raise ValueError(
                f"the model needs the columns {_listed(missing)}, and those of X are numbered "
                f"from 0 to {shape[1] - 1}; pass a frame that has them"
            )

    def _frame(self, rows: int, columns: list[tuple[str, Any]]) -> Table:
        unknown = self._check_named([name for name, _ in columns])
        converted = []
        for name, values in columns:
            if len(values) != rows:
                raise ValueError(f"column `{name}` has {len(values)} rows, and another has {rows}")
            if name not in unknown:
                converted.append((name, self._column(name, values)))
        return rows, converted

    def _column(self, name: str, values: Any) -> Column:
        if name in self.drop:
            return _columns.constant(None, len(values))
        if _columns.holds_dates(values) and name not in self.categorical:
            return _columns.constant(ANY_DATE, len(values))
        try:
            return _columns.column(f"column `{name}`", values)
        except TypeError as error:
            raise TypeError(f"column `{name}`: {error}; convert it, or name it in `drop`") from None

    def _check_named(self, names: list[str]) -> set[str]:
        """Refuses a frame that lacks a column, and returns the columns to leave out."""
        counts, model = Counter(names), self.model
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise ValueError(f"X has more than one column named {_listed(repeated)}")
        if absent := [name for name in self._awaited() if name not in counts]:
            raise ValueError(f"X has no column {_listed(absent)}; it has {_listed(names)}")
        trained = model.feature_columns()
        if missing := [name for name in trained if name not in counts]:
            raise ValueError(
                f"the model was trained with columns that are missing here: {_listed(missing)}. "
                f"The columns here are {_listed(names)}"
            )
        if model.feature_count() and not self.is_hashed and not any(map(model.knows, names)):
            raise ValueError(
                f"the model knows none of the columns {_listed(names)}; "
                f"its features have names like `{model.feature_name(0)}`"
            )
        declared = {*self.drop, *self.categorical}
        unknown = [n for n in names if not (model.knows(n) or n.isdecimal() or n in declared)]
        if not trained or not unknown:
            return set()
        warnings.warn(
            f"left out, as the model was trained without: {_listed(unknown)}", stacklevel=5
        )
        return set(unknown)

    def _awaited(self) -> list[str]:
        """Columns that an option names and that have not been seen: a misspelling, unless here."""
        return [name for name in (*self.drop, *self.categorical) if not self.model.knows(name)]


def _sized(name: object, values: Any) -> Any:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise ValueError(f"column `{name}` is one value; for one row, use the methods named *_one")
    return values


def _listed(names: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    more = f" and {len(quoted) - MOST_LISTED} more" if len(quoted) > MOST_LISTED else ""
    return ", ".join(quoted[:MOST_LISTED]) + more
