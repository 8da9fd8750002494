//! Several learners on one input, best first.

use eval::Timing;
use report::Table;
use report::words::{bytes, count, decimal, percent};
use serde::{Serialize, Serializer};
use stream_core::{Batch, Learner, Recipe, SpecError};
use stream_io::{Input, Reader, Schema};

use super::json::Metrics;
use crate::timing_options::read_for;
use crate::{Contest, Error, Finish, Options, catalog};

/// Always in the ranking, so that copying labels is not mistaken for learning.
const TRIVIAL_LEARNERS: [&str; 2] = ["no-change", "majority"];

/// Learners to be ranked on one pass over an input.
pub struct Comparison {
    specs: Vec<String>,
    recipes: Vec<Recipe<dyn Learner>>,
}

/// How the learners came out, the fewest errors first. It serialises to the array of
/// `driftline compare --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Each learner's spec as it was given, and its result.
    pub learners: Vec<(String, Finish)>,
}

impl Comparison {
    /// A spread of the learners, for when none are named.
    pub const DEFAULT_LEARNERS: &[&str] = &[
        "auto",
        "ftrl-adp",
        "scale:base=ftrl-adp",
        "ftrl-proximal",
        "pa1",
        "cw",
        "naive-bayes",
        "ddm-ht",
    ];

    /// From specs that are separated by commas. `no-change` and `majority` are always added.
    pub fn new(specs: &str) -> Result<Self, SpecError> {
        let mut specs = split_specs(specs);
        for trivial in TRIVIAL_LEARNERS {
            if !specs.iter().any(|spec| spec == trivial) {
                specs.push(trivial.to_owned());
            }
        }
        let recipes = specs.iter().map(|spec| catalog().learner(spec)).collect::<Result<_, _>>()?;
        Ok(Self { specs, recipes })
    }

    /// Reads `input` once, and ranks the learners.
    pub fn run(&self, input: &Input, options: &Options) -> Result<Ranking, Error> {
        let ((mut reader, mut contest), mut batch) = (self.open(input, options)?, Batch::default());
        while reader.fill(&mut batch)? {
            contest.feed(&batch);
        }
        Ok(self.rank(contest))
    }

    /// The first step of [`run`](Self::run), for a caller that shows progress.
    #[doc(hidden)]
    pub fn open(&self, input: &Input, options: &Options) -> Result<(Reader, Contest), Error> {
        let timing =
            options.timing.apply(Timing::default(), &options.read, &mut Schema::default())?;
        let reader = Reader::open(input, &read_for(timing, options.read.clone()), None)?;
        options.timing.check_input(timing, &reader.schema())?;
        let learners = self.recipes.iter().map(Recipe::build);
        Ok((reader, Contest::with_timing(learners, timing, options.scoring)))
    }

    /// Its last step.
    #[doc(hidden)]
    pub fn rank(&self, contest: Contest) -> Ranking {
        let mut learners: Vec<_> = self.specs.iter().cloned().zip(contest.finish()).collect();
        learners.sort_by_key(|(_, finish)| {
            finish.outcome.as_ref().map_or(u64::MAX, |run| run.summary.model.errors)
        });
        Ranking { learners }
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

impl Ranking {
    /// What was wrong with the way that rows and labels came.
    pub fn warnings(&self) -> Vec<String> {
        let runs = self.learners.iter().filter_map(|(_, finish)| finish.outcome.as_ref().ok());
        runs.take(1).flat_map(|run| super::arrival_warnings(&run.summary)).collect()
    }

    /// A table for a terminal.
    pub fn text(&self) -> String {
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
        for (rank, (spec, finish)) in (1_u32..).zip(&self.learners) {
            let cells = match &finish.outcome {
                Err(cause) => vec![format!("failed: {cause}")],
                Ok(run) => vec![
                    percent(run.summary.model.error_rate),
                    percent(run.summary.model.recent_error_rate),
                    decimal(run.summary.log_loss),
                    decimal(run.summary.auc),
                    rows_per_second(finish).map(|speed| count(speed as u64)).unwrap_or_default(),
                    bytes(run.model_bytes),
                ],
            };
            table.push([rank.to_string(), spec.clone()].into_iter().chain(cells));
        }
        table.text()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Place<'a> {
    Failed {
        learner: &'a str,
        failure: &'a str,
    },
    Measured {
        #[serde(flatten)]
        metrics: Box<Metrics<'a>>,
        rows_per_second: Option<f64>,
        model_bytes: u64,
    },
}

impl Serialize for Ranking {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.learners.iter().map(|(learner, finish)| match &finish.outcome {
            Err(failure) => Place::Failed { learner, failure },
            Ok(run) => Place::Measured {
                metrics: Box::new(Metrics::new(learner, &run.summary)),
                rows_per_second: rows_per_second(finish),
                model_bytes: run.model_bytes,
            },
        }))
    }
}
