"""Values that the compiled module does not read by itself."""

import datetime
import decimal
import enum
import numbers
import sys
import uuid

import numpy as np


def plain(value: object) -> float | str | None:
    """`value` as a built-in number, a bool, text, or None if it is missing."""
    pandas = sys.modules.get("pandas")
    if value is np.ma.masked or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return None
    if pandas and isinstance(value, pandas.Period):
        return str(value.start_time.isoformat())
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, np.datetime64):
        return None if np.isnat(value) else str(value)
    if isinstance(value, np.timedelta64):
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, decimal.Decimal) and _is_whole(value):
        return int(value)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, enum.Enum):
        return value.name
    raise TypeError(
        f"a value must be a number, text, a bool, a date or None, not {type(value).__name__}"
    )


def _is_whole(value: decimal.Decimal) -> bool:
    """Databases give identifiers as decimals, of up to 38 digits, which a float would round."""
    return value.is_finite() and value.adjusted() < 39 and value == value.to_integral_value()
