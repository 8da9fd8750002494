//! `driftline compare`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use driftline::frontend::WholeFile;
use driftline::io::{Input, ReadAhead, ReadOptions};
use driftline::{Comparison, DecisionOptions, Options, RankBy, TimingOptions};

use crate::console;
use crate::feed::Feed;
use crate::outputs::{check_report, keep_apart, outcomes_of};

const EXAMPLES: &str = "\
Examples:
  driftline compare sales.csv
  driftline compare sales.csv --learners auto,ftrl-dp:decay=0.8,l1=0,ddm-ht --delay 100
  driftline compare payments.csv --rank-by pr-auc
  driftline compare payments.csv --cost-fp 5 --cost-fn 200
  driftline compare orders.csv --time ordered --label-time settled";

/// Read the input once and rank several learners on it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or - for standard input
    input: PathBuf,

    /// The learners, separated by commas or spaces. Default: a spread of those for the task.
    /// no-change, and majority or mean, are always added
    #[arg(long, alias = "learner", value_name = "SPEC", num_args = 1..)]
    learners: Vec<String>,

    /// The score to rank by. Default: cost if there are costs, precision at an --alert-rate, and
    /// otherwise error
    #[arg(long, value_name = "SCORE", ignore_case = true)]
    rank_by: Option<RankBy>,

    /// For regression: the share of labels that a prediction interval is to hold. Default: 0.9
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    coverage: Option<f64>,

    /// Print a JSON array, best first
    #[arg(long)]
    json: bool,

    /// Write the ranking, with a chart of the errors, as a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    #[command(flatten)]
    decision: DecisionOptions,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    timing: TimingOptions,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let inputs = [("the input", Some(&*self.input)), outcomes_of(&self.read)];
        keep_apart(&inputs, &[("--report", self.report.as_deref())])?;
        check_report(self.report.as_deref())?;
        let comparison = Comparison::new(&self.learners.join(",")).context("--learners")?;
        let comparison = comparison.ranked_by(self.rank_by);
        let (input, mut options) = (Input::from_arg(&self.input), Options::default());
        (options.read, options.timing) = (self.read.clone(), self.timing.clone());
        (options.decision, options.coverage) = (self.decision, self.coverage);
        let (reader, mut contest) = comparison.open(&input, &options)?;
        let mut feed = Feed::new(input.clone(), Box::new(ReadAhead::spawn(reader)));
        feed.for_each_batch(|batch, _| {
            contest.feed(batch);
            Ok(())
        })?;
        feed.require_rows()?;
        let ranking = comparison.rank(contest, &feed.reader.take_schema());
        if let Some(path) = &self.report {
            WholeFile::open(path)?.write(ranking.page(&input.to_string()))?;
        }
        console::print(if self.json { serde_json::to_string(&ranking)? } else { ranking.text() })?;
        ranking.warnings().iter().for_each(console::warn);
        Ok(())
    }
}
