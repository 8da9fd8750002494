"""The forms in which the compiled module reads data, and how one column is brought to them."""

import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# Numbers; positions among the distinct values, with -1 where one is missing; or microseconds since
# 1970, with their offsets in seconds if they have a time zone.
Column: TypeAlias = Numbers | tuple[Integers, Sequence[Any]] | tuple[Integers, Integers | None]
# A dense array; a CSR matrix's three parts; or the number of rows, and named columns.
Table: TypeAlias = (
    Numbers | tuple[Integers, Integers, Numbers] | tuple[int, list[tuple[str, Column]]]
)
# A path; or the number of rows, and each column with its name and whether it holds categories.
Input: TypeAlias = str | tuple[int, list[tuple[str, bool, Column]]]

# Past this a float rounds a whole number, and two codes would become one category.
EXACT_INTEGERS = 2**53
FLAGS = [False, True]


def is_of(value: object, library: str, class_name: str) -> bool:
    """`isinstance`, with no import of a library that the caller does not use."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))


def numbers(values: Any) -> Numbers:
    """Contiguous floats, copied only if they have to be."""
    if np.iscomplexobj(values):
        raise ValueError("complex numbers cannot be learned from")
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.require(values, np.float64, ["C", "A", "E"])


def integers(values: Any) -> Integers:
    """Contiguous whole numbers, copied only if they have to be."""
    return np.require(values, np.int64, ["C", "A", "E"])


def array(values: Any) -> NDArray[Any]:
    """An array in which a list's numbers stay numbers, even beside text."""
    found: NDArray[Any] = np.asanyarray(values)
    if found.dtype.kind == "U" and not isinstance(values, np.ndarray):
        return np.asarray(values, dtype=object)
    return found


def vector(name: str, values: Any) -> NDArray[Any]:
    """An array of one dimension, from that or from a single column."""
    found = array(values)
    if found.ndim == 0 or found.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one value for each row, not the shape {found.shape}")
    return np.ravel(found)


def column(name: str, values: Any) -> Column:
    """Any sequence of values."""
    if is_of(values, "pandas", "Series"):
        return _of_pandas(values)
    if is_of(values, "polars", "Series"):
        return _of_polars(values)
    return _of_numpy(vector(name, values))


def missing(rows: int) -> Column:
    """No value in any row."""
    return np.zeros(rows, np.int64), [None]


def times(name: str, values: Any) -> Column:
    """Any sequence of dates, times, their texts or Unix times."""
    if not holds_dates(values):
        return column(name, values)
    if is_of(values.dtype, "pandas", "ArrowDtype"):
        values = _without_arrow(values)
    if is_of(values, "polars", "Series") and getattr(values.dtype, "time_zone", None):
        local = values.dt.replace_time_zone(None)
    elif getattr(values.dtype, "tz", None):
        values = sys.modules["pandas"].DatetimeIndex(values)
        values, local = values.tz_convert(None), values.tz_localize(None)
    else:
        return _micros(name, values), None
    micros = _micros(name, values)
    return micros, (_micros(name, local) - micros) // 1_000_000


def _without_arrow(dates: Any) -> Any:
    """Dates that pandas keeps in Arrow, as it would keep them in NumPy."""
    arrow = sys.modules["pyarrow"]
    return arrow.array(dates).to_pandas(date_as_object=False)


def _micros(name: str, values: Any) -> Integers:
    return integers(vector(name, values).astype("datetime64[us]").view(np.int64))


def holds_dates(values: Any) -> bool:
    """Whether a column's type is a date or a point in time."""
    if is_of(values, "polars", "Series"):
        return values.dtype.base_type().__name__ in ("Date", "Datetime")
    return getattr(getattr(values, "dtype", None), "kind", None) == "M"


def holds_categories(values: Any) -> bool:
    """Whether a column's type is categorical."""
    if is_of(values, "polars", "Series"):
        return values.dtype.base_type().__name__ in ("Categorical", "Enum")
    return getattr(getattr(values, "dtype", None), "name", None) == "category"


def _is_exact(floats: Numbers) -> bool:
    return not (np.abs(floats) >= EXACT_INTEGERS).any()


def _of_numpy(values: NDArray[Any]) -> Column:
    kind = values.dtype.kind
    if kind in "iufc":
        floats = numbers(values)
        if kind == "f" or _is_exact(floats):
            return floats
    if isinstance(values, np.ma.MaskedArray):
        return _of_objects(values.tolist())
    if kind == "b":
        return integers(values), FLAGS
    return _of_objects(list(values) if kind in "mM" else values.tolist())


def _of_objects(values: list[Any]) -> Column:
    codes: dict[object, int] = {}
    return integers([codes.setdefault(value, len(codes)) for value in values]), list(codes)


def _of_pandas(series: Any) -> Column:
    if series.dtype.name == "category":
        return integers(series.cat.codes), [str(level) for level in series.cat.categories]
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufc":
        return _of_numpy(series.to_numpy())
    if series.dtype.kind in "iuf":
        floats = numbers(series.to_numpy(np.float64, na_value=np.nan))
        if series.dtype.kind == "f" or _is_exact(floats):
            return floats
    codes, levels = series.factorize()
    return integers(codes), levels.tolist()


def _of_polars(series: Any) -> Column:
    polars = sys.modules["polars"]
    if series.dtype.is_numeric():
        floats = numbers(series.cast(polars.Float64).to_numpy())
        if series.dtype.is_float() or _is_exact(floats):
            return floats
    if series.dtype == polars.Boolean:
        return integers(series.cast(polars.Int64).fill_null(-1).to_numpy()), FLAGS
    if series.dtype in (polars.String, polars.Categorical, polars.Enum):
        text = series.cast(polars.String)
        levels = text.drop_nulls().unique()
        codes = text.cast(polars.Enum(levels)).to_physical().cast(polars.Int64).fill_null(-1)
        return integers(codes.to_numpy()), levels.to_list()
    return _of_objects(series.to_list())
