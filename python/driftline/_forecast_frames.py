"""Forecasts as a frame whose keys and times have the types that the user's had."""

from typing import Any

import numpy as np

from driftline import _columns


def typed_frame(columns: dict[str, Any], given: list[str], has_dates: bool, like: Any) -> Any:
    """The `given` columns are text, with the time last. They get their types in the frame `like`.

    Without one, the frame is of pandas, and they get the types that their text shows.
    """
    typed = _polars_frame if _columns.is_of(like, "polars", "DataFrame") else _pandas_frame
    return typed(columns, given, has_dates, like)


def _pandas_frame(columns: dict[str, Any], given: list[str], has_dates: bool, like: Any) -> Any:
    import pandas as pd

    frame, types = pd.DataFrame(columns), {} if like is None else like.dtypes
    for name in given:
        values, wanted = frame[name], types.get(name)
        if isinstance(wanted, pd.CategoricalDtype):
            wanted = wanted.categories.dtype
        if name == given[-1] and has_dates:
            values = pd.to_datetime(values, format="ISO8601")
            if isinstance(wanted, pd.PeriodDtype):
                values = values.dt.to_period(wanted.freq)
            elif isinstance(wanted, pd.DatetimeTZDtype):
                # The times are those of the zone's own clock, which may skip an hour or repeat one.
                earlier = np.ones(len(values), bool)
                local = values.dt.tz_localize(None)
                values = local.dt.tz_localize(wanted.tz, earlier, "shift_forward").astype(wanted)
        elif pd.api.types.is_bool_dtype(wanted):
            values = values == "true"
        elif pd.api.types.is_numeric_dtype(wanted):
            values = pd.to_numeric(values).astype(wanted)
        elif wanted is None and all(_is_whole(text) for text in values.unique()):
            values = values.astype("int64")
        frame[name] = values
    return frame


def _is_whole(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19 and str(int(text)) == text


def _polars_frame(columns: dict[str, Any], given: list[str], has_dates: bool, like: Any) -> Any:
    import polars as pl

    frame = pl.DataFrame({k: v.tolist() if k in given else v for k, v in columns.items()})
    for name in given:
        values, wanted = pl.col(name), like.schema.get(name, pl.String)
        if name == given[-1] and has_dates:
            values = values.str.slice(0, 19).str.to_datetime()
            if zone := getattr(wanted, "time_zone", None):
                values = values.dt.replace_time_zone(
                    zone, ambiguous="earliest", non_existent="null"
                )
            values = values.cast(wanted) if wanted.is_temporal() else values
        elif wanted == pl.Boolean:
            values = values == "true"
        else:
            values = values.cast(wanted, strict=False)
        frame = frame.with_columns(values)
    return frame
