//! `driftline forecast`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Arg;
use driftline::eval::Levels;
use driftline::forecast::{Columns, Forecaster, Forecasts, Request};
use driftline::frontend::WholeFile;
use driftline::io::Input;

use crate::console::{self, count, counted};
use crate::outputs::{self, check_report, is_dash, is_stream, keep_apart};

const EXAMPLES: &str = "\
Examples:
  driftline forecast sales.csv --series store,product --time week --label units --horizon 8
  driftline forecast sales.csv --series product --time week --future plan.csv --predictions out.csv
  driftline forecast orders.csv --time placed --label amount --frequency day --repeats sum --horizon 14
  driftline forecast sales.csv --time week --horizon 8 --backtest 4 --report sales.html --save sales.model
  driftline forecast last-week.csv --load sales.model --save sales.model --predictions out.csv";

/// Forecast one time series or many, several periods ahead, with quantiles
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_long_tables)]
pub struct Args {
    /// A table with a row for each series and time, in any order, or - for standard input
    #[arg(required_unless_present = "load")]
    input: Option<PathBuf>,

    /// How many periods to forecast after each series' last label. Default: the loaded model's
    #[arg(long, value_name = "PERIODS", conflicts_with = "future")]
    horizon: Option<usize>,

    /// A table of the keys and times to forecast, with the columns that are known ahead, such as prices
    #[arg(long, value_name = "FILE")]
    future: Option<PathBuf>,

    /// The quantiles to write. Default: the loaded model's, or 0.1,0.5,0.9
    #[arg(long, value_name = "LEVELS", allow_hyphen_values = true)]
    quantiles: Option<Levels>,

    /// Where to write the forecasts, as CSV or by its name Parquet. Default: standard output,
    /// unless --backtest, --report or --json asks for something else
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Also forecast from the last so many origins that have a whole horizon after them, and score
    /// each step beside seasonal naive
    #[arg(long, value_name = "ORIGINS")]
    backtest: Option<std::num::NonZeroUsize>,

    /// Write a page with the total, and each series with its band
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    /// Save the history and the trees, to go on with --load
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Go on from a saved forecaster, with its columns. The input needs only the new rows
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,

    #[command(flatten)]
    columns: Columns,
}

/// Rewords the options of the reader, and hides those that a long table has no use for.
fn for_long_tables(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "time" => arg.help_heading(None).help(
            "The column of times: dates, periods such as 2016-10 or 2016-Q4, or whole numbers",
        ),
        "label" => arg.help_heading(None).help(
            "The column to forecast. Default: the one named label, target or y, else the last",
        ),
        "date_format" => arg.help_heading("Reading the input"),
        id if arg.get_help_heading().is_some() && !Columns::READ_OPTIONS.contains(&id) => {
            arg.hide(true)
        }
        _ => arg,
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.check_outputs()?;
        let mut forecaster =
            self.load.as_ref().map(Forecaster::load).transpose()?.unwrap_or_default();
        let wants_summary = self.backtest.is_some() || self.report.is_some() || self.json;
        let has_periods = self.horizon.or(forecaster.horizon()).is_some() || self.future.is_some();
        let only_learns =
            !has_periods && self.save.is_some() && !wants_summary && self.predictions.is_none();
        ensure!(
            has_periods || only_learns,
            "say how many periods to forecast with --horizon, or which with --future"
        );
        match &self.input {
            Some(path) => forecaster
                .learn(&Input::from_arg(path), &self.columns)?
                .iter()
                .for_each(console::warn),
            None => forecaster.configure(&self.columns)?,
        }
        let forecasts = (!only_learns).then(|| forecaster.forecast(&self.request())).transpose()?;
        self.save.iter().try_for_each(|path| forecaster.save(path))?;
        let Some(forecasts) = forecasts else {
            let [rows, series] = forecaster.size();
            return Ok(console::print(format_args!(
                "saved {} of {} series",
                counted(rows as u64, "row"),
                count(series as u64)
            ))?);
        };
        self.write(
            &forecasts,
            self.predictions.as_deref().or((!wants_summary).then_some(Path::new("-"))),
        )
    }

    fn check_outputs(&self) -> Result<()> {
        let tables = [("the input", self.input.as_deref()), ("--future", self.future.as_deref())];
        ensure!(
            !tables.iter().all(|it| it.1.is_some_and(is_dash)),
            "only one of the input and --future can be standard input"
        );
        let save = ("--save", self.save.as_deref());
        keep_apart(&tables, &[save])?;
        let results =
            [("--predictions", self.predictions.as_deref()), ("--report", self.report.as_deref())];
        keep_apart(&[tables[0], tables[1], save, ("--load", self.load.as_deref())], &results)?;
        ensure!(
            !self.save.as_deref().is_some_and(is_dash),
            "--save needs the name of a file, not -"
        );
        let files = self.predictions.iter().filter(|path| !is_stream(path) || path.is_dir());
        files.chain(&self.save).try_for_each(|path| WholeFile::open(path).map(drop))?;
        check_report(self.report.as_deref())
    }

    fn request(&self) -> Request {
        let mut request = Request::default();
        (request.horizon, request.quantiles) = (self.horizon, self.quantiles.clone());
        request.future = self.future.as_deref().map(Input::from_arg);
        request.read = self.columns.read.clone();
        request.backtest = self.backtest.map_or(0, Into::into);
        request
    }

    fn write(&self, forecasts: &Forecasts, table: Option<&Path>) -> Result<()> {
        forecasts.warnings().iter().for_each(console::warn);
        self.report.iter().try_for_each(|path| WholeFile::open(path)?.write(forecasts.html()))?;
        match table {
            Some(path) if is_stream(path) => {
                let written = forecasts.write_csv(io::BufWriter::new(outputs::create(path)?));
                written.with_context(|| format!("cannot write {}", path.display()))?;
            }
            Some(path) => forecasts.save(path)?,
            None => {}
        }
        let summary = if self.json { serde_json::to_string(forecasts)? } else { forecasts.text() };
        match table.is_some_and(is_dash) {
            true => console::note(summary),
            false => console::print(summary)?,
        }
        Ok(())
    }
}
