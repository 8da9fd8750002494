//! Tables with a row for each learner and a column for each stream.

use eval::Summary;
use eval::stats::Estimate;
use report::words::quantity;
use report::{Cell, Table};
use stream_core::Task;

use crate::experiment::{Experiment, Results, Run};

/// How a measure is written.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Places(usize),
    /// A fraction, in hundredths.
    Percent,
    /// A number of any size.
    Unit,
}

impl Spelling {
    /// The mean over the runs, if each has the measure.
    fn estimate(self, runs: &[Run], measure: impl Fn(&Summary) -> Option<f64>) -> Option<Estimate> {
        let scale = if matches!(self, Self::Percent) { 100.0 } else { 1.0 };
        let values = runs.iter().map(|run| Some(scale * measure(run.summary()?)?));
        Estimate::of(&values.collect::<Option<Vec<_>>>()?)
    }

    fn spell(self, Estimate { mean, margin, .. }: Estimate) -> String {
        let spelled = match self {
            Self::Places(places) => format!("{mean:.places$}"),
            Self::Percent => format!("{mean:.2}"),
            Self::Unit => quantity(Some(mean)),
        };
        let Some(margin) = margin else { return spelled };
        match spelled.split_once('.').map_or(0, |(_, fraction)| fraction.len()) {
            _ if spelled.contains('e') => format!("{spelled} ± {margin:.1e}"),
            places => format!("{spelled} ± {margin:.places$}"),
        }
    }
}

pub(super) struct ByStream<'a> {
    results: &'a Results,
    streams: Vec<&'a str>,
    learners: Vec<&'a str>,
    second_rival: &'static str,
}

impl<'a> ByStream<'a> {
    /// For the streams of these tasks, if there are any. With no streams at all, it is for classes.
    pub fn new(experiment: &'a Experiment, results: &'a Results, tasks: &[Task]) -> Option<Self> {
        let plans = experiment.streams.iter().filter(|plan| tasks.contains(&plan.source.task()));
        let streams: Vec<_> = plans.map(|plan| &*plan.name).collect();
        let learners = experiment.learners.iter().map(|plan| &*plan.name).collect();
        let are_numbers = tasks == [Task::Regression];
        let second_rival = if are_numbers { "mean" } else { "majority" };
        (!streams.is_empty() || (experiment.streams.is_empty() && !are_numbers)).then_some(Self {
            results,
            streams,
            learners,
            second_rival,
        })
    }

    /// The lowest on each stream stands out.
    pub fn table(&self, spelling: Spelling, measure: fn(&Summary) -> Option<f64>) -> Table {
        self.fill(spelling, measure, true)
    }

    /// For a measure of which less is not better.
    pub fn plain_table(&self, spelling: Spelling, measure: fn(&Summary) -> Option<f64>) -> Table {
        self.fill(spelling, measure, false)
    }

    /// The learners' errors, and then those of any naive baseline that is not among them.
    pub fn errors(&self, spelling: Spelling) -> Table {
        let mut table = self.table(spelling, Summary::error);
        for (position, name) in ["no-change", self.second_rival].into_iter().enumerate() {
            let cells = self.streams.iter().map(|stream| {
                let error =
                    |runs| spelling.estimate(runs, |summary| summary.baselines()[position].1);
                self.runs_on(stream)
                    .find_map(error)
                    .map(|error| spelling.spell(error))
                    .unwrap_or_default()
            });
            if !self.learners.contains(&name) {
                table.push([format!("({name})")].into_iter().chain(cells));
            }
        }
        table
    }

    fn runs_on(&self, stream: &'a str) -> impl Iterator<Item = &'a [Run]> + Clone {
        self.learners.iter().map(move |learner| self.results.of(stream, learner))
    }

    fn fill(
        &self,
        spelling: Spelling,
        measure: fn(&Summary) -> Option<f64>,
        marks_lowest: bool,
    ) -> Table {
        let column = |&stream: &&'a str| -> Vec<Cell> {
            let estimates: Vec<_> =
                self.runs_on(stream).map(|runs| spelling.estimate(runs, measure)).collect();
            let lowest =
                estimates.iter().flatten().map(|own| own.mean).fold(f64::INFINITY, f64::min);
            let cells =
                self.runs_on(stream).zip(estimates).map(|(runs, estimate)| match estimate {
                    Some(own) => Cell::from(spelling.spell(own))
                        .strong_if(marks_lowest && own.mean == lowest),
                    None if runs.iter().any(|run| run.outcome.is_err()) => "failed".into(),
                    None => "".into(),
                });
            cells.collect()
        };
        let columns: Vec<_> = self.streams.iter().map(column).collect();
        let mut table = Table::new(["learner"].iter().chain(&self.streams));
        for (position, learner) in self.learners.iter().enumerate() {
            let cells = columns.iter().map(|cells| cells[position].clone());
            table.push([Cell::from(learner)].into_iter().chain(cells));
        }
        table
    }
}
