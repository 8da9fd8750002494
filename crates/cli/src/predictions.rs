//! The CSV of predictions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::Batch;
use report::spreadsheet_text;

use crate::feed::Feed;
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
const TIME: &str = "time";

pub struct Predictions {
    csv: csv::Writer<Box<dyn Write>>,
    path: PathBuf,
    has_ids: bool,
    has_times: bool,
    threshold: f64,
    rows: u64,
}

impl Predictions {
    pub fn create<R>(
        path: &Path,
        feed: &Feed<R>,
        Threshold { threshold }: Threshold,
    ) -> Result<Self> {
        let mut csv =
            csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(outputs::create(path)?);
        let (has_ids, has_times) = (feed.id_column.is_some(), feed.time_column.is_some());
        let is_taken = |name| COLUMNS.contains(&name) || (has_times && name == TIME);
        let id_name = (feed.id_column.as_deref())
            .map(|name| spreadsheet_text(if is_taken(name) { "id" } else { name }));
        let (first, rest) = COLUMNS.split_at(1);
        let names =
            first.iter().copied().chain(id_name.as_deref()).chain(has_times.then_some(TIME));
        csv.write_record(names.chain(rest.iter().copied()))?;
        let mut predictions =
            Self { csv, path: path.to_owned(), has_ids, has_times, threshold, rows: 0 };
        predictions.write(&Batch::default(), 0, [].into_iter())?;
        Ok(predictions)
    }

    /// Writes the probabilities of the batch's rows from position `first` on, and sends them on at
    /// once. An event without one is a label, and gets no line.
    pub fn write(
        &mut self,
        batch: &Batch,
        first: usize,
        probabilities: impl Iterator<Item = Option<f64>>,
    ) -> Result<()> {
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
        probabilities: impl Iterator<Item = Option<f64>>,
    ) -> csv::Result<()> {
        let digit = |yes| if yes { "1" } else { "0" };
        for (event, probability) in batch.events().skip(first).zip(probabilities) {
            let Some(probability) = probability else { continue };
            self.rows += 1;
            self.csv.write_field(itoa::Buffer::new().format(self.rows))?;
            if self.has_ids {
                self.csv.write_field(&*spreadsheet_text(event.id))?;
            }
            if self.has_times {
                self.csv
                    .write_field(event.time.map(|time| time.to_string()).unwrap_or_default())?;
            }
            self.csv.write_field(ryu::Buffer::new().format(probability))?;
            self.csv.write_record([
                digit(probability > self.threshold),
                event.record.label.map_or("", digit),
            ])?;
        }
        Ok(())
    }
}
