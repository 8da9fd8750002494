//! `driftline compare`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use driftline::eval::Scoring;
use driftline::io::ReadOptions;
use driftline::{Contest, Finish, catalog};
use indicatif::HumanBytes;
use report::Table;
use serde_json::{Value, json};

use crate::console::{self, count, decimal, percent};
use crate::feed::Feed;
use crate::summary::metrics_json;

const DEFAULT_LEARNERS: [&str; 8] = [
    "auto",
    "ftrl-adp",
    "scale:base=ftrl-adp",
    "ftrl-proximal",
    "pa1",
    "cw",
    "naive-bayes",
    "ddm-ht",
];
/// Always in the ranking, so that copying labels is not mistaken for learning.
const TRIVIAL_LEARNERS: [&str; 2] = ["no-change", "majority"];

const EXAMPLES: &str = "\
Examples:
  driftline compare sales.csv
  driftline compare sales.csv --learners auto,ftrl-dp:decay=0.8,l1=0,ddm-ht --delay 100";

/// Read the input once and rank several learners on it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file, or - for standard input
    input: PathBuf,

    /// The learners, separated by commas or spaces; no-change and majority are always added
    #[arg(long, alias = "learner", value_name = "SPEC", num_args = 1.., default_values = DEFAULT_LEARNERS)]
    learners: Vec<String>,

    /// Learn each row this many rows after predicting it
    #[arg(long, value_name = "ROWS", default_value_t = 0, allow_negative_numbers = true)]
    delay: u64,

    /// Print a JSON array, best first
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadOptions,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let mut specs = split_specs(&self.learners.join(","));
        for trivial in TRIVIAL_LEARNERS {
            if !specs.iter().any(|spec| spec == trivial) {
                specs.push(trivial.to_owned());
            }
        }
        let learners =
            specs.iter().map(|spec| Ok(catalog().learner(spec).context("--learners")?.build()));
        let mut contest =
            Contest::new(learners.collect::<Result<Vec<_>>>()?, self.delay, Scoring::default());
        let mut feed = Feed::open(&self.input, &self.read, None)?;
        feed.for_each_batch(|batch, _| {
            contest.feed(batch);
            Ok(())
        })?;
        feed.require_rows()?;

        let mut ranking: Vec<_> = specs.into_iter().zip(contest.finish()).collect();
        ranking.sort_by_key(|(_, finish)| {
            finish.outcome.as_ref().map_or(u64::MAX, |run| run.summary.model.errors)
        });
        Ok(console::print(if self.json {
            ranking.iter().map(json_row).collect::<Value>().to_string()
        } else {
            text(&ranking)
        })?)
    }
}

/// Splits a list of specs at commas, but for those that go on with `key=value`.
fn split_specs(list: &str) -> Vec<String> {
    let mut specs: Vec<String> = Vec::new();
    for piece in list.split(',').map(str::trim).filter(|piece| !piece.is_empty()) {
        let is_setting = piece.split(':').next().is_some_and(|head| head.contains('='));
        match specs.last_mut() {
            Some(spec) if is_setting => *spec = format!("{spec},{piece}"),
            _ => specs.push(piece.to_owned()),
        }
    }
    specs
}

fn rows_per_second(finish: &Finish) -> Option<f64> {
    let summary = &finish.outcome.as_ref().ok()?.summary;
    (finish.seconds > 0.0).then(|| (summary.rows + summary.unlabelled_rows) as f64 / finish.seconds)
}

fn text(ranking: &[(String, Finish)]) -> String {
    let mut table = Table::new([
        "rank",
        "learner",
        "error",
        "recent error",
        "log loss",
        "AUC",
        "rows a second",
        "model size",
    ]);
    for (rank, (spec, finish)) in (1_u32..).zip(ranking) {
        let cells = match &finish.outcome {
            Err(cause) => vec![format!("failed: {cause}")],
            Ok(run) => vec![
                percent(run.summary.model.error_rate),
                percent(run.summary.model.recent_error_rate),
                decimal(run.summary.log_loss),
                decimal(run.summary.auc),
                rows_per_second(finish).map(|speed| count(speed as u64)).unwrap_or_default(),
                HumanBytes(run.model_bytes).to_string(),
            ],
        };
        table.push([rank.to_string(), spec.clone()].into_iter().chain(cells));
    }
    table.text()
}

fn json_row((spec, finish): &(String, Finish)) -> Value {
    match &finish.outcome {
        Err(cause) => json!({ "learner": spec, "failure": cause }),
        Ok(run) => {
            let mut object = metrics_json(spec, &run.summary);
            object["rows_per_second"] = rows_per_second(finish).into();
            object["model_bytes"] = run.model_bytes.into();
            object
        }
    }
}
