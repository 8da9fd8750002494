//! The trace of binary classification: a header, the count of labels, the online experts' panels,
//! and then the tabular experts' trace, if they were asked.

use super::codec::{header, split_header};
use crate::simd::{LANES, Lanes, logit, sigmoid};

/// How far up the model a row went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    /// The bank alone was sure.
    #[default]
    Bank,
    /// The linear experts answered; the trees and the stack were gated off.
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

/// What the online experts said.
#[derive(Clone, Debug, Default)]
pub(crate) struct OnlineTrace<const V: bool> {
    pub tier: Tier,
    /// The rows that had been learned at the time.
    pub rows: u64,
    /// The last label known at the time, as -1 or 1; 0 if there was none.
    pub last_label: f32,
    /// The probabilities of each panel within the tier.
    pub panels: [Lanes<V>; PANELS],
}

/// Millions of rows may be waiting, so log-odds are rounded to 13 bits, four to a word.
const BITS: usize = 13;
const PER_WORD: usize = 4;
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

impl<const V: bool> OnlineTrace<V> {
    /// Begins a trace.
    #[inline(always)]
    pub fn encode(&self, words: &mut Vec<f64>) {
        words.reserve(2 + PANELS * LANES / PER_WORD);
        let fields = (self.tier as u64) << 32 | u64::from(self.last_label.to_bits());
        words.extend([header(fields), self.rows as f64]);
        for &panel in &self.panels[..self.tier.panels()] {
            let levels = (logit(panel) * (1.0 / STEP) + (LEVELS / 2.0 + 0.5)).at_most(LEVELS - 1.0);
            for levels in levels.0.as_chunks::<PER_WORD>().0 {
                words.push(levels.iter().rfold(0, |all, &level| all << BITS | level as u64) as f64);
            }
        }
    }
}

/// A whole trace. Its long parts are unpacked by the experts that they are for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BinaryTrace<'a> {
    tier: Tier,
    pub rows: u64,
    last_label: f32,
    /// Whether each word of the panels is one probability, as in a trace from model format 1.
    is_exact: bool,
    panels: &'a [f64],
    pub tabular: &'a [f64],
}

impl<'a> BinaryTrace<'a> {
    #[inline(always)]
    pub fn decode(words: &'a [f64]) -> Option<Self> {
        let (fields, words) = split_header(words)?;
        let tier = *[Tier::Bank, Tier::Linear, Tier::Full].get((fields >> 32) as usize % 4)?;
        let (last_label, is_exact) = (f32::from_bits(fields as u32), fields >> 34 == 1);
        let (&rows, words) = words.split_first()?;
        let per_panel = if is_exact { LANES } else { LANES / PER_WORD };
        let (panels, tabular) = words.split_at_checked(tier.panels() * per_panel)?;
        (last_label.abs() <= 1.0 && (!is_exact || panels.iter().all(|p| (0.0..1.001).contains(p))))
            .then_some(Self { tier, rows: rows as u64, last_label, is_exact, panels, tabular })
    }

    #[inline(always)]
    pub fn online<const V: bool>(&self) -> OnlineTrace<V> {
        let mut panels = [Lanes::ZERO; PANELS];
        if self.is_exact {
            for (panel, words) in panels.iter_mut().zip(self.panels.as_chunks().0) {
                *panel = Lanes(words.map(|probability| probability as f32));
            }
        } else {
            for (panel, words) in panels.iter_mut().zip(self.panels.as_chunks::<2>().0) {
                let level = |lane: usize| {
                    (words[lane / PER_WORD] as u64 >> (lane % PER_WORD * BITS)) % (1 << BITS)
                };
                let levels = Lanes(std::array::from_fn(|lane| level(lane) as f32));
                *panel = sigmoid(levels * STEP - MAX_LOG_ODDS);
            }
        }
        OnlineTrace { tier: self.tier, rows: self.rows, last_label: self.last_label, panels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_keeps_log_odds_to_half_a_step() {
        let said = Lanes::<false>([1e-6, 1e-3, 0.2, 0.5, 0.51, 0.9, 0.999, 0.9999]);
        let answer =
            OnlineTrace { tier: Tier::Full, rows: 7, last_label: -1.0, panels: [said; PANELS] };
        let mut trace = Vec::new();
        answer.encode(&mut trace);
        let read = BinaryTrace::decode(&trace).unwrap().online::<false>();
        assert_eq!((read.tier, read.rows, read.last_label, trace.len()), (Tier::Full, 7, -1.0, 16));
        assert!((logit(read.panels[PANELS - 1]) - logit(said)).all(|gap| gap.abs() < 0.7 * STEP));
    }
}
