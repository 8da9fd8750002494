//! The CSV of predictions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::Batch;
use report::spreadsheet_text;

use crate::outputs;

/// `--threshold`.
#[derive(Clone, Copy, clap::Args)]
pub struct Threshold {
    /// The probability above which the prediction column, precision and recall count a yes
    #[arg(long, value_name = "P", default_value_t = 0.5, value_parser = probability, allow_negative_numbers = true)]
    pub threshold: f64,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("it must be a number from 0 to 1")
}

const COLUMNS: [&str; 4] = ["row", "probability", "prediction", "label"];

pub struct Predictions {
    csv: csv::Writer<Box<dyn Write>>,
    path: PathBuf,
    has_ids: bool,
    threshold: f64,
    rows: u64,
}

impl Predictions {
    pub fn create(
        path: &Path,
        id_column: Option<&str>,
        Threshold { threshold }: Threshold,
    ) -> Result<Self> {
        let mut csv =
            csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(outputs::create(path)?);
        let id_name = id_column
            .map(|name| spreadsheet_text(if COLUMNS.contains(&name) { "id" } else { name }));
        let (first, rest) = COLUMNS.split_at(1);
        csv.write_record(
            first.iter().copied().chain(id_name.as_deref()).chain(rest.iter().copied()),
        )?;
        let mut predictions =
            Self { csv, path: path.to_owned(), has_ids: id_column.is_some(), threshold, rows: 0 };
        predictions.write(&Batch::default(), 0, &[])?;
        Ok(predictions)
    }

    /// Writes the probabilities of the batch's rows from position `first` on, and sends them on at once.
    pub fn write(&mut self, batch: &Batch, first: usize, probabilities: &[f64]) -> Result<()> {
        // csv's own error would hide a closed pipe from the caller.
        let plain = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        let written = self
            .write_lines(batch, first, probabilities)
            .map_err(plain)
            .and_then(|()| self.csv.flush());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_lines(
        &mut self,
        batch: &Batch,
        first: usize,
        probabilities: &[f64],
    ) -> csv::Result<()> {
        let digit = |yes| if yes { "1" } else { "0" };
        for ((position, record), &probability) in
            batch.iter().enumerate().skip(first).zip(probabilities)
        {
            self.rows += 1;
            self.csv.write_field(itoa::Buffer::new().format(self.rows))?;
            if self.has_ids {
                self.csv.write_field(&*spreadsheet_text(batch.id(position)))?;
            }
            self.csv.write_field(ryu::Buffer::new().format(probability))?;
            self.csv.write_record([
                digit(probability > self.threshold),
                record.label.map_or("", digit),
            ])?;
        }
        Ok(())
    }
}
