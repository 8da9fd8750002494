//! The finished runs of an experiment.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use eval::CurvePoint;
use eval::stats::Estimate;

use super::{Experiment, Run, journal};
use crate::Error;

/// Runs in the order of their experiment: by stream, then learner, then repeat.
#[derive(Clone, Debug)]
pub struct Results {
    runs: Vec<Run>,
    reused: usize,
}

impl Results {
    pub(super) fn in_order(
        experiment: &Experiment,
        runs: impl Iterator<Item = Run>,
        reused: usize,
    ) -> Self {
        let streams: HashMap<_, _> =
            experiment.streams.iter().map(|plan| &plan.name).zip(0..).collect();
        let learners: HashMap<_, _> =
            experiment.learners.iter().map(|plan| &plan.name).zip(0..).collect();
        let mut runs: Vec<Run> = runs.collect();
        runs.sort_by_cached_key(|run| {
            (streams.get(&run.stream), learners.get(&run.learner), run.repeat)
        });
        Self { runs, reused }
    }

    /// Puts together runs that were done elsewhere. Every run of the experiment must be among them;
    /// those of another definition are ignored.
    pub fn gather(
        experiment: &Experiment,
        runs: impl IntoIterator<Item = Run>,
    ) -> Result<Self, Error> {
        let mut by_fingerprint: HashMap<_, _> =
            runs.into_iter().map(|run| (run.fingerprint.clone(), run)).collect();
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for id in experiment.run_ids() {
            match by_fingerprint.remove(&experiment.fingerprint(id)) {
                Some(run) => found.push(run),
                None => missing.push(id),
            }
        }
        if let Some(first) = missing.first() {
            return Err(Error::Experiment(format!(
                "{} of {} runs are missing, starting with `{}` on `{}`; run every shard on this same definition, then merge",
                missing.len(),
                experiment.run_count(),
                experiment.learners[first.learner].name,
                experiment.streams[first.stream].name,
            )));
        }
        Ok(Self::in_order(experiment, found.into_iter(), experiment.run_count()))
    }

    /// Gathers the runs that shards have left in their output folders.
    pub fn merge(experiment: &Experiment, folders: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let wanted: HashSet<String> =
            experiment.run_ids().map(|id| experiment.fingerprint(id)).collect();
        let mut runs = HashMap::new();
        for folder in folders {
            journal::read(folder.as_ref(), |fingerprint| wanted.contains(fingerprint), &mut runs)?;
        }
        Self::gather(experiment, runs.into_values())
    }

    /// Every run.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// How many of the runs were found finished instead of being done.
    pub fn reused(&self) -> usize {
        self.reused
    }

    /// The runs of one learner on one stream, by repeat.
    pub fn of(&self, stream: &str, learner: &str) -> &[Run] {
        let matches = |run: &Run| run.stream == stream && run.learner == learner;
        let from = &self.runs[self.runs.iter().position(matches).unwrap_or(self.runs.len())..];
        &from[..from.partition_point(matches)]
    }

    /// The final error rates of those runs by repeat, or for numbers their mean absolute errors;
    /// `None` if any is lacking.
    pub fn errors(&self, stream: &str, learner: &str) -> Option<Vec<f64>> {
        let runs = self.of(stream, learner);
        runs.first().and(runs.iter().map(|run| run.summary()?.error()).collect())
    }

    /// The mean of those errors.
    pub fn error(&self, stream: &str, learner: &str) -> Option<Estimate> {
        Estimate::of(&self.errors(stream, learner)?)
    }

    /// At each row of those runs' curves, the `reading` of every repeat that has one.
    pub fn curve(
        &self,
        stream: &str,
        learner: &str,
        reading: impl Fn(&CurvePoint) -> Option<f64>,
    ) -> Vec<(u64, Vec<f64>)> {
        let curves: Vec<_> = self
            .of(stream, learner)
            .iter()
            .filter_map(Run::summary)
            .map(|s| s.curve.points())
            .collect();
        let across = |(position, point): (usize, &CurvePoint)| {
            (point.row, curves.iter().filter_map(|curve| reading(curve.get(position)?)).collect())
        };
        curves.first().map_or_else(Vec::new, |first| first.iter().enumerate().map(across).collect())
    }
}
