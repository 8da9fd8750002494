//! A stretch of one Parquet column, decoded into cells.

use arrow_array::cast::AsArray;
use arrow_array::types::{self as arrow, ArrowPrimitiveType};
use arrow_array::{Array, Float64Array, StringViewArray};
use arrow_schema::{DataType, Field, TimeUnit};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use stream_core::Time;

use super::{decimal, interval};
use crate::cell::{Cell, HeldCell};
use crate::kind::Kind;
use crate::partition::Constant;
use crate::placeholder_date::{NOT_YET, placeholder_date};
use crate::recent::Packed;

/// How a column is decoded.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) place: Place,
    /// The kind that its type settles. Other columns are judged by their values, as in CSV.
    pub(super) kind: Option<Kind>,
    pub(super) ticks: Option<Ticks>,
    is_interval: bool,
    /// Whether its model has [`FORMER_NOT_YET`] as a category.
    pub(super) has_former_not_yet: bool,
}

/// What earlier releases made of 9999-12-31.
pub(super) const FORMER_NOT_YET: &[u8] = b"a date beyond the year 9999";

#[derive(Clone)]
pub(super) enum Place {
    File(usize),
    FolderName(Constant),
}

impl Plan {
    pub(super) fn constant(value: Constant) -> Self {
        Self {
            place: Place::FolderName(value),
            kind: None,
            ticks: None,
            is_interval: false,
            has_former_not_yet: false,
        }
    }

    /// The plan for a column, unless its type has no single value to a row.
    pub(super) fn new(position: usize, field: &Field, is_categorical: bool) -> Option<Self> {
        let (stored, kind) = match field.data_type() {
            DataType::Dictionary(_, values) => (&**values, Some(Kind::Categorical)),
            other => (other, is_categorical.then_some(Kind::Categorical)),
        };
        let kind = match stored {
            DataType::Time32(_) | DataType::Time64(_) => Some(Kind::TimeOfDay),
            _ if stored.is_nested() => return None,
            _ => kind,
        };
        let is_interval = matches!(stored, DataType::Interval(_));
        Some(Self {
            place: Place::File(position),
            kind,
            ticks: Ticks::of(stored),
            is_interval,
            has_former_not_yet: false,
        })
    }
}

/// What the whole numbers of a column stand for, with the nanoseconds in each.
#[derive(Clone)]
pub(super) enum Ticks {
    Duration(i128),
    /// With a time zone, they count from 1970 in UTC.
    Time(i128, Option<TimeZone>),
}

impl Ticks {
    fn of(dtype: &DataType) -> Option<Self> {
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        };
        let zone =
            |name: &str| DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC);
        Some(match dtype {
            DataType::Date32 => Self::Time(86_400_000_000_000, None),
            DataType::Date64 => Self::Time(1_000_000, None),
            DataType::Timestamp(unit, name) => {
                Self::Time(nanoseconds(unit), name.as_deref().map(zone))
            }
            DataType::Duration(unit) => Self::Duration(nanoseconds(unit)),
            _ => return None,
        })
    }

    fn cell(&self, ticks: i128) -> Cell<'static> {
        let (nanoseconds, zone) = match self {
            Self::Duration(nanoseconds) => return Cell::Number((ticks * nanoseconds) as f64 / 1e9),
            Self::Time(nanoseconds, zone) => (ticks * nanoseconds, zone),
        };
        let micros = nanoseconds.div_euclid(1000).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        if let Some(date) = placeholder_date(micros) {
            return Cell::written(date.as_bytes());
        }
        let time = Time::from_unix_micros(micros).and_then(|time| {
            let Some(zone) = zone else { return Some(time) };
            time.with_offset(zone.to_offset(Timestamp::from_microsecond(micros).ok()?).seconds())
        });
        time.map_or(Cell::Missing, Cell::Time)
    }
}

/// Bytes that are not text, in hexadecimal. Sixteen are grouped as a UUID is.
fn hexadecimal(bytes: &[u8]) -> Vec<u8> {
    let digits = |(at, byte): (usize, &u8)| {
        let dash = if bytes.len() == 16 && matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
        format!("{dash}{byte:02x}").into_bytes()
    };
    bytes.iter().enumerate().flat_map(digits).collect()
}

/// The commonest types stay as they were decoded.
pub(super) enum Values {
    Numbers(Float64Array),
    /// With whether the texts are declared to be categories.
    Texts(StringViewArray, bool),
    Cells(Vec<HeldCell>, Vec<u8>),
    Constant(Constant),
}

impl Default for Values {
    fn default() -> Self {
        Self::Cells(Vec::new(), Vec::new())
    }
}

