//! Running an experiment's file, and reading its results. Errors are in percent throughout.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use driftline::experiment::{Experiment, Results, Runner, Source};
use driftline::{Example, Learner, RowBuf};
use eval::stats::Estimate;
use eval::{CurvePoint, Summary};
use report::{Axis, Chart, Series};
use synth::{ChangePoint, Definition};

use crate::workspace;

pub type Rows = Vec<(RowBuf, bool)>;

/// One of `experiments/`.
pub fn load(name: &str) -> Result<Experiment> {
    workspace::experiment(name, |_| None)
}

/// An experiment in which every run succeeded.
pub struct Study {
    pub experiment: Experiment,
    pub results: Results,
}

impl Study {
    pub fn run(experiment: Experiment) -> Result<Self> {
        let results = Runner::default().run(&experiment)?;
        for run in results.runs() {
            if let Err(fault) = &run.outcome {
                bail!("`{}` failed on `{}`: {fault}", run.learner, run.stream);
            }
        }
        Ok(Self { experiment, results })
    }

    pub fn streams(&self) -> Vec<&str> {
        self.experiment.streams.iter().map(|plan| plan.name.as_str()).collect()
    }

    pub fn learners(&self) -> Vec<&str> {
        self.experiment.learners.iter().map(|plan| plan.name.as_str()).collect()
    }

    /// Each learner's value of a parameter.
    pub fn values_of(&self, key: &str) -> Result<Vec<String>> {
        let values = self.experiment.learners.iter().map(|plan| {
            let value = plan.binary_recipe()?.spec().get(key).map(str::to_owned);
            value.with_context(|| format!("`{}` has no `{key}`", plan.name))
        });
        values.collect()
    }

    /// A reading of each repeat.
    pub fn each(&self, stream: &str, learner: &str, read: impl Fn(&Summary) -> f64) -> Vec<f64> {
        self.results.of(stream, learner).iter().filter_map(|run| run.summary().map(&read)).collect()
    }

    pub fn errors(&self, stream: &str, learner: &str) -> Vec<f64> {
        self.each(stream, learner, |run| percent(run.model.errors, run.rows))
    }

    /// The change points of the first stream.
    pub fn changes(&self) -> &[ChangePoint] {
        &self.results.runs()[0].change_points
    }

    /// The mean `reading` over time on the first stream.
    pub fn series(&self, learner: &str, reading: fn(&CurvePoint) -> f64) -> Series {
        let runs = self.results.of(self.streams()[0], learner).iter();
        let curves: Vec<_> = runs.filter_map(|run| Some(run.summary()?.curve.windows())).collect();
        let point = |at: usize| {
            let readings: Vec<_> = curves.iter().map(|curve| reading(&curve[at])).collect();
            (curves[0][at].row as f64, mean(&readings))
        };
        Series::new(learner, (0..curves[0].len()).map(point))
    }
}

/// An empty chart over rows, with the changes marked.
pub fn timeline(title: &str, y: &str, changes: &[ChangePoint]) -> Chart {
    let mut marks: Vec<_> = changes
        .iter()
        .flat_map(|change| [change.position, change.position + change.duration])
        .collect();
    marks.dedup();
    Chart::new(title, Axis::new("rows"), Axis::new(y).including(0.0))
        .marks("change", marks.into_iter().map(|row| row as f64))
}

/// The `reading` of each stretch of a run's curve that ends within `rows`.
pub fn readings(run: &Summary, rows: Range<u64>, reading: fn(&CurvePoint) -> f64) -> Vec<f64> {
    let windows = run.curve.windows();
    windows.iter().filter(|point| rows.contains(&(point.row - 1))).map(reading).collect()
}

pub fn error_of(point: &CurvePoint) -> f64 {
    percent(point.errors, point.scored)
}

pub fn gauge_of(point: &CurvePoint) -> f64 {
    point.gauge.unwrap_or(f64::NAN)
}

pub fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole as f64
}

pub fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

