//! Weighing the clues: a conditional logit, whose weights all classes share.

use serde::{Deserialize, Serialize};

use super::clues::clue;
use super::shortlist::Shortlist;
use crate::lanes::{Lanes, Portable};
use crate::table::{Filter, Prior};

/// The variance of a clue's weight at first, and what it gains with each label.
const PRIOR: f32 = 0.1;
const DRIFT: f32 = 1e-5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Judge {
    filter: Filter,
    /// Whether it ignores the clues that go stale.
    is_frozen: bool,
}

impl Judge {
    pub fn frozen() -> Self {
        Self { is_frozen: true, ..Self::default() }
    }

    fn heeds(&self, number: usize) -> bool {
        !(self.is_frozen && clue(number).is_fleeting)
    }

    /// The probability of each lane of the shortlist.
    pub fn weigh(&self, shortlist: &Shortlist) -> Portable {
        let mut margins = Portable::ZERO;
        for (number, &values) in
            shortlist.clues.iter().enumerate().filter(|(number, _)| self.heeds(*number))
        {
            margins += values * self.filter.weight(number).unwrap_or(clue(number).prior);
        }
        let used = shortlist.lanes_in_use();
        let top = margins.0[..used].iter().copied().fold(f32::MIN, f32::max);
        let odds = (margins - top).at_least(-20.0).at_most(0.0).exp();
        let odds = odds * Lanes(std::array::from_fn(|lane| f32::from(lane < used)));
        odds / odds.total()
    }

    /// One step along the label's clues less their expected values. Its curvature is taken from
    /// that step too, and so is right on average.
    pub fn learn(
        &mut self,
        shortlist: &Shortlist,
        lane: usize,
        weight: f32,
        inputs: &mut Vec<f32>,
    ) {
        let chances = self.weigh(shortlist);
        if chances.0[lane] > 0.999 {
            return;
        }
        inputs.clear();
        inputs.extend(shortlist.clues.iter().enumerate().map(|(number, &values)| {
            if self.heeds(number) { values.0[lane] - (values * chances).sum() } else { 0.0 }
        }));
        let prior = |number| Prior { mean: clue(number).prior, variance: PRIOR, drift: DRIFT };
        self.filter.learn(inputs, (weight, weight), true, prior);
    }

    pub fn is_sound(&self) -> bool {
        self.filter.is_sound()
    }
}
