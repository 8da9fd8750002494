//! Writing a table as Parquet.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, ConvertedType, Type as Stored};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use stream_core::Time;

/// The values of a column, any of which may be null.
#[derive(Clone)]
pub(crate) enum Cells {
    Text(Vec<Option<String>>),
    Whole(Vec<Option<u64>>),
    Signed(Vec<Option<i64>>),
    Real(Vec<Option<f64>>),
    /// Stored as instants in UTC, which a time without an offset is taken to be.
    Time(Vec<Option<Time>>),
}

pub(crate) struct ParquetTable<W: Write + Send>(SerializedFileWriter<W>);

impl<W: Write + Send> ParquetTable<W> {
    /// A table with columns of these names and types.
    pub(crate) fn new<'a>(
        columns: impl Iterator<Item = (&'a str, &'a Cells)>,
        out: W,
    ) -> Result<Self> {
        let fields = columns.map(|(name, column)| {
            let (stored, meant) = match column {
                Cells::Text(_) => (Stored::BYTE_ARRAY, ConvertedType::UTF8),
                Cells::Whole(_) => (Stored::INT64, ConvertedType::UINT_64),
                Cells::Signed(_) => (Stored::INT64, ConvertedType::NONE),
                Cells::Real(_) => (Stored::DOUBLE, ConvertedType::NONE),
                Cells::Time(_) => (Stored::INT64, ConvertedType::TIMESTAMP_MICROS),
            };
            Type::primitive_type_builder(name, stored)
                .with_converted_type(meant)
                .build()
                .map(Arc::new)
        });
        let schema = Type::group_type_builder("root").with_fields(fields.collect::<Result<_>>()?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        SerializedFileWriter::new(out, schema.build()?.into(), properties.into()).map(Self)
    }

    /// Writes a row group.
    pub(crate) fn add_rows(&mut self, columns: &[Cells]) -> Result<()> {
        let mut group = self.0.next_row_group()?;
        for column in columns {
            let out = group.next_column()?.expect("each column has a field");
            match column {
                Cells::Text(cells) => {
                    fill::<ByteArrayType, _>(out, cells, |text| ByteArray::from(&**text))
                }
                Cells::Whole(cells) => {
                    fill::<Int64Type, _>(out, cells, |whole| whole.cast_signed())
                }
                Cells::Signed(cells) => fill::<Int64Type, _>(out, cells, |&whole| whole),
                Cells::Real(cells) => fill::<DoubleType, _>(out, cells, |&real| real),
                Cells::Time(cells) => fill::<Int64Type, _>(out, cells, |time| time.unix_micros()),
            }?;
        }
        group.close().map(drop)
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.0.close().map(drop)
    }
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
