//! A stretch of one Parquet column, decoded into cells.

use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::{Array, BinaryViewArray, BooleanArray, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType, Field, TimeUnit};
use polars_arrow::types::NativeType;
use polars_buffer::Buffer;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays,
};
use stream_core::Time;

use crate::cell::{Cell, HeldCell};
use crate::schema::Kind;

/// How a column is decoded.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) field: Field,
    /// The kind that its type settles. Other columns are judged by their values, as in CSV.
    pub(super) kind: Option<Kind>,
}

impl Plan {
    /// The plan for a column, unless its type has no single value to a row.
    pub(super) fn new(field: &Field) -> Option<Self> {
        use ArrowDataType as Type;
        let (stored, kind) = match field.dtype() {
            Type::Dictionary(_, values, _) => (&**values, Some(Kind::Categorical)),
            other => (other, None),
        };
        let (dtype, kind) = match stored {
            Type::Utf8View | Type::Utf8 | Type::LargeUtf8 => (Type::BinaryView, kind),
            Type::BinaryView | Type::Binary | Type::LargeBinary => (Type::BinaryView, kind),
            Type::Int8 | Type::Int16 | Type::Int32 | Type::UInt8 | Type::UInt16 => {
                (Type::Int32, kind)
            }
            Type::Int64 | Type::Duration(_) => (Type::Int64, kind),
            Type::UInt32 | Type::UInt64 | Type::Float32 | Type::Float64 | Type::Decimal(..) => {
                (stored.clone(), kind)
            }
            Type::Boolean | Type::Null => (stored.clone(), kind),
            Type::Date32
            | Type::Date64
            | Type::Time32(_)
            | Type::Time64(_)
            | Type::Timestamp(..) => (stored.clone(), Some(Kind::Date)),
            _ => return None,
        };
        Some(Self { field: Field::new(field.name.clone(), dtype, field.is_nullable), kind })
    }
}

/// How the whole numbers of a date or timestamp column stand for times.
#[derive(Clone, Copy)]
pub(super) struct Ticks {
    nanoseconds: i128,
    /// A column with a time zone holds moments in UTC.
    is_utc: bool,
}

impl Ticks {
    pub(super) fn of(dtype: &ArrowDataType) -> Option<Self> {
        let nanoseconds = match dtype {
            ArrowDataType::Date32 => 86_400_000_000_000,
            ArrowDataType::Timestamp(TimeUnit::Second, _) => 1_000_000_000,
            ArrowDataType::Date64 | ArrowDataType::Timestamp(TimeUnit::Millisecond, _) => 1_000_000,
            ArrowDataType::Timestamp(TimeUnit::Microsecond, _) => 1000,
            ArrowDataType::Timestamp(TimeUnit::Nanosecond, _) => 1,
            _ => return None,
        };
        Some(Self { nanoseconds, is_utc: matches!(dtype, ArrowDataType::Timestamp(_, Some(_))) })
    }

    pub(super) fn time_in(self, cell: Cell<'_>) -> Cell<'_> {
        let ticks: Option<i128> = match cell {
            Cell::Missing => return cell,
            Cell::Number(ticks) => Some(ticks as i128),
            _ => str::from_utf8(&cell.text()).ok().and_then(|digits| digits.parse().ok()),
        };
        let micros =
            ticks.and_then(|n| i64::try_from((n * self.nanoseconds).div_euclid(1000)).ok());
        let time = micros.and_then(Time::from_unix_micros);
        let time = time.and_then(|time| if self.is_utc { time.with_offset(0) } else { Some(time) });
        time.map_or(Cell::Text(b"a date beyond the year 9999"), Cell::Time)
    }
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
        arrays.iter().for_each(|array| self.append(&**array));
        if self.cells.len() == expected { Ok(()) } else { Err("a column is too short".to_owned()) }
    }

    fn append(&mut self, array: &dyn Array) {
        if let Some(texts) = array.as_any().downcast_ref::<BinaryViewArray>() {
            for text in texts.iter() {
                self.push(text.map_or(Cell::Missing, |text| Cell::written(text.trim_ascii())));
            }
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

    fn push_whole<T: Into<i128>>(&mut self, value: T) {
        Cell::with_whole(value.into(), |cell| self.push(cell));
    }

    #[inline]
    fn push(&mut self, cell: Cell<'_>) {
        self.cells.push(HeldCell::new(cell, &mut self.text));
    }
}
