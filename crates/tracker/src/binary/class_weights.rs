//! Weights that go with the class move the threshold, and add no information.
//!
//! A positive of weight 100 is still one observation; learned as a hundred, it throws the filters
//! about and looks like drift. So a weight is split into its class's usual weight and the rest. The
//! model learns with the rest, and its odds are multiplied by the ratio of the usual weights, which
//! is exactly what learning with the whole weights aims at.

use serde::{Deserialize, Serialize};
use stream_core::Example;
use stream_core::math::{exp, ln};

/// The rows of a class over which its usual weight is averaged.
const MEMORY: u32 = 4096;
/// Within this log ratio, the weight of a waiting row does not give its class away.
const ALIKE: f64 = 0.1;
const MAX_LOG_WEIGHT: f64 = 200.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum ClassWeights {
    /// Negatives, then positives.
    Factored([UsualWeight; 2]),
    /// The model is from format 1 and has learned whole weights, so its odds hold their ratio.
    Literal,
}

/// A geometric mean, which one very heavy row hardly moves.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UsualWeight {
    logarithm: f64,
    rows: u32,
}

/// A factor on the odds of the positive class.
#[derive(Clone, Copy)]
pub(crate) struct Odds(pub f64);

impl Odds {
    #[inline]
    pub fn apply(self, probability: f64) -> f64 {
        let yes = probability * self.0;
        if self.0 == 1.0 { probability } else { yes / (yes + (1.0 - probability)) }
    }
}

impl Default for ClassWeights {
    fn default() -> Self {
        Self::Factored(Default::default())
    }
}

impl ClassWeights {
    #[inline]
    pub fn log_ratio(&self) -> f64 {
        match self {
            Self::Factored([no, yes]) if no.rows > 0 && yes.rows > 0 => {
                yes.logarithm - no.logarithm
            }
            _ => 0.0,
        }
    }

    #[inline]
    pub fn odds(&self) -> Odds {
        let logarithm = self.log_ratio();
        Odds(if logarithm == 0.0 { 1.0 } else { exp(logarithm) })
    }

    /// Counts the example's weight, and returns the example without its class's share of it.
    #[inline]
    pub fn factor_out<'a>(&mut self, example: Example<'a>) -> Example<'a> {
        let Self::Factored(classes) = self else { return example };
        let own = &mut classes[usize::from(example.label())];
        let logarithm = if example.weight() == 1.0 { 0.0 } else { ln(example.weight()) };
        own.rows = MEMORY.min(own.rows + 1);
        if logarithm != own.logarithm {
            own.logarithm += (logarithm - own.logarithm) / f64::from(own.rows);
        }
        let usual = own.logarithm;
        if self.log_ratio() == 0.0 {
            return example;
        }
        let weight = exp(logarithm - usual + self.log_common_weight());
        Example::weighted(example.row(), example.label(), weight).unwrap_or(example)
    }

    /// The weight to learn a row with while its label is unknown.
    pub fn of_unknown_class(&self, weight: f64) -> f64 {
        if self.log_ratio().abs() < ALIKE { weight } else { exp(self.log_common_weight()) }
    }

    pub fn is_sound(&self) -> bool {
        let Self::Factored(classes) = self else { return true };
        classes.iter().all(|usual| usual.logarithm.abs() < MAX_LOG_WEIGHT && usual.rows <= MEMORY)
    }

    /// What both classes weigh: of the weights between their usual ones, the nearest to 1.
    fn log_common_weight(&self) -> f64 {
        let Self::Factored([no, yes]) = self else { return 0.0 };
        0.0_f64.clamp(no.logarithm.min(yes.logarithm), no.logarithm.max(yes.logarithm))
    }
}