pub fn position_of_least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// Whether the 95% interval of the paired differences lies below zero.
pub fn is_clearly_lower(these: &[f64], those: &[f64]) -> bool {
    let differences: Vec<_> = these.iter().zip(those).map(|(this, that)| this - that).collect();
    Estimate::of(&differences).is_some_and(|gap| gap.margin.is_some_and(|m| gap.mean + m < 0.0))
}

/// A table row: a name, then numbers.
pub fn cells(name: &str, values: impl IntoIterator<Item = f64>, decimals: usize) -> Vec<String> {
    let numbers = values.into_iter().map(|value| format!("{value:.decimals$}"));
    std::iter::once(name.to_owned()).chain(numbers).collect()
}

pub fn definition(experiment: &Experiment, stream: usize) -> Result<&Definition> {
    match experiment.streams.get(stream).map(|plan| &plan.source) {
        Some(Source::Generated(definition)) => Ok(definition),
        _ => bail!("stream {} of `{}` must be a generator", stream + 1, experiment.title),
    }
}

/// The rows that the experiment's runner would draw.
pub fn draw(experiment: &Experiment, stream: usize, repeat: u32) -> Result<Rows> {
    let definition = definition(experiment, stream)?;
    Ok(definition.stream(experiment.seed_of(&experiment.streams[stream].name, repeat)).collect())
}

/// The error on rows that are not learned.
pub fn held_out_error(learner: &dyn Learner, rows: &[(RowBuf, bool)]) -> f64 {
    let misses = rows.iter().filter(|(row, label)| (learner.predict(row.as_row()) > 0.5) != *label);
    percent(misses.count() as u64, rows.len() as u64)
}

/// Errors on an experiment's second stream, taken now and then while learning its first.
pub struct Probes {
    pub changes: Vec<ChangePoint>,
    every: usize,
    /// By learner: its name, and its errors by repeat and then by moment.
    learners: Vec<(String, Vec<Vec<f64>>)>,
}

impl Probes {
    pub fn take(experiment: &Experiment, every: usize) -> Result<Self> {
        let mut learners: Vec<_> =
            experiment.learners.iter().map(|plan| (plan.name.clone(), Vec::new())).collect();
        for repeat in 0..experiment.repeats {
            let (training, test) = (draw(experiment, 0, repeat)?, draw(experiment, 1, repeat)?);
            for (plan, (_, repeats)) in experiment.learners.iter().zip(&mut learners) {
                let mut model = plan.binary_recipe()?.build();
                let errors = training.chunks(every).map(|rows| {
                    for (row, label) in rows {
                        model.learn(Example::new(row.as_row(), *label));
                    }
                    held_out_error(&*model, &test)
                });
                repeats.push(errors.collect());
            }
        }
        let changes = definition(experiment, 0)?.stream(0).change_points();
        Ok(Self { changes, every, learners })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.learners.iter().map(|(name, _)| name.as_str())
    }

    /// Each repeat's error at the last probe within the first `rows` rows.
    pub fn at(&self, learner: &str, rows: u64) -> Vec<f64> {
        let repeats = self.learners.iter().filter(|(name, _)| name == learner).flat_map(|l| &l.1);
        repeats.map(|errors| errors[rows as usize / self.every - 1]).collect()
    }

    pub fn chart(&self, title: &str) -> Chart {
        let empty = timeline(title, "error %", &self.changes);
        self.learners.iter().fold(empty, |chart, (name, repeats)| {
            let moments = (1..=repeats[0].len()).map(|moment| (moment * self.every) as u64);
            chart
                .line(Series::new(name, moments.map(|row| (row as f64, mean(&self.at(name, row))))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_steady_gap_is_clear_and_a_large_unsteady_one_is_not() {
        assert!(is_clearly_lower(&[10.0, 20.0, 30.0], &[10.5, 20.6, 30.4]));
        assert!(!is_clearly_lower(&[10.0, 20.0, 30.0], &[30.0, 19.0, 35.0]));
        assert!(!is_clearly_lower(&[1.0], &[9.0]));
    }
}
