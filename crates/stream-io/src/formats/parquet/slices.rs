//! Decodes some of a file's columns, so many rows at a time.

use std::error::Error;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::Type as Stored;

use super::interval::{self, is_interval};
use super::values::{Place, Plan, Values};
use crate::error::{InputError, Result, printable};

/// Runs a step of decoding, which panics at some kinds of damage.
fn guarded<T>(step: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(step));
    outcome.unwrap_or_else(|_| Err("its parts contradict each other".into())).map_err(|cause| {
        InputError::new(format!(
            "the Parquet file is cut short or damaged ({}); fetch or write it again",
            printable(cause.to_string().as_bytes())
        ))
    })
}

/// Of the types that a column can be decoded to, the one that [`Values`] takes.
fn to_decode(found: &DataType) -> DataType {
    use DataType as Type;
    match found {
        Type::Dictionary(_, values) => to_decode(values),
        Type::Utf8 | Type::LargeUtf8 => Type::Utf8View,
        Type::Binary | Type::LargeBinary => Type::BinaryView,
        Type::Interval(_) => Type::FixedSizeBinary(interval::BYTES as i32),
        &(Type::Decimal32(digits, scale) | Type::Decimal64(digits, scale)) => {
            Type::Decimal128(digits, scale)
        }
        other => other.clone(),
    }
}

pub(super) struct StoredTable {
    file: File,
    metadata: ArrowReaderMetadata,
}

impl StoredTable {
    /// Also gives its columns, as their writer had them. One that `keeps_unit` is not converted.
    pub(super) fn open(
        file: File,
        keeps_unit: impl Fn(&str) -> bool,
    ) -> Result<(Self, Vec<Field>)> {
        guarded(|| {
            let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
            let mut table = Self { file, metadata };
            let found = table.metadata.schema().fields().iter();
            let mut fields: Vec<Field> = found.map(|field| Field::clone(field)).collect();
            let mut stored = Arc::clone(table.metadata.metadata());
            let columns = table.metadata.parquet_schema().root_schema().get_fields();
            if columns.iter().any(|column| is_interval(column)) {
                stored = Arc::new(interval::as_bytes(&stored)?);
            }
            // Spark's 96-bit times would wrap in nanoseconds, which span only 1677 to 2262.
            for (field, column) in fields.iter_mut().zip(columns) {
                if let DataType::Timestamp(TimeUnit::Nanosecond, zone) =
                    to_decode(field.data_type())
                    && column.get_physical_type() == Stored::INT96
                    && !keeps_unit(field.name())
                {
                    field.set_data_type(DataType::Timestamp(TimeUnit::Microsecond, zone));
                }
            }
            let decoded = fields
                .iter()
                .map(|field| field.clone().with_data_type(to_decode(field.data_type())));
            let options = ArrowReaderOptions::new();
            let options = options.with_schema(Arc::new(Schema::new(decoded.collect::<Vec<_>>())));
            table.metadata = ArrowReaderMetadata::try_new(stored, options)?;
            table.restore_time_zones(&mut fields);
            Ok((table, fields))
        })
    }

    /// Times in seconds are stored in milliseconds, and the decoder then gives their zone as UTC.
    fn restore_time_zones(&self, fields: &mut [Field]) {
        let note =
            self.note(ARROW_SCHEMA_META_KEY).and_then(|note| BASE64_STANDARD.decode(note).ok());
        let written =
            note.and_then(|ipc| arrow_ipc::convert::try_schema_from_ipc_buffer(&ipc).ok());
        for (field, written) in fields.iter_mut().zip(written.iter().flat_map(Schema::fields)) {
            if let (DataType::Timestamp(unit, _), DataType::Timestamp(_, zone @ Some(_))) =
                (field.data_type(), written.data_type())
            {
                field.set_data_type(DataType::Timestamp(*unit, zone.clone()));
            }
        }
    }

    /// What its writer has recorded under `key`.
    pub(super) fn note(&self, key: &str) -> Option<&str> {
        let notes = self.metadata.metadata().file_metadata().key_value_metadata()?;
        notes.iter().find(|note| note.key == key)?.value.as_deref()
    }

    pub(super) fn rows(&self) -> u64 {
        let groups = self.metadata.metadata().row_groups().iter();
        groups.fold(0, |rows, group| rows.saturating_add(group.num_rows() as u64))
    }

    pub(super) fn slices(&self, plans: Vec<Plan>, rows: usize) -> Result<Slices> {
        let position = |plan: &Plan| match plan.place {
            Place::File(position) => Some(position),
            Place::FolderName(_) => None,
        };
        let mut positions: Vec<usize> = plans.iter().filter_map(position).collect();
        positions.sort_unstable();
        let decoder = guarded(|| {
            let (file, metadata) = (self.file.try_clone()?, self.metadata.clone());
            let wanted = ProjectionMask::roots(metadata.parquet_schema(), positions.clone());
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
            Ok(builder.with_projection(wanted).with_batch_size(rows).build()?)
        })?;
        let values = plans.iter().map(|_| Values::default()).collect();
        Ok(Slices { decoder, plans, positions, values, len: 0, rows_left: self.rows() })
    }
}

pub(super) struct Slices {
    decoder: ParquetRecordBatchReader,
    plans: Vec<Plan>,
    /// Their columns in the file's order, which is the decoder's.
    positions: Vec<usize>,
    /// One for each plan.
    pub(super) values: Vec<Values>,
    /// The number of rows in `values`, which is 0 at the end.
    pub(super) len: usize,
    rows_left: u64,
}

impl Slices {
    pub(super) fn advance(&mut self) -> Result<()> {
        self.len = 0;
        if self.rows_left == 0 {
            return Ok(());
        }
        guarded(|| {
            let slice = self.decoder.next().ok_or("its columns are too short")??;
            for (values, plan) in self.values.iter_mut().zip(&self.plans) {
                *values = match &plan.place {
                    Place::File(own) => {
                        let place = self.positions.partition_point(|position| position < own);
                        Values::new(slice.column(place), plan)
                    }
                    Place::FolderName(value) => Values::Constant(value.clone()),
                };
            }
            self.len = slice.num_rows();
            self.rows_left = self.rows_left.saturating_sub(self.len as u64);
            Ok(())
        })
    }
}
