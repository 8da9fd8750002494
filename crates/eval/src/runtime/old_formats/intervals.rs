//! A regressor's record of labels from when all rows had one interval, frozen.

use quantiles::{Spread, Support};
use serde::{Deserialize, Serialize};
use statrs::function::erf::erf_inv;
use stream_core::math::exp;
use stream_core::{Section, StateError, StateReader};

const LEAST: Section = Section::new("least", 1);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Labels {
    pub labels: u64,
    pub learned: u64,
    pub last: f64,
    pub mean: f64,
    interval: Interval,
    batch_interval: Interval,
    floor: Floor,
    /// The floor of the negated labels.
    ceiling: Floor,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Interval {
    coverage: f64,
    /// With the correction, the logarithm of the half-width.
    tracked: Option<f64>,
    correction: f64,
    last_error: f64,
    residuals: u32,
    misses_in_a_row: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Floor {
    lowest: f64,
    hits: u32,
    labels_since_hit: u32,
}

#[derive(Serialize, Deserialize)]
struct Least {
    label: Option<f64>,
    labels_since: u32,
}

impl Labels {
    pub fn coverage(&self) -> f64 {
        self.interval.coverage
    }

    /// Normal ones, with the widths that the intervals had.
    pub fn spreads(&self) -> [Spread; 2] {
        [self.interval, self.batch_interval].map(|it| {
            let deviations = std::f64::consts::SQRT_2 * erf_inv(it.coverage);
            let half_width = it.tracked.map_or(0.0, |tracked| exp(tracked + it.correction));
            Spread::normal(half_width / deviations)
        })
    }

    /// Reads the section that follows.
    pub fn support(&self, input: &mut StateReader<'_>) -> Result<Support, StateError> {
        input.section(LEAST, StateReader::read_record_or::<Least, Least>)?;
        let mut support = Support::default();
        for (bound, sign) in [(self.floor, 1.0), (self.ceiling, -1.0)] {
            (0..bound.hits.min(8)).for_each(|_| support.learn(sign * bound.lowest));
        }
        (self.labels > 0).then(|| support.learn(self.last));
        Ok(support)
    }
}
