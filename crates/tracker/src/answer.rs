//! What every expert said about a row, kept until its label comes.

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

impl<const V: bool> Answer<V> {
    pub fn write(&self, notes: &mut Vec<f64>) {
        let panels = match self.tier {
            Tier::Bank => 1,
            Tier::Linear => 3,
            Tier::Full => PANELS,
        };
        notes.extend([self.rows as f64, f64::from(self.last_label)]);
        notes.extend(self.panels[..panels].iter().flat_map(|panel| panel.0).map(f64::from));
    }

    /// `None` unless the notes are such as [`write`](Self::write) makes.
    pub fn read(notes: &[f64]) -> Option<Self> {
        let (&[rows, last_label], probabilities) = notes.split_first_chunk()?;
        let (panels, []) = probabilities.as_chunks::<LANES>() else {
            return None;
        };
        let tier = match panels.len() {
            1 => Tier::Bank,
            3 => Tier::Linear,
            PANELS => Tier::Full,
            _ => return None,
        };
        let mut answer =
            Self { tier, rows: rows as u64, last_label: last_label as f32, ..Self::default() };
        for (panel, noted) in answer.panels.iter_mut().zip(panels) {
            *panel = Lanes(noted.map(|probability| probability as f32));
        }
        let in_range = probabilities.iter().all(|p| (0.0..1.001).contains(p));
        (in_range && last_label.abs() <= 1.0).then_some(answer)
    }
}
