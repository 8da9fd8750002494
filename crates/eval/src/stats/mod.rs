//! Tests of whether learners differ, after Demšar (2006). Lower scores are better throughout.

mod friedman;
mod nemenyi;
mod wilcoxon;

pub use friedman::Friedman;
use statrs::distribution::{ContinuousCDF, StudentsT};
pub use wilcoxon::{Wilcoxon, holm};

/// Data that a test cannot be run on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StatsError(&'static str);

/// The mean of a sample, with its spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation; 0 for a single value.
    pub deviation: f64,
    /// Half the width of Student's 95% interval for the mean; `None` for a single value.
    pub margin: Option<f64>,
}

impl Estimate {
    /// The estimate from a sample, unless it is empty.
    pub fn of(sample: &[f64]) -> Option<Self> {
        let count = sample.len() as f64;
        let mean = crate::metrics::ratio::ratio(sample.iter().sum(), count)?;
        let squares: f64 = sample.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / (count - 1.0).max(1.0)).sqrt();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).ok();
        let margin = student.map(|student| student.inverse_cdf(0.975) * deviation / count.sqrt());
        Some(Self { mean, deviation, margin })
    }
}

/// Ranks from 1, with ties sharing their mean, and the sum of `t³ - t` over the groups of ties.
fn rank(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut ties, mut before) = (vec![0.0; values.len()], 0.0, 0.0);
    for group in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let size = group.len() as f64;
        group.iter().for_each(|&index| ranks[index] = before + (size + 1.0) / 2.0);
        ties += size * size * size - size;
        before += size;
    }
    (ranks, ties)
}
