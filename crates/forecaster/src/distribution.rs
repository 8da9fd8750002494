//! The forecast of one step of one series.

use quantiles::normal::Knots;
use quantiles::{KNOT_COUNT, KNOTS, Level, Range};
use tracker::Estimate;

use crate::local::statistics::{mean, quantile_among};

/// The distribution of a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    pub(crate) centre: f64,
    pub(crate) unit: f64,
    /// From the centre, in units.
    pub(crate) estimate: Estimate,
    pub(crate) range: Range,
}

impl Distribution {
    /// That of some `labels`, of which there is at least one.
    pub fn of_sample(mut labels: Vec<f64>) -> Self {
        labels.sort_by(f64::total_cmp);
        let centre = quantile_among(&labels, 0.5);
        let unit = (labels[labels.len() - 1] - labels[0]).max(f64::MIN_POSITIVE);
        let value = |at| {
            KNOTS.get(at).map_or_else(
                || mean(labels.iter().copied()),
                |&level| quantile_among(&labels, level),
            )
        };
        let estimate = std::array::from_fn(|at| ((value(at) - centre) / unit) as f32);
        Self { centre, unit, estimate, range: range_of(&labels) }
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        (self.centre + self.unit * f64::from(self.estimate[KNOT_COUNT])).max(self.range.floor) + 0.0
    }

    /// The quantile at a level. That at a higher level is never lower.
    pub fn quantile(&self, level: Level) -> f64 {
        let knots: &Knots = self.estimate.first_chunk().expect("the knots come first");
        self.range.nearest(self.centre + self.unit * level.among(knots))
    }
}

/// Quantiles are whole if these labels are, and not negative unless one is.
pub(crate) fn range_of(labels: &[f64]) -> Range {
    let floor = if labels.iter().any(|&it| it < 0.0) { f64::NEG_INFINITY } else { 0.0 };
    Range {
        floor,
        is_whole: labels.iter().all(|it| it.is_nan() || it.fract() == 0.0),
        ..Range::ALL
    }
}
