//! What every expert said about a row, kept until its label comes.

use crate::kalman::{logit, sigmoid};
use crate::lanes::{LANES, Lanes};

/// How far up the model a row went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    /// The bank alone was sure.
    #[default]
    Bank,
    /// The linear experts answered; the trees and the stack were resting.
    Linear,
    Full,
}

/// A set of eight forecasts with a mixer of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Panel {
    Bank,
    Joint,
    /// The mixtures of the two above, and the gradient learner.
    Linear,
    Forest,
    Neighbours,
    Stack,
    /// The mixtures of the four above.
    Top,
}

pub(crate) const PANELS: usize = 7;

impl Panel {
    #[inline(always)]
    pub fn tier(self) -> Tier {
        match self {
            Self::Bank => Tier::Bank,
            Self::Joint | Self::Linear => Tier::Linear,
            Self::Forest | Self::Neighbours | Self::Stack | Self::Top => Tier::Full,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Answer<const V: bool> {
    pub tier: Tier,
    /// The rows that had been learned at the time.
    pub rows: u64,
    /// The last label known at the time, as -1 or 1; 0 if there was none.
    pub last_label: f32,
    /// The probabilities of each panel within the tier.
    pub panels: [Lanes<V>; PANELS],
}

/// Millions of answers may be waiting, so their log-odds are rounded to 13 bits, four to a note.
const BITS: usize = 13;
const PER_NOTE: usize = 4;
const LEVELS: f32 = (1 << BITS) as f32;
const MAX_LOG_ODDS: f32 = 16.0;
const STEP: f32 = 2.0 * MAX_LOG_ODDS / LEVELS;

impl Tier {
    /// How many of the panels it consults.
    #[inline(always)]
    pub fn panels(self) -> usize {
        match self {
            Self::Bank => 1,
            Self::Linear => 3,
            Self::Full => PANELS,
        }
    }
}

impl<const V: bool> Answer<V> {
    #[inline(always)]
    pub fn write(&self, notes: &mut Vec<f64>) {
        notes.reserve(2 + PANELS * LANES / PER_NOTE);
        notes.extend([self.rows as f64, f64::from(self.last_label)]);
        for &panel in &self.panels[..self.tier.panels()] {
            let levels = (logit(panel) * (1.0 / STEP) + (LEVELS / 2.0 + 0.5)).at_most(LEVELS - 1.0);
            for levels in levels.0.as_chunks::<PER_NOTE>().0 {
                notes.push(levels.iter().rfold(0, |all, &level| all << BITS | level as u64) as f64);
            }
        }
    }

    /// `None` unless the notes are such as [`write`](Self::write) makes, or as model format 1 has
    /// them, with a probability in each.
    #[inline(always)]
    pub fn read(notes: &[f64]) -> Option<Self> {
        let (&[rows, last_label], notes) = notes.split_first_chunk()?;
        let tier_with = |per_panel: usize| {
            let tiers = [Tier::Bank, Tier::Linear, Tier::Full];
            tiers.into_iter().find(|tier| tier.panels() * per_panel == notes.len())
        };
        let mut panels = [Lanes::ZERO; PANELS];
        let tier = if let Some(tier) = tier_with(LANES / PER_NOTE) {
            for (panel, noted) in panels.iter_mut().zip(notes.chunks_exact(LANES / PER_NOTE)) {
                let level = |lane: usize| {
                    (noted[lane / PER_NOTE] as u64 >> (lane % PER_NOTE * BITS)) % (1 << BITS)
                };
                let levels = Lanes(std::array::from_fn(|lane| level(lane) as f32));
                *panel = sigmoid(levels * STEP - MAX_LOG_ODDS);
            }
            tier
        } else {
            for (panel, noted) in panels.iter_mut().zip(notes.as_chunks::<LANES>().0) {
                *panel = Lanes(noted.map(|probability| probability as f32));
            }
            tier_with(LANES).filter(|_| notes.iter().all(|p| (0.0..1.001).contains(p)))?
        };
        let answer = Self { tier, rows: rows as u64, last_label: last_label as f32, panels };
        (last_label.abs() <= 1.0).then_some(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_keep_log_odds_to_half_a_step() {
        let said = Lanes::<false>([1e-6, 1e-3, 0.2, 0.5, 0.51, 0.9, 0.999, 0.9999]);
        let answer = Answer { tier: Tier::Full, rows: 7, last_label: -1.0, panels: [said; PANELS] };
        let mut notes = Vec::new();
        answer.write(&mut notes);
        let read = Answer::<false>::read(&notes).unwrap();
        assert_eq!((read.tier, read.rows, read.last_label, notes.len()), (Tier::Full, 7, -1.0, 16));
        assert!((logit(read.panels[PANELS - 1]) - logit(said)).all(|gap| gap.abs() < 0.7 * STEP));
    }
}
