//! The CSV of predictions.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::{Batch, Written};
use report::spreadsheet_text;

use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outlet::Outlet;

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
    outlet: Outlet,
    path: PathBuf,
    has_ids: bool,
    has_times: bool,
    threshold: f64,
    pub written: Written,
    /// Whether a file has failed to take some of them.
    pub are_lost: bool,
}

impl Predictions {
    /// Goes on after those that are `written`.
    pub fn create<R>(
        path: &Path,
        feed: &Feed<R>,
        Threshold { threshold }: Threshold,
        written: Written,
    ) -> Result<Self> {
        let outlet = Outlet::open(path, written.bytes, &feed.interrupts);
        let outlet = outlet.with_context(|| format!("cannot write {}", path.display()))?;
        let (has_ids, has_times) = (feed.id_column.is_some(), feed.time_column.is_some());
        let mut predictions = Self {
            outlet,
            path: path.to_owned(),
            has_ids,
            has_times,
            threshold,
            written,
            are_lost: false,
        };
        if written.bytes == 0 {
            let is_taken = |name| COLUMNS.contains(&name) || (has_times && name == TIME);
            let id_name = (feed.id_column.as_deref())
                .map(|name| spreadsheet_text(if is_taken(name) { "id" } else { name }));
            let (first, rest) = COLUMNS.split_at(1);
            let names =
                first.iter().copied().chain(id_name.as_deref()).chain(has_times.then_some(TIME));
            let mut csv = csv::Writer::from_writer(Vec::new());
            csv.write_record(names.chain(rest.iter().copied()))?;
            predictions.send(csv)?;
        }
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
        let (mut csv, digit) =
            (csv::Writer::from_writer(Vec::new()), |yes| if yes { "1" } else { "0" });
        for (event, probability) in batch.events().skip(first).zip(probabilities) {
            let Some(probability) = probability else { continue };
            self.written.rows += 1;
            csv.write_field(itoa::Buffer::new().format(self.written.rows))?;
            if self.has_ids {
                csv.write_field(&*spreadsheet_text(event.id))?;
            }
            if self.has_times {
                csv.write_field(event.time.map(|time| time.to_string()).unwrap_or_default())?;
            }
            csv.write_field(ryu::Buffer::new().format(probability))?;
            csv.write_record([
                digit(probability > self.threshold),
                event.record.label.map_or("", digit),
            ])?;
        }
        self.send(csv)
    }

    fn send(&mut self, csv: csv::Writer<Vec<u8>>) -> Result<()> {
        let bytes = csv.into_inner()?;
        self.written.bytes += bytes.len() as u64;
        let sent = self.outlet.write(bytes);
        self.judge(sent)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.judge(self.outlet.sync())
    }

    fn judge(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !error.is::<Interrupted>() => {
                self.are_lost |= !crate::console::is_closed_pipe(&error);
                Err(error.context(format!("cannot write {}", self.path.display())))
            }
            outcome => outcome,
        }
    }
}
