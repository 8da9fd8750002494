//! The table of runs as Parquet.

use std::sync::Arc;

use parquet::basic::{ConvertedType, Type as Stored};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::Column;

pub(super) fn write(columns: &[(&str, Column)]) -> Result<Vec<u8>> {
    let fields = columns.iter().map(|(name, column)| {
        let (stored, meant) = match column {
            Column::Text(_) => (Stored::BYTE_ARRAY, ConvertedType::UTF8),
            Column::Whole(_) => (Stored::INT64, ConvertedType::UINT_64),
            Column::Real(_) => (Stored::DOUBLE, ConvertedType::NONE),
        };
        Type::primitive_type_builder(name, stored).with_converted_type(meant).build().map(Arc::new)
    });
    let schema = Type::group_type_builder("root").with_fields(fields.collect::<Result<_>>()?);
    let mut file = SerializedFileWriter::new(Vec::new(), schema.build()?.into(), Arc::default())?;
    let mut group = file.next_row_group()?;
    for (_, column) in columns {
        let out = group.next_column()?.expect("each column has a field");
        match column {
            Column::Text(cells) => {
                fill::<ByteArrayType, _>(out, cells, |text| ByteArray::from(&**text))
            }
            Column::Whole(cells) => fill::<Int64Type, _>(out, cells, |whole| whole.cast_signed()),
            Column::Real(cells) => fill::<DoubleType, _>(out, cells, |&real| real),
        }?;
    }
    group.close()?;
    file.into_inner()
}

fn fill<S: DataType, T>(
    mut out: SerializedColumnWriter<'_>,
    cells: &[Option<T>],
    stored: impl Fn(&T) -> S::T,
) -> Result<()> {
    let values: Vec<_> = cells.iter().flatten().map(stored).collect();
    let are_present: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    out.typed::<S>().write_batch(&values, Some(&are_present), None)?;
    out.close()
}
