//! A stretch of one Parquet column, decoded into cells.

use std::io::Cursor;
use std::ops::Range;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, FixedSizeBinaryArray, PrimitiveArray,
};
use polars_arrow::datatypes::{ArrowDataType, Field, TimeUnit};
use polars_arrow::types::NativeType;
use polars_buffer::Buffer;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays,
};
use polars_utils::float16::pf16;
use stream_core::Time;

use crate::cell::{Cell, HeldCell};
use crate::schema::Kind;

/// How a column is decoded.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) field: Field,
    /// The kind that its type settles. Other columns are judged by their values, as in CSV.
    pub(super) kind: Option<Kind>,
    pub(super) ticks: Option<Ticks>,
}

impl Plan {
    /// The plan for a column, unless its type has no single value to a row.
    pub(super) fn new(field: &Field, is_categorical: bool) -> Option<Self> {
        use ArrowDataType as Type;
        let (stored, kind) = match field.dtype() {
            Type::Dictionary(_, values, _) => (&**values, Some(Kind::Categorical)),
            Type::Extension(extension) => (&extension.inner, None),
            other => (other, is_categorical.then_some(Kind::Categorical)),
        };
        let (dtype, kind) = match stored {
            Type::Utf8View | Type::Utf8 | Type::LargeUtf8 => (Type::BinaryView, kind),
            Type::BinaryView | Type::Binary | Type::LargeBinary => (Type::BinaryView, kind),
            Type::Int8 | Type::Int16 | Type::Int32 | Type::UInt8 | Type::UInt16 => {
                (Type::Int32, kind)
            }
            Type::Int64 | Type::Duration(_) => (Type::Int64, kind),
            Type::UInt32 | Type::UInt64 | Type::Float16 | Type::Float32 | Type::Float64 => {
                (stored.clone(), kind)
            }
            Type::Decimal(..) | Type::Boolean | Type::Null | Type::FixedSizeBinary(_) => {
                (stored.clone(), kind)
            }
            Type::Date32 | Type::Date64 | Type::Timestamp(..) => (stored.clone(), kind),
            Type::Time32(_) | Type::Time64(_) => (stored.clone(), Some(Kind::Date)),
            _ => return None,
        };
        let field = Field::new(field.name.clone(), dtype, field.is_nullable);
        Some(Self { field, kind, ticks: Ticks::of(stored) })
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
    fn of(dtype: &ArrowDataType) -> Option<Self> {
        let nanoseconds = |unit: &TimeUnit| match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        };
        let zone =
            |name: &str| DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC);
        Some(match dtype {
            ArrowDataType::Date32 => Self::Time(86_400_000_000_000, None),
            ArrowDataType::Date64 => Self::Time(1_000_000, None),
            ArrowDataType::Timestamp(unit, name) => {
                Self::Time(nanoseconds(unit), name.as_deref().map(zone))
            }
            ArrowDataType::Duration(unit) => Self::Duration(nanoseconds(unit)),
            _ => return None,
        })
    }

    fn cell(&self, ticks: i128) -> Cell<'static> {
        let (nanoseconds, zone) = match self {
            Self::Duration(nanoseconds) => return Cell::Number((ticks * nanoseconds) as f64 / 1e9),
            Self::Time(nanoseconds, zone) => (ticks * nanoseconds, zone),
        };
        let time = i64::try_from(nanoseconds.div_euclid(1000)).ok().and_then(|micros| {
            let time = Time::from_unix_micros(micros)?;
            let Some(zone) = zone else { return Some(time) };
            time.with_offset(zone.to_offset(Timestamp::from_microsecond(micros).ok()?).seconds())
        });
        time.map_or(Cell::Text(b"a date beyond the year 9999"), Cell::Time)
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

#[derive(Clone, Default)]
pub(super) struct Values {
    cells: Vec<HeldCell>,
    text: Vec<u8>,
}

impl Values {
    pub(super) fn clear(&mut self) {
        self.cells.clear();
        self.text.clear();
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Cell<'_> {
        self.cells[row].get(&self.text)
    }