impl Values {
    pub(super) fn new(array: &dyn Array, plan: &Plan) -> Self {
        let is_categorical = plan.kind == Some(Kind::Categorical);
        match array.data_type() {
            DataType::Utf8View => Self::Texts(array.as_string_view().clone(), is_categorical),
            DataType::Float64 => Self::Numbers(array.as_primitive().clone()),
            DataType::Float32 => Self::reals::<arrow::Float32Type>(array),
            DataType::Float16 => Self::reals::<arrow::Float16Type>(array),
            DataType::Int8 => Self::reals::<arrow::Int8Type>(array),
            DataType::Int16 => Self::reals::<arrow::Int16Type>(array),
            DataType::Int32 => Self::reals::<arrow::Int32Type>(array),
            DataType::UInt8 => Self::reals::<arrow::UInt8Type>(array),
            DataType::UInt16 => Self::reals::<arrow::UInt16Type>(array),
            DataType::UInt32 => Self::reals::<arrow::UInt32Type>(array),
            DataType::UInt64 => Self::wholes(array, array.to_data().buffer::<u64>(0), plan),
            DataType::Date32 | DataType::Time32(_) => {
                Self::wholes(array, array.to_data().buffer::<i32>(0), plan)
            }
            DataType::Null => Self::Numbers(Float64Array::new_null(array.len())),
            DataType::Boolean => {
                Self::cells(array, |row, keep| keep(Cell::Flag(array.as_boolean().value(row))))
            }
            DataType::Decimal128(_, scale) => Self::cells(array, |row, keep| {
                let units = array.as_primitive::<arrow::Decimal128Type>().value(row);
                decimal::with_cell(units, *scale, keep)
            }),
            DataType::Decimal256(_, scale) => Self::cells(array, |row, keep| {
                let units = array.as_primitive::<arrow::Decimal256Type>().value(row);
                decimal::with_cell(units, *scale, keep)
            }),
            DataType::FixedSizeBinary(_) if plan.is_interval => Self::Numbers(
                Float64Array::from_unary(array.as_fixed_size_binary(), interval::seconds),
            ),
            DataType::BinaryView | DataType::FixedSizeBinary(_) => {
                Self::cells(array, |row, keep| {
                    let codes = array.as_fixed_size_binary_opt();
                    let bytes =
                        codes.map_or_else(|| array.as_binary_view().value(row), |c| c.value(row));
                    let is_uuid = codes.is_some() && bytes.len() == 16;
                    if is_uuid || str::from_utf8(bytes).is_err() {
                        keep(Cell::Text(&hexadecimal(bytes)))
                    } else {
                        keep(text_cell(bytes, is_categorical))
                    }
                })
            }
            _ => Self::wholes(array, array.to_data().buffer::<i64>(0), plan),
        }
    }

    fn reals<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Self {
        Self::Numbers(array.as_primitive::<T>().unary(Into::into))
    }

    fn wholes<T: Copy + Into<i128>>(array: &dyn Array, wholes: &[T], plan: &Plan) -> Self {
        let wholes = &wholes[..array.len()];
        let is_exact = |&whole: &T| whole.into().unsigned_abs() <= 1 << 53;
        if plan.ticks.is_none() && wholes.iter().all(is_exact) {
            let numbers = wholes.iter().map(|&whole| whole.into() as i64 as f64);
            return Self::Numbers(Float64Array::new(numbers.collect(), array.nulls().cloned()));
        }
        Self::cells(array, |row, keep| match &plan.ticks {
            Some(ticks) => keep(match ticks.cell(wholes[row].into()) {
                cell if plan.has_former_not_yet && cell == Cell::written(NOT_YET.as_bytes()) => {
                    Cell::Text(FORMER_NOT_YET)
                }
                cell => cell,
            }),
            None => Cell::with_whole(wholes[row].into(), keep),
        })
    }

    /// `lend` hands on the cell of a row that is not null.
    fn cells(array: &dyn Array, lend: impl Fn(usize, &mut dyn FnMut(Cell<'_>))) -> Self {
        let (mut cells, mut text) = (vec![HeldCell::Missing; array.len()], Vec::new());
        let nulls = array.nulls();
        for (row, held) in cells.iter_mut().enumerate() {
            if nulls.is_none_or(|nulls| nulls.is_valid(row)) {
                lend(row, &mut |cell| *held = HeldCell::new(cell, &mut text));
            }
        }
        Self::Cells(cells, text)
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) if numbers.is_valid(row) => Cell::Number(numbers.value(row)),
            Self::Texts(texts, is_categorical) if texts.is_valid(row) => {
                text_cell(texts.value(row).as_bytes(), *is_categorical)
            }
            Self::Cells(cells, text) => cells[row].get(text),
            Self::Constant(value) => value.cell(),
            _ => Cell::Missing,
        }
    }

    #[inline(always)]
    pub(super) fn finite(&self, row: usize) -> Option<f64> {
        let Self::Numbers(numbers) = self else { return None };
        Some(numbers.values()[row]).filter(|value| value.is_finite() && numbers.is_valid(row))
    }

    #[inline(always)]
    pub(super) fn packed(&self, row: usize) -> Packed {
        match self {
            Self::Numbers(numbers) if numbers.is_valid(row) => {
                Packed::number(numbers.values()[row])
            }
            // The view of a short text is its length and its bytes.
            Self::Texts(texts, _) if texts.is_valid(row) && texts.views()[row] as u32 <= 12 => {
                Packed(texts.views()[row])
            }
            Self::Cells(cells, _) if let HeldCell::Flag(flag) = cells[row] => {
                Packed::number(flag.into())
            }
            _ => Packed::NONE,
        }
    }
}

fn text_cell(text: &[u8], is_categorical: bool) -> Cell<'_> {
    if is_categorical { Cell::Text(text.trim_ascii()) } else { Cell::written(text.trim_ascii()) }
}
