//! Forecasts as a table, in CSV or Parquet.

use std::io::{self, Write};
use std::path::Path;

use report::spreadsheet_text;
use stream_io::{Format, Spelling};

use super::Forecasts;
use crate::Error;
use crate::whole_file::WholeFile;

impl Forecasts {
    /// The names of the table's columns: the keys, the time, `step`, `prediction` and each quantile.
    /// A column of the user's that has one of those names gets an underscore after it.
    pub fn column_names(&self) -> Vec<String> {
        let own: Vec<_> = ["step".to_owned(), "prediction".to_owned()]
            .into_iter()
            .chain(self.levels.iter().map(|it| it.column()))
            .collect();
        let given = self.key_names.iter().chain([&self.time_name]);
        given
            .map(|name| if own.contains(name) { format!("{name}_") } else { name.clone() })
            .chain(own.clone())
            .collect()
    }

    /// Whether its times are dates, or else counts or the names of months, quarters or weeks.
    pub fn has_dates(&self) -> bool {
        matches!(self.spelling, Spelling::Date | Spelling::Moment)
    }

    /// Writes the table as CSV.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let (mut csv, mut real) = (csv::Writer::from_writer(out), ryu::Buffer::new());
        let mut write = || {
            csv.write_record(
                self.column_names().iter().map(|name| spreadsheet_text(name).into_owned()),
            )?;
            for row in self.rows() {
                row.keys.iter().try_for_each(|key| csv.write_field(&*spreadsheet_text(key)))?;
                csv.write_field(self.text_of(row.time))?;
                csv.write_field(itoa::Buffer::new().format(row.step))?;
                csv.write_field(real.format(row.mean()))?;
                self.levels
                    .iter()
                    .try_for_each(|&level| csv.write_field(real.format(row.quantile(level))))?;
                csv.write_record(None::<&[u8]>)?;
            }
            Ok(())
        };
        // Its own conversion would hide that a pipe has closed.
        write().map_err(|error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })?;
        csv.flush()
    }

    /// Writes the table to a file, whole or not at all. It is Parquet if its name says so.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = WholeFile::open(path.as_ref())?;
        match Format::by_name(&path.as_ref().to_string_lossy()) {
            Some(Format::Parquet) => file.write_with(|out| self.write_parquet(out)),
            _ => file.write_with(|out| self.write_csv(out)),
        }
    }

    #[cfg(not(feature = "parquet"))]
    fn write_parquet(&self, _: impl Write) -> io::Result<()> {
        Err(io::Error::other("this build leaves Parquet out; name a CSV file"))
    }

    #[cfg(feature = "parquet")]
    fn write_parquet(&self, out: impl Write + Send) -> io::Result<()> {
        use crate::parquet_table::{Cells, ParquetTable};

        let whole_or_text = |texts: Vec<String>| {
            let whole = |text: &String| {
                text.parse().ok().filter(|it: &i64| it.to_string() == *text).map(Some)
            };
            texts
                .iter()
                .map(whole)
                .collect::<Option<_>>()
                .map_or_else(|| Cells::Text(texts.into_iter().map(Some).collect()), Cells::Signed)
        };
        let key = |at: usize| whole_or_text(self.rows().map(|row| row.keys[at].clone()).collect());
        let mut columns: Vec<_> = (0..self.key_names.len()).map(key).collect();
        columns.push(match self.has_dates() {
            true => Cells::Time(self.rows().map(|row| Some(row.time)).collect()),
            false => whole_or_text(self.rows().map(|row| self.text_of(row.time)).collect()),
        });
        columns.push(Cells::Signed(self.rows().map(|row| Some(row.step.into())).collect()));
        columns.push(Cells::Real(self.rows().map(|row| Some(row.mean())).collect()));
        columns.extend(
            self.levels.iter().map(|&level| {
                Cells::Real(self.rows().map(|row| Some(row.quantile(level))).collect())
            }),
        );
        let mut table =
            ParquetTable::new(self.column_names().iter().map(|it| &**it).zip(&columns), out)?;
        table.add_rows(&columns)?;
        Ok(table.finish()?)
    }
}
