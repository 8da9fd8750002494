//! Several learners on one input, best first.

use eval::{CurvePoint, Policy, RegressionSummary, Summary};
use report::words::{bytes, count, decimal, percent, quantity};
use report::{Axis, Chart, Page, Series, Table};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use stream_core::{Batch, Message, SpecError, Task, message};
use stream_io::{Input, Reader, Schema};

use super::RankBy;
use super::decisions::{amount, cheaper_constant, rare_class, rarity};
use super::json::add_metrics;
use crate::contest::Contest;
use crate::engine::set_coverage;
use crate::model::ModelRecipe;
use crate::{Error, Finish, Options};

/// Learners to be ranked on one pass over an input. By default they are a spread of those for the
/// input's task.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    specs: Vec<String>,
    /// The task that one of them leaves no choice of.
    task: Option<Task>,
    rank_by: Option<RankBy>,
}

/// How the learners came out, the best first. It serialises to the array of
/// `driftline compare --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Each learner's spec as it was given, and its result.
    pub learners: Vec<(String, Finish)>,
    /// What put them in that order.
    pub rank_by: RankBy,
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
    /// From specs that are separated by commas. The task's naive baselines are always added.
    pub fn new(specs: &str) -> Result<Self, SpecError> {
        let (specs, mut task) = (split_specs(specs), None);
        for spec in &specs {
            task = task.or(ModelRecipe::sole_task(spec)?);
        }
        Ok(Self { specs, task, rank_by: None })
    }

    /// Sets the order. By default it goes by cost if the options have costs, by precision if they
    /// have an alert rate, and otherwise by error.
    #[must_use]
    pub fn ranked_by(self, score: impl Into<Option<RankBy>>) -> Self {
        Self { rank_by: score.into(), ..self }
    }

    /// The naive baselines are in the ranking so that copying labels is not mistaken for learning.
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
    pub fn open(&self, input: &Input, options: &Options) -> Result<(Reader, Contest), Error> {
        let (mut read, policy) = (options.read.clone(), options.policy(None)?);
        read.task = read.task.or(self.task);
        let reader = options.timing.open_for_new_model(input, &read)?;
        let task = reader.task();
        options.check_for(task)?;
        self.rank_by.iter().try_for_each(|score| score.check_for(task, policy))?;
        let timing = options.timing.for_new_model(task, &read)?;
        options.timing.check_input(timing, &reader.schema())?;
        let build = |spec: &String| {
            let mut learner = ModelRecipe::new(spec, task)?.build();
            policy.into_iter().for_each(|policy| learner.set_policy(policy));
            options.quantiles.iter().for_each(|levels| learner.set_quantiles(levels.clone()));
            set_coverage(&mut learner, options.coverage).map(|()| learner)
        };
        let learners: Vec<_> = self.specs_for(task).iter().map(build).collect::<Result<_, _>>()?;
        Ok((reader, Contest::new(learners, timing, options.scoring)))
    }

    /// Its last step, with the schema of the whole input.
    pub fn rank(&self, contest: Contest, schema: &Schema) -> Ranking {
        let (task, class_names) =
            (schema.task(), schema.class_names().map(str::to_owned).collect());
        let mut learners: Vec<_> = self.specs_for(task).into_iter().zip(contest.finish()).collect();
        let policy = summaries(&learners).find_map(|summary| summary.decisions?.policy);
        let rank_by = self.rank_by.unwrap_or(RankBy::suiting(policy));
        let loss = |finish: &Finish| {
            let run = finish.outcome.as_ref();
            run.map_or(f64::INFINITY, |run| rank_by.loss(&run.summary).unwrap_or(f64::MAX))
        };
        learners.sort_by(|(_, one), (_, other)| loss(one).total_cmp(&loss(other)));
        Ranking { learners, rank_by, task, class_names }
    }
}

fn summaries(learners: &[(String, Finish)]) -> impl Iterator<Item = &Summary> {
    learners.iter().filter_map(|(_, finish)| Some(&finish.outcome.as_ref().ok()?.summary))
}

