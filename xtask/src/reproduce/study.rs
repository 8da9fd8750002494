//! An experiment of `experiments/` with its results, read as the paper reads them.

use anyhow::{Result, bail};
use driftline::Spec;
use driftline::experiment::{Experiment, LearnerPlan, Results, Run, Runner};
use eval::stats::{Estimate, Friedman};
use eval::{CurvePoint, Summary};
use indicatif::{ProgressBar, ProgressStyle};

/// The name that the experiments give a generated stream.
pub fn in_profile(stream: &str, profile: &str) -> String {
    format!("{stream}:profile={profile}")
}

/// The stream and profile in such a name.
pub fn split_profile(name: &str) -> (String, String) {
    let spec = name.parse().unwrap_or_else(|_| Spec::named(name));
    (spec.name().to_owned(), spec.get("profile").unwrap_or_default().to_owned())
}

/// An experiment in which every run succeeded. Errors are in percent, and a learner with a grid
/// stands for its best setting on the stream in question.
pub struct Study {
    pub experiment: Experiment,
    pub results: Results,
}

impl Study {
    /// Does every run afresh.
    pub fn run(experiment: Experiment, threads: usize) -> Result<Self> {
        let runs = experiment.run_count();
        eprintln!("{}: {runs} runs", experiment.title);
        let style = ProgressStyle::with_template("  {bar:30} {pos}/{len}, {eta} left")?;
        let bar = ProgressBar::new(runs as u64).with_style(style);
        let advance = |runs| bar.inc(runs);
        let mut runner = Runner::default();
        runner.threads = threads;
        runner.progress = Some(&advance);
        let results = runner.run(&experiment)?;
        bar.finish_and_clear();
        if let Some(run) = results.runs().iter().find(|run| run.error_rate().is_none()) {
            let cause = run.outcome.as_ref().err().map_or("no row has a label", String::as_str);
            bail!("`{}` failed on `{}`: {cause}", run.learner, run.stream);
        }
        Ok(Self { experiment, results })
    }

    /// The first draw of each stream again, with one learner and a curve point at every row.
    pub fn trace(&self, learner: &str, threads: usize) -> Result<Self> {
        let mut experiment = self.experiment.clone();
        experiment.title = format!("The decay of {learner}, row by row");
        experiment.learners.retain(|plan| plan.name == learner);
        (experiment.repeats, experiment.scoring.curve_points) = (1, 1 << 20);
        Self::run(experiment, threads)
    }

    /// Fails unless the experiment's file still has what a report is about to ask for.
    pub fn require(&self, streams: &[String], learners: &[&str]) -> Result<()> {
        let absent_stream = streams.iter().map(String::as_str).find(|name| !self.has(name));
        let groups = self.learners();
        match absent_stream.or(learners.iter().copied().find(|name| !groups.contains(name))) {
            Some(name) => bail!("the report needs `{name}` in \"{}\"", self.experiment.title),
            None => Ok(()),
        }
    }

    pub fn streams(&self) -> impl Iterator<Item = &str> {
        self.experiment.streams.iter().map(|plan| plan.name.as_str())
    }

    pub fn has(&self, stream: &str) -> bool {
        self.streams().any(|name| name == stream)
    }

    /// One name for each entry of the file, with or without a grid.
    pub fn learners(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.experiment.learners.iter().map(|plan| &*plan.group).collect();
        names.dedup();
        names
    }

    /// Each setting of a learner, with its mean error.
    pub fn grid(&self, stream: &str, learner: &str) -> Vec<(&LearnerPlan, f64)> {
        let plans = self.experiment.learners.iter().filter(|plan| plan.group == learner);
        let error = |plan: &LearnerPlan| self.results.error(stream, &plan.name);
        plans.filter_map(|plan| Some((plan, 100.0 * error(plan)?.mean))).collect()
    }

    /// The first setting with the lowest mean error.
    pub fn best(&self, stream: &str, learner: &str) -> &LearnerPlan {
        let best = self.grid(stream, learner).into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        best.expect("reports ask only for the streams and learners that they require").0
    }

    pub fn runs(&self, stream: &str, learner: &str) -> &[Run] {
        self.results.of(stream, &self.best(stream, learner).name)
    }

    pub fn summaries(&self, stream: &str, learner: &str) -> Vec<&Summary> {
        self.runs(stream, learner).iter().filter_map(Run::summary).collect()
    }

    /// The final error of each seed.
    pub fn errors(&self, stream: &str, learner: &str) -> Vec<f64> {
        let rates = self.runs(stream, learner).iter().filter_map(Run::error_rate);
        rates.map(|rate| 100.0 * rate).collect()
    }

    pub fn error(&self, stream: &str, learner: &str) -> Estimate {
        estimate(&self.errors(stream, learner))
    }

    /// At each row of the curves, every seed's `reading`.
    pub fn curve(
        &self,
        stream: &str,
        learner: &str,
        reading: impl Fn(&CurvePoint) -> Option<f64>,
    ) -> Vec<(u64, Vec<f64>)> {
        self.results.curve(stream, &self.best(stream, learner).name, reading)
    }

    /// At each row of the curves, every seed's cumulative error.
    pub fn error_curve(&self, stream: &str, learner: &str) -> Vec<(u64, Vec<f64>)> {
        self.curve(stream, learner, |point| Some(100.0 * point.error_rate()))
    }

    /// Table 2's measure: the mean and deviation over time of the seeds' mean cumulative error.
    pub fn error_over_time(&self, stream: &str, learner: &str) -> Estimate {
        let curve = self.error_curve(stream, learner);
        over_rows(curve.iter().map(|(row, errors)| (*row, estimate(errors).mean)))
    }

    /// Friedman's test on final errors, with one block for each seed.
    pub fn friedman(&self, stream: &str, learners: &[&str]) -> Result<Friedman> {
        let errors: Vec<_> = learners.iter().map(|learner| self.errors(stream, learner)).collect();
        let block = |seed| errors.iter().map(|errors: &Vec<f64>| errors[seed]).collect();
        Ok(Friedman::test(&(0..errors[0].len()).map(block).collect::<Vec<_>>())?)
    }
}

/// The estimate from a sample that has at least one value.
pub fn estimate(sample: &[f64]) -> Estimate {
    Estimate::of(sample).expect("every stream is run at least once")
}

/// A curve's points are unevenly spaced, so the rows between them are filled in along straight lines.
fn over_rows(points: impl Iterator<Item = (u64, f64)>) -> Estimate {
    let mut values: Vec<f64> = Vec::new();
    for (row, value) in points {
        let (from, steps) = (values.last().copied().unwrap_or(value), row - values.len() as u64);
        values.extend((1..=steps).map(|step| from + (value - from) * step as f64 / steps as f64));
    }
    estimate(&values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_counts_once_however_the_points_are_spaced() {
        // The rows are 10, 4, 3, 2, 1.
        let estimate = over_rows([(1, 10.0), (2, 4.0), (5, 1.0)].into_iter());
        assert_eq!((estimate.mean, estimate.deviation), (4.0, 12.5_f64.sqrt()));
    }
}