    /// Appends `rows` of the column chunk whose bytes are `chunk`.
    pub(super) fn decode(
        &mut self,
        chunk: Buffer<u8>,
        metadata: &ColumnChunkMetadata,
        plan: &Plan,
        rows: Range<usize>,
    ) -> Result<(), String> {
        let expected = self.cells.len() + rows.len();
        let pages = PageReader::new(Cursor::new(chunk), metadata, Vec::new(), usize::MAX);
        let (arrays, _) = column_iter_to_arrays(
            vec![BasicDecompressor::new(pages, Vec::new())],
            vec![&metadata.descriptor().descriptor.primitive_type],
            plan.field.clone(),
            Some(Filter::Range(rows)),
        )
        .map_err(|cause| cause.to_string())?;
        arrays.iter().for_each(|array| self.append(&**array, plan));
        if self.cells.len() == expected { Ok(()) } else { Err("a column is too short".to_owned()) }
    }

    fn append(&mut self, array: &dyn Array, plan: &Plan) {
        if let Some(texts) = array.as_any().downcast_ref::<BinaryViewArray>() {
            texts.iter().for_each(|text| self.push_bytes(text, plan));
        } else if let Some(codes) = array.as_any().downcast_ref::<FixedSizeBinaryArray>() {
            codes.iter().for_each(|code| self.push_bytes(code, plan));
        } else if let Some(ticks) = &plan.ticks {
            self.each(array, |values, count: i32| values.push(ticks.cell(count.into())));
            self.each(array, |values, count: i64| values.push(ticks.cell(count.into())));
        } else if let Some(flags) = array.as_any().downcast_ref::<BooleanArray>() {
            flags.iter().for_each(|flag| self.push(flag.map_or(Cell::Missing, Cell::Flag)));
        } else if let &ArrowDataType::Decimal(_, scale) = array.dtype() {
            self.each(array, |values, units: i128| {
                let value = fast_float2::parse(format!("{units}e-{scale}"));
                values.push(value.map_or(Cell::Missing, Cell::Number));
            });
        } else if array.dtype() == &ArrowDataType::Null {
            (0..array.len()).for_each(|_| self.push(Cell::Missing));
        } else {
            self.each(array, |values, value: f64| values.push(Cell::Number(value)));
            self.each(array, |values, value: f32| values.push(Cell::Number(value.into())));
            self.each(array, |values, value: pf16| values.push(Cell::Number(value.into())));
            self.each(array, Self::push_whole::<i32>);
            self.each(array, Self::push_whole::<u32>);
            self.each(array, Self::push_whole::<i64>);
            self.each(array, Self::push_whole::<u64>);
        }
    }

    /// Appends `array` with `push`, if it holds values of type `T`.
    fn each<T: NativeType>(&mut self, array: &dyn Array, push: impl Fn(&mut Self, T)) {
        let Some(array) = array.as_any().downcast_ref::<PrimitiveArray<T>>() else {
            return;
        };
        let start = self.cells.len();
        array.values().iter().for_each(|&value| push(self, value));
        if let Some(validity) = array.validity() {
            let (bits, offset, _) = validity.as_slice();
            for (bit, cell) in (offset..).zip(&mut self.cells[start..]) {
                if bits[bit / 8] >> (bit % 8) & 1 == 0 {
                    *cell = HeldCell::Missing;
                }
            }
        }
    }

    fn push_bytes(&mut self, bytes: Option<&[u8]>, plan: &Plan) {
        let is_uuid = plan.field.dtype() == &ArrowDataType::FixedSizeBinary(16);
        match bytes {
            None => self.push(Cell::Missing),
            Some(bytes) if is_uuid || str::from_utf8(bytes).is_err() => {
                self.push(Cell::Text(&hexadecimal(bytes)))
            }
            Some(text) if plan.kind == Some(Kind::Categorical) => {
                self.push(Cell::Text(text.trim_ascii()))
            }
            Some(text) => self.push(Cell::written(text.trim_ascii())),
        }
    }

    fn push_whole<T: Into<i128>>(&mut self, value: T) {
        Cell::with_whole(value.into(), |cell| self.push(cell));
    }

    #[inline]
    fn push(&mut self, cell: Cell<'_>) {
        self.cells.push(HeldCell::new(cell, &mut self.text));
    }
}
