//! Weighing the features of a shortlist: a conditional logit, whose weights all classes share.

use serde::{Deserialize, Serialize};

use super::candidates::{feature, has_steady};
use crate::linear::{FullFilter, Prior};
use crate::simd::{Lanes, Portable};
use crate::trace::Shortlist;

/// The variance of a feature's weight at first, and what it gains with each label.
const PRIOR: f32 = 0.1;
const DRIFT: f32 = 1e-5;
/// Late labels cannot follow quick changes, and a weight that tried to would only be noisy.
const LATE_DRIFT: f32 = 1e-7;

/// For batch scoring, it ignores the features that go stale.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reranker<const IS_BATCH: bool> {
    filter: FullFilter,
}

impl<const IS_BATCH: bool> Reranker<IS_BATCH> {
    fn heeds(&self, number: usize, shortlist: &Shortlist) -> bool {
        !(IS_BATCH && feature(number, shortlist).goes_stale)
    }

    /// The probability of each lane of the shortlist.
    pub fn weigh(&self, shortlist: &Shortlist) -> Portable {
        let mut margins = Portable::ZERO;
        for (number, &values) in shortlist
            .features
            .iter()
            .enumerate()
            .filter(|(number, _)| self.heeds(*number, shortlist))
        {
            margins +=
                values * self.filter.weight(number).unwrap_or(feature(number, shortlist).prior);
        }
        let used = shortlist.lanes_in_use();
        let top = margins.0[..used].iter().copied().fold(f32::MIN, f32::max);
        let odds = (margins - top).at_least(-20.0).at_most(0.0).exp();
        let odds = odds * Lanes(std::array::from_fn(|lane| f32::from(lane < used)));
        odds / odds.total()
    }

    /// One step along the label's features less their expected values. Its Hessian is taken from
    /// that step too, and so is right on average.
    pub fn learn(
        &mut self,
        shortlist: &Shortlist,
        lane: usize,
        weight: f32,
        is_late: bool,
        inputs: &mut Vec<f32>,
    ) {
        let chances = self.weigh(shortlist);
        if chances.0[lane] > 0.999 {
            return;
        }
        inputs.clear();
        inputs.extend(shortlist.features.iter().enumerate().map(|(number, &values)| {
            if self.heeds(number, shortlist) {
                values.0[lane] - (values * chances).sum()
            } else {
                0.0
            }
        }));
        let drift = if is_late && has_steady(shortlist) { LATE_DRIFT } else { DRIFT };
        let prior =
            |number| Prior { mean: feature(number, shortlist).prior, variance: PRIOR, drift };
        self.filter.learn(inputs, (weight, weight), true, prior);
    }

    pub fn is_sound(&self) -> bool {
        self.filter.is_sound()
    }
}
