//! Several learners on one input, best first.

use eval::Summary;
use report::Table;
use report::words::{bytes, count, decimal, percent, quantity};
use serde::{Serialize, Serializer};
use stream_core::{Batch, SpecError, Task};
use stream_io::{Input, Reader, Schema};

use super::json::Metrics;
use crate::any_recipe::AnyRecipe;
use crate::{Contest, Error, Finish, Options};

/// Learners to be ranked on one pass over an input. By default they are a spread of those for the
/// input's task.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    specs: Vec<String>,
    /// The task that one of them leaves no choice of.
    task: Option<Task>,
}

/// How the learners came out, the least error first. It serialises to the array of
/// `driftline compare --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Each learner's spec as it was given, and its result.
    pub learners: Vec<(String, Finish)>,
    task: Task,
    class_names: Vec<String>,
}

fn default_learners(task: Task) -> &'static str {
    match task {
        Task::Binary => "auto,ftrl-adp,scale:base=ftrl-adp,ftrl-proximal,pa1,cw,naive-bayes,ddm-ht",
        Task::Multiclass => "auto,scale:base=ftrl-proximal,pa1,naive-bayes,hoeffding-tree",
        Task::Regression => "auto,rls,sgd,pa1",
    }
}

impl Comparison {
    /// From specs that are separated by commas. The task's trivial rivals are always added.
    pub fn new(specs: &str) -> Result<Self, SpecError> {
        let (specs, mut task) = (split_specs(specs), None);
        for spec in &specs {
            task = task.or(AnyRecipe::sole_task(spec)?);
        }
        Ok(Self { specs, task })
    }

    /// The trivial rivals are in the ranking so that copying labels is not mistaken for learning.
    fn specs_for(&self, task: Task) -> Vec<String> {
        let mut specs = if self.specs.is_empty() {
            split_specs(default_learners(task))
        } else {
            self.specs.clone()
        };
        for trivial in ["no-change", if task == Task::Regression { "mean" } else { "majority" }] {
            if !specs.iter().any(|spec| spec == trivial) {
                specs.push(trivial.to_owned());
            }
        }
        specs
    }

    /// Reads `input` once, and ranks the learners.
    pub fn run(&self, input: &Input, options: &Options) -> Result<Ranking, Error> {
        let ((mut reader, mut contest), mut batch) = (self.open(input, options)?, Batch::default());
        while reader.fill(&mut batch)? {
            contest.feed(&batch);
        }
        Ok(self.rank(contest, &reader.schema()))
    }

    /// The first step of [`run`](Self::run), for a caller that shows progress.
    #[doc(hidden)]
    pub fn open(&self, input: &Input, options: &Options) -> Result<(Reader, Contest), Error> {
        let mut read = options.read.clone();
        read.task = read.task.or(self.task);
        let reader = options.timing.open_for_new_model(input, &read)?;
        let task = reader.task();
        options.check_for(task)?;
        let timing = options.timing.for_new_model(task, &read)?;
        options.timing.check_input(timing, &reader.schema())?;
        let build = |spec: &String| AnyRecipe::new(spec, task)?.build_covering(options.coverage);
        let learners: Vec<_> = self.specs_for(task).iter().map(build).collect::<Result<_, _>>()?;
        Ok((reader, Contest::of_any_task(learners, timing, options.scoring)))
    }

    /// Its last step, with the schema of the whole input.
    #[doc(hidden)]
    pub fn rank(&self, contest: Contest, schema: &Schema) -> Ranking {
        let (task, class_names) =
            (schema.task(), schema.class_names().map(str::to_owned).collect());
        let mut learners: Vec<_> = self.specs_for(task).into_iter().zip(contest.finish()).collect();
        let error = |finish: &Finish| {
            finish.outcome.as_ref().map_or(f64::INFINITY, |run| run.summary.error().unwrap_or(0.0))
        };
        learners.sort_by(|(_, one), (_, other)| error(one).total_cmp(&error(other)));
        Ranking { learners, task, class_names }
    }
}

fn score_names(task: Task) -> &'static [&'static str] {
    match task {
        Task::Binary => &["error", "recent error", "log loss", "AUC"],
        Task::Multiclass => &["error", "recent error", "log loss", "macro F1"],
        Task::Regression => &["MAE", "recent MAE", "RMSE", "coverage", "interval width"],
    }
}

fn score_cells(summary: &Summary) -> Vec<String> {
    match &summary.regression {
        Some(numbers) => vec![
            quantity(numbers.model.mae),
            quantity(numbers.model.recent_mae),
            quantity(numbers.model.rmse),
            percent(numbers.coverage),
            quantity(numbers.width),
        ],
        None => vec![
            percent(summary.model.error_rate),
            percent(summary.model.recent_error_rate),
            decimal(summary.log_loss),
            decimal(summary.multiclass.as_ref().map_or(summary.auc, |own| own.model.macro_f1)),
        ],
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
        let names =
            [&["rank", "learner"], score_names(self.task), &["rows a second", "model size"]];
        let mut table = Table::new(names.concat());
        for (rank, (spec, finish)) in (1_u32..).zip(&self.learners) {
            let cells = match &finish.outcome {
                Err(cause) => vec![format!("failed: {cause}")],
                Ok(run) => {
                    let speed = rows_per_second(finish).map(|speed| count(speed as u64));
                    [
                        score_cells(&run.summary),
                        vec![speed.unwrap_or_default(), bytes(run.model_bytes)],
                    ]
                    .concat()
                }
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
                metrics: Box::new(Metrics::new(learner, &run.summary, &self.class_names)),
                rows_per_second: rows_per_second(finish),
                model_bytes: run.model_bytes,
            },
        }))
    }
}
