//! What every drift detector can do.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Persist;

/// A verdict on the stream so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// Nothing has changed.
    #[default]
    Stable,
    /// A change may be under way.
    Warning,
    /// The stream has changed.
    Drift,
}

/// Watches a series of losses for a rise. After a drift it starts afresh by itself.
pub trait Detector: Persist + Send + Sync {
    /// The losses that this detector's statistics are valid for. It always includes 0 and 1.
    fn range(&self) -> LossRange;

    /// Takes one loss that is known to be within [`range`](Self::range).
    fn observe(&mut self, loss: f64) -> Signal;

    /// Takes one loss, or refuses it and stays as it was.
    fn update(&mut self, loss: f64) -> Result<Signal, LossError> {
        let range = self.range();
        if range.contains(loss) { Ok(self.observe(loss)) } else { Err(LossError { loss, range }) }
    }

    /// Takes whether one prediction was wrong.
    fn record(&mut self, miss: bool) -> Signal {
        self.observe(f64::from(miss))
    }
}

/// The losses that a detector accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossRange {
    /// 0 for a hit and 1 for a miss.
    Binary,
    /// Anything from 0 to 1.
    Unit,
    /// Any finite number.
    Finite,
}

impl LossRange {
    /// Whether `loss` is in the range.
    #[inline]
    pub fn contains(self, loss: f64) -> bool {
        match self {
            Self::Binary => loss == 0.0 || loss == 1.0,
            Self::Unit => (0.0..=1.0).contains(&loss),
            Self::Finite => loss.is_finite(),
        }
    }
}

impl fmt::Display for LossRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Binary => "0 (right) or 1 (wrong)",
            Self::Unit => "a number from 0 to 1",
            Self::Finite => "a finite number",
        })
    }
}

/// A loss outside a detector's range.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("this detector takes {range} as a loss, not {loss:?}")]
pub struct LossError {
    loss: f64,
    range: LossRange,
}
