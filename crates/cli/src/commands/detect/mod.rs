//! `driftline detect`.

mod alarms;
mod changes;
mod column;
mod comparison;
mod losses;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use driftline::io::{Labels, ReadOptions};
use driftline::{Detector, FeatureWatch, Signal, catalog};

use self::alarms::Alarms;
use self::losses::{Losses, Wanted};
use crate::console::{self, counted};
use crate::feed::Feed;

const EXAMPLES: &str = "\
Examples:
  driftline detect errors.txt                           One loss a line: 1 is wrong, 0 is right
  driftline detect trips.csv --column late_by           A loss in any unit
  tail -f log.jsonl | driftline detect - --column miss --id time
  driftline detect scored.csv --prediction guess --label sold
  driftline detect orders.csv --changes                 Which column moved? Needs no labels
  driftline detect orders.csv --changes --label sold    And whose effect on the label changed?";

/// Watch any model's errors, or a stream's columns, and print each warning and drift as it happens
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or - for standard input
    input: PathBuf,

    /// NAME or NAME:key=value,...; see `driftline list`. kswin watches every column, unless
    /// --column or --prediction is given
    #[arg(long, value_name = "SPEC", default_value = "adwin")]
    detector: String,

    /// The column of losses. Default: the only column, or the one named error or loss
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["prediction", "label", "positive"])]
    column: Option<String>,

    /// A column of predictions, which are errors where --label differs; with --task regression
    /// the loss is their distance. Default, if there are no losses: the columns named prediction
    /// and label
    #[arg(long, value_name = "COLUMN")]
    prediction: Option<String>,

    /// Watch every column for a lasting step in its values and, with --label, in its effect on
    /// the label. Trends and cycles raise no alarm
    #[arg(long, conflicts_with_all = ["detector", "column", "prediction"])]
    changes: bool,

    /// Print one JSON object a line, not CSV
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadOptions,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let recipe = catalog().detector(&self.detector)?;
        ensure!(self.read.weight.is_none(), "detectors take no row weights; leave out --weight");
        if self.changes {
            return changes::watch(&self.input, self.read, self.json);
        }
        self.read.labels = Labels::None;
        let names_losses = self.column.is_some() || self.prediction.is_some();
        match FeatureWatch::new(&recipe).filter(|_| !names_losses) {
            Some(watch) => self.watch_features(watch),
            None => self.watch_losses(&mut *recipe.build()),
        }
    }

    fn open(&self) -> Result<Feed> {
        let mut feed = Feed::open(&self.input, &self.read, None)?;
        feed.hide_progress();
        Ok(feed)
    }

    fn watch_losses(mut self, detector: &mut dyn Detector) -> Result<()> {
        ensure!(self.read.hash_bits.is_none(), "losses cannot be hashed; leave out --hash-bits");
        let wanted = Wanted {
            loss: self.column.take(),
            prediction: self.prediction.take(),
            label: self.read.label.take(),
        };
        self.read.only = wanted.candidates();
        let mut feed = self.open()?;
        let mut losses = Losses::find(&wanted, &feed.schema(), &self.read)?;
        console::note(format_args!("watching: {losses}, with {}", self.detector));
        let mut alarms = Alarms::start(self.json, feed.id_column.is_some(), &[])?;
        let (mut rows, mut watched, mut refused, mut last) = (0, 0, 0, Signal::Stable);
        feed.for_each_batch(|batch, feed| {
            for (position, record) in batch.iter().enumerate() {
                rows += 1;
                let loss = losses.of(record.row, || feed.schema());
                let signal = match loss.and_then(|loss| observe(detector, loss)) {
                    Ok(Some(signal)) => signal,
                    Ok(None) => continue,
                    Err(_) if self.read.skip_bad_rows => {
                        refused += 1;
                        continue;
                    }
                    Err(error) => {
                        return Err(error.context(format!("{}, row {rows}", feed.input)));
                    }
                };
                watched += 1;
                // A warning can last for thousands of rows, and is news only on the first.
                if signal == Signal::Drift || (signal == Signal::Warning && last != signal) {
                    alarms.raise(rows, || batch.id(position), signal, [])?;
                }
                last = signal;
            }
            Ok(alarms.flush()?)
        })?;
        feed.require_rows()?;
        if refused > 0 {
            console::warn(format_args!("skipped {} with a bad value", counted(refused, "row")));
        }
        ensure!(watched > 0, "no row of {} has a value for {losses}", feed.input);
        console::note(format_args!("watched {}: {alarms}", counted(watched, "row")));
        Ok(())
    }

    fn watch_features(mut self, mut watch: FeatureWatch) -> Result<()> {
        const DETAILS: [&str; 4] = ["column", "distance", "mean_before", "mean_after"];
        self.read.drop.extend(self.read.label.take());
        let mut feed = self.open()?;
        let mut alarms = Alarms::start(self.json, feed.id_column.is_some(), &DETAILS)?;
        let mut rows = 0;
        feed.for_each_batch(|batch, feed| {
            let mut schema = None;
            for (position, record) in batch.iter().enumerate() {
                rows += 1;
                for shift in watch.update(record.row) {
                    let details = [
                        schema
                            .get_or_insert_with(|| feed.schema())
                            .feature_name(shift.feature)
                            .into(),
                        shift.distance.into(),
                        shift.mean_before.into(),
                        shift.mean_after.into(),
                    ];
                    alarms.raise(rows, || batch.id(position), Signal::Drift, details)?;
                }
            }
            Ok(alarms.flush()?)
        })?;
        feed.require_rows()?;
        let schema = feed.schema();
        let has_features = schema.feature_count() > 0 || schema.feature_columns().next().is_some();
        ensure!(has_features, "{} has no column of numbers or categories to watch", feed.input);
        console::note(format_args!("watched {}: {alarms}", counted(rows, "row")));
        Ok(())
    }
}

/// The detector's verdict on a row that has a loss.
#[inline]
fn observe(detector: &mut dyn Detector, loss: Option<f64>) -> Result<Option<Signal>> {
    let Some(loss) = loss else { return Ok(None) };
    detector.update(loss).map(Some).map_err(|error| {
        let takes_it =
            |name: &&str| driftline::detector(name).is_ok_and(|d| d.range().contains(loss));
        let others = catalog().detectors().iter().map(|entry| entry.name).filter(takes_it);
        anyhow!("{error}; these take it: {}", others.collect::<Vec<_>>().join(", "))
    })
}
