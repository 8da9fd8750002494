//! `driftline reweight`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use driftline::io::{Labels, ReadOptions};
use driftline::{Batch, Kliep, Row};

use crate::console;
use crate::feed::Feed;
use crate::outputs::{is_dash, keep_apart};
use crate::weight_file;

const EXAMPLES: &str = "\
Examples:
  driftline reweight last-year.csv this-week.csv --out weights.csv
  driftline run last-year.csv --weight-file weights.csv --save shop.model
  driftline predict shop.model this-week.csv";

/// Beyond this the target is some twenty times denser than the training rows, wherever it lies.
const FAR_APART: f64 = 3.0;

/// Weigh training rows so that they resemble the rows to be predicted (KLIEP)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The labelled rows to weigh, or - for standard input. Both inputs are held in memory
    train: PathBuf,

    /// Rows like those to be predicted, with the same columns; labels are not needed
    target: PathBuf,

    /// Where to write the CSV, one weight for each training row; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    #[command(flatten)]
    read: ReadOptions,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        ensure!(
            !(is_dash(&self.train) && is_dash(&self.target)),
            "only one of TRAIN and TARGET can be standard input"
        );
        let inputs = [("TRAIN", Some(&*self.train)), ("TARGET", Some(&*self.target))];
        keep_apart(&inputs, &[("--out", Some(&self.out))])?;
        let mut feed = Feed::open(&self.train, &self.read, None)?;
        let training = read_all(&mut feed)?;
        // The schema remembers these columns, and the target need not have them.
        (self.read.labels, self.read.weight, self.read.id) = (Labels::Optional, None, None);
        let target = read_all(&mut Feed::open(&self.target, &self.read, Some(feed.schema()))?)?;

        let (training, target) = (rows_of(&training), rows_of(&target));
        let ratio = Kliep::fit(&training, &target)?;
        let weights: Vec<f64> = training.iter().map(|&row| ratio.weight(row)).collect();
        describe(&ratio, &weights);
        weight_file::write(&self.out, &weights)
    }
}

fn read_all(feed: &mut Feed) -> Result<Batch> {
    let mut all = Batch::default();
    feed.for_each_batch(|batch, _| {
        batch.iter().for_each(|record| all.push(record));
        Ok(())
    })?;
    feed.require_rows()?;
    Ok(all)
}

fn rows_of(batch: &Batch) -> Vec<Row<'_>> {
    batch.iter().map(|record| record.row).collect()
}

fn describe(ratio: &Kliep, weights: &[f64]) {
    if ratio.width().is_none() {
        return console::note("no shift was found, so every weight is 1");
    }
    let total: f64 = weights.iter().sum();
    let effective = total * total / weights.iter().map(|weight| weight * weight).sum::<f64>();
    console::note(format_args!(
        "the shift is {:.2} nats; weighted, {} are worth {}",
        ratio.divergence(),
        console::counted(weights.len() as u64, "row"),
        console::count(effective.round() as u64)
    ));
    if ratio.divergence() > FAR_APART {
        console::warn(
            "few training rows resemble the target, so these weights cannot be trusted; if a time \
             or a serial number sets the two apart, leave it out with --drop",
        );
    }
}
