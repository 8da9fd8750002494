//! Losses of any size, as ranks from 0 to 1.

use serde::{Deserialize, Serialize};

/// Fewer would rank coarsely; more would delay the first test.
const SAMPLE: usize = 100;

/// The first losses, among which each later one is ranked. The sample then stays fixed, so that
/// the ranks of a steady series are steady too, whatever its unit, origin and tails.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ranks {
    sample: Vec<f64>,
}

impl Ranks {
    /// The ranks that `loss` makes known: none while the sample fills, then all of the sample's,
    /// and from then on its own.
    pub fn push(&mut self, loss: f64) -> impl Iterator<Item = f64> {
        let was_full = self.sample.len() == SAMPLE;
        if !was_full {
            self.sample.push(loss);
        }
        let held_back =
            if !was_full && self.sample.len() == SAMPLE { &self.sample[..] } else { &[] };
        held_back.iter().copied().chain(was_full.then_some(loss)).map(|loss| self.rank(loss))
    }

    /// The share of the sample that is below `loss`, with half of that equal to it.
    fn rank(&self, loss: f64) -> f64 {
        let halves =
            self.sample.iter().map(|&other| u32::from(other < loss) + u32::from(other <= loss));
        f64::from(halves.sum::<u32>()) / (2 * SAMPLE) as f64
    }

    pub fn is_possible(&self) -> bool {
        self.sample.len() <= SAMPLE
    }
}
