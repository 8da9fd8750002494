"""Keyword arguments as the core's specs and options."""

import datetime
import operator
from collections.abc import Iterable, Mapping

from driftline import _core


def spec(name: str, params: Mapping[str, object]) -> str:
    """The text of the spec `name` with `params` in place of its own settings."""
    if not isinstance(name, str):
        raise TypeError(f"a name must be text, such as 'NAME:key=value', not {name!r}")
    # `lambda` and `from` are reserved words, so they may be written `lambda_` and `from_`.
    return _core.spec(name, [(key.removesuffix("_"), _text(v)) for key, v in params.items()])


def _text(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "/".join(map(str, value))
    return str(getattr(value, "spec", value))


def whole(name: str, value: int, most: int = 2**64 - 1, least: int = 0) -> int:
    """`value`, if it is a whole number in range."""
    if not hasattr(value, "__index__") or not least <= operator.index(value) <= most:
        raise ValueError(f"`{name}` must be a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def length(name: str, value: int | str | datetime.timedelta) -> int | str:
    """A number of rows, or the text of a time."""
    if getattr(getattr(value, "dtype", None), "kind", None) == "m":
        value = value.astype("timedelta64[us]").item()  # type: ignore[union-attr]
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():f}s"
    return value if isinstance(value, str) else whole(name, value)


def names(columns: Iterable[str | int] | str | int) -> list[str]:
    """The names of some columns, or of one."""
    return [str(columns)] if isinstance(columns, str | int) else list(map(str, columns))


def call(instance: object, name: str, keywords: Mapping[str, object]) -> str:
    """The call that would make `instance` afresh."""
    arguments = [repr(name), *(f"{key}={value!r}" for key, value in keywords.items())]
    return f"{type(instance).__name__}({', '.join(arguments)})"


def levels(quantiles: Iterable[float] | float) -> list[float]:
    """The levels of quantiles, ascending, as the core gives its answers."""
    if isinstance(quantiles, str):
        raise TypeError("`quantiles` must be numbers, such as [0.1, 0.5, 0.9]")
    return sorted(set(map(float, quantiles if isinstance(quantiles, Iterable) else [quantiles])))
