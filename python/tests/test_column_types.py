"""A column means the same however its library stores it."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from driftline import Classifier

IDS = [1790000000000000001 + row % 2 for row in range(40)]
LABELS = [row % 2 for row in range(40)]


def served(X, time=None, **arguments):
    model = Classifier("ftrl-proximal", **arguments)
    return model.test_then_train(X, LABELS, time=time).probabilities.tolist()


def in_arrow(column):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(column)))


@pytest.mark.parametrize("zone", [None, "America/New_York", "+09:00"])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_times_in_arrow_keep_their_zone_and_their_nulls(zone, unit):
    at = pd.Series(pd.date_range("2024-03-08 09:00", periods=40, freq="12h", tz=zone, unit=unit))
    frame = pd.DataFrame({"at": at, "due": (at + pd.Timedelta(hours=30)).where(at.index % 3 > 0)})
    backed = pd.DataFrame({name: in_arrow(column) for name, column in frame.items()})
    assert served(backed, time=backed["at"]) == served(frame, time=at)
    assert served(backed[["at"]]) == served(frame[["at"]])


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64()], ids=str)
def test_days_in_arrow_may_be_null_or_not_yet(kind):
    days = [datetime.date(2024, 3, 20), None, datetime.date(9999, 12, 31), None] * 10
    at = pd.date_range("2024-03-01", periods=40)
    found = served(pd.DataFrame({"due": in_arrow(pa.array(days, kind))}), time=at, calendar="due")
    empty = np.array(["2024-03-20", "NaT", "NaT", "NaT"] * 10, "datetime64[D]")
    assert found == served({"due": empty}, time=at, calendar="due")


@pytest.mark.parametrize("scale", [0, 9])
def test_whole_decimals_are_as_distinct_as_integers(scale):
    codes = pa.array(map(Decimal, IDS), pa.decimal128(38, scale))
    expected = served({"code": IDS}, categorical="code")
    assert expected[-2] < 0.5 < expected[-1]
    for X in (
        {"code": codes.to_pylist()},
        pd.DataFrame({"code": in_arrow(codes)}),
        pl.DataFrame({"code": pl.Series(codes)}),
    ):
        assert served(X, categorical="code") == expected


def test_a_label_finds_its_row_by_a_decimal_id():
    model = Classifier()
    for id in IDS[:2]:
        model.predict({"x": 1}, Decimal(id))
    outcomes = [model.label(id, True) for id in (IDS[0], Decimal(f"{IDS[1]}.00"), Decimal(IDS[0]))]
    assert outcomes == ["learned", "learned", "duplicate"]
