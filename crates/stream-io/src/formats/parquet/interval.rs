//! Parquet's intervals: months, days and milliseconds, in four bytes each.

use std::sync::Arc;

use parquet::basic::{ConvertedType, Type as Stored};
use parquet::errors::Result;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

pub(super) const BYTES: usize = 12;

pub(super) fn is_interval(column: &Type) -> bool {
    column.is_primitive() && column.get_basic_info().converted_type() == ConvertedType::INTERVAL
}

/// The same file, with its intervals declared to be plain bytes. The decoder would drop their months.
pub(super) fn as_bytes(metadata: &ParquetMetaData) -> Result<ParquetMetaData> {
    let file = metadata.file_metadata();
    let plain = |column: &TypePtr| {
        if !is_interval(column) {
            return Ok(Arc::clone(column));
        }
        let bytes = Type::primitive_type_builder(column.name(), Stored::FIXED_LEN_BYTE_ARRAY);
        let bytes = bytes.with_repetition(column.get_basic_info().repetition());
        bytes.with_length(BYTES as i32).build().map(Arc::new)
    };
    let columns = file.schema().get_fields().iter().map(plain).collect::<Result<_>>()?;
    let root = Type::group_type_builder(file.schema().name()).with_fields(columns).build()?;
    let file = FileMetaData::new(
        file.version(),
        file.num_rows(),
        file.created_by().map(str::to_owned),
        file.key_value_metadata().cloned(),
        Arc::new(SchemaDescriptor::new(Arc::new(root))),
        file.column_orders().cloned(),
    );
    Ok(ParquetMetaData::new(file, metadata.row_groups().to_vec()))
}

/// A month counts as 30 days.
pub(super) fn seconds(interval: &[u8]) -> f64 {
    let &[months, days, milliseconds] = interval.as_chunks().0 else { return f64::NAN };
    let days = 30.0 * f64::from(i32::from_le_bytes(months)) + f64::from(i32::from_le_bytes(days));
    days * 86_400.0 + f64::from(u32::from_le_bytes(milliseconds)) / 1000.0
}