/// A heading, and how to fill a cell.
type Column = (&'static str, fn(&Summary) -> String);

fn columns(task: Task, rank_by: RankBy, policy: Option<Policy>) -> Vec<Column> {
    fn of_numbers(run: &Summary, score: fn(&RegressionSummary) -> Option<f64>) -> Option<f64> {
        run.regression.as_deref().and_then(score)
    }
    let numbers: [Column; 5] = [
        ("MAE", |run| quantity(run.error())),
        ("recent MAE", |run| quantity(of_numbers(run, |own| own.model.recent_mae))),
        ("RMSE", |run| quantity(of_numbers(run, |own| own.model.rmse))),
        ("coverage", |run| percent(of_numbers(run, |own| own.coverage))),
        ("interval width", |run| quantity(of_numbers(run, |own| own.width))),
    ];
    let classes: [Column; 3] = [
        ("error", |run| percent(run.model.error_rate)),
        ("recent error", |run| percent(run.model.recent_error_rate)),
        ("log loss", |run| decimal(run.log_loss)),
    ];
    let f1: fn(&Summary) -> String = |run| decimal(RankBy::F1.loss(run).map(f64::abs));
    let areas: [Column; 2] =
        [("AUC", |run| decimal(run.auc)), ("PR AUC", |run| decimal(run.pr_auc))];
    let served: [Column; 3] = [
        ("precision", |run| percent(run.model.precision)),
        ("recall", |run| percent(run.model.recall)),
        match policy.and_then(Policy::costs) {
            Some(_) if rank_by != RankBy::F1 => {
                ("cost", |run| RankBy::Cost.loss(run).map(amount).unwrap_or_default())
            }
            _ => ("F1", f1),
        },
    ];
    let goes_by_yeses = matches!(rank_by, RankBy::Precision | RankBy::Recall | RankBy::F1);
    match task {
        Task::Binary if goes_by_yeses || policy.is_some() => {
            [&served[..], &classes, &areas].concat()
        }
        Task::Binary => [&classes[..], &areas].concat(),
        Task::Multiclass => [&classes[..], &[("macro F1", f1)]].concat(),
        Task::Regression => numbers.to_vec(),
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
    /// What would make the order easy to misread.
    pub fn warnings(&self) -> Vec<Message> {
        let Some(summary) = summaries(&self.learners).next() else { return Vec::new() };
        let goes_by_error = matches!(self.rank_by, RankBy::Error | RankBy::RecentError);
        let remedy = match rare_class(summary) {
            Some(true) => {
                message!("{--rank-by pr-auc}, or give costs with {--cost-fp} and {--cost-fn}")
            }
            _ => message!("{--rank-by auc} or {--rank-by log-loss}"),
        };
        let rarity = rarity(summary).filter(|_| goes_by_error);
        let advice = rarity.map(|rarity| message!("{}. Use {}", rarity, remedy));
        advice.into_iter().chain(super::warnings::arrival_warnings(summary, &[])).collect()
    }

    /// A table for a terminal.
    pub fn text(&self) -> String {
        let gap = if self.rank_by == RankBy::Error { "" } else { "\n" };
        self.notes().iter().fold(self.table().text() + gap, |text, note| text + note + "\n")
    }

    /// The same as a self-contained page about an input of this `name`, with each learner's errors.
    pub fn page(&self, name: &str) -> String {
        let mut page = Page::new(&format!("Learners on {name}"));
        for warning in self.warnings() {
            page.warning(&format!("Warning: {warning}."));
        }
        page.table(&self.table());
        self.notes().iter().for_each(|note| _ = page.paragraph(note));
        let unit = if self.task == Task::Regression { "MAE" } else { "error, %" };
        let mut chart = Chart::new(
            "Over all the labels so far",
            Axis::new("rows"),
            Axis::new(unit).including(0.0),
        );
        for (spec, finish) in &self.learners {
            let points = finish.outcome.iter().flat_map(|run| run.summary.curve.points());
            let rows = points.clone().last().map_or(0, |last| last.row);
            let error = |point: &CurvePoint| {
                let sum = point.absolute_errors.map_or(100.0 * point.errors as f64, |sums| sums[0]);
                (point.row as f64, sum / point.scored as f64)
            };
            // The first few rows would set the scale.
            chart =
                chart.line(Series::new(spec, points.filter(|it| 20 * it.row >= rows).map(error)));
        }
        page.chart(chart).html()
    }

    fn table(&self) -> Table {
        let decisions = summaries(&self.learners).find_map(|summary| summary.decisions);
        let columns = columns(self.task, self.rank_by, decisions.and_then(|own| own.policy));
        let names = columns.iter().map(|(name, _)| *name).chain(["rows a second", "model size"]);
        let mut table = Table::new(["rank", "learner"].into_iter().chain(names));
        for (rank, (spec, finish)) in (1_u32..).zip(&self.learners) {
            let cells = match &finish.outcome {
                Err(cause) => vec![format!("failed: {cause}")],
                Ok(run) => {
                    let speed = rows_per_second(finish).map(|speed| count(speed as u64));
                    [
                        columns.iter().map(|(_, cell)| cell(&run.summary)).collect(),
                        vec![speed.unwrap_or_default(), bytes(run.model_bytes)],
                    ]
                    .concat()
                }
            };
            table.push([rank.to_string(), spec.clone()].into_iter().chain(cells));
        }
        table
    }

    fn notes(&self) -> Vec<String> {
        let decisions = summaries(&self.learners).find_map(|summary| summary.decisions);
        let order =
            (self.rank_by != RankBy::Error).then(|| format!("ranked by {}", self.rank_by.name()));
        let constant = decisions.as_ref().and_then(cheaper_constant);
        let cost = constant
            .map(|(answer, cost)| format!("always saying {answer} would cost {}", amount(cost)));
        order.into_iter().chain(cost).collect()
    }
}

/// One learner of a ranking.
struct Place<'a> {
    learner: &'a str,
    finish: &'a Finish,
    class_names: &'a [String],
}

impl Serialize for Place<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("learner", self.learner)?;
        match &self.finish.outcome {
            Err(failure) => map.serialize_entry("failure", failure)?,
            Ok(run) => {
                add_metrics(&mut map, &run.summary, self.class_names)?;
                map.serialize_entry("rows_per_second", &rows_per_second(self.finish))?;
                map.serialize_entry("model_bytes", &run.model_bytes)?;
            }
        }
        map.end()
    }
}

impl Serialize for Ranking {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { learners, class_names, .. } = self;
        out.collect_seq(learners.iter().map(|(learner, finish)| Place {
            learner,
            finish,
            class_names,
        }))
    }
}
