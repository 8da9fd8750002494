//! How fast past weights fade.

use stream_core::{Domain, Param, Signal, SpecError, StateError, StateReader, StateWriter};

/// Chooses the decay γ after each row.
///
/// ```
/// use core_ftrl::{DecaySchedule, Ftrl, Penalties};
/// use stream_core::{Example, Learner, Row, Signal};
///
/// /// Forgets quickly after a mistake.
/// struct Skittish(f64);
///
/// impl DecaySchedule for Skittish {
///     fn decay(&self) -> f64 {
///         self.0
///     }
///
///     fn observe(&mut self, probability: f64, label: bool) -> Signal {
///         self.0 = if (probability > 0.5) == label { 0.99 } else { 0.8 };
///         Signal::Stable
///     }
/// }
///
/// let mut model = Ftrl::new(Penalties::default(), Skittish(1.0));
/// model.learn(Example::new(Row::default(), true));
/// assert_eq!(model.decay(), 0.8);
/// ```
pub trait DecaySchedule: Send + Sync {
    /// The current decay, from 0 to 1.
    fn decay(&self) -> f64;

    /// Takes the outcome of a row, before the model learns it with the new decay.
    fn observe(&mut self, probability: f64, label: bool) -> Signal;

    /// Writes whatever later decays depend on. The default suits a schedule without memory.
    fn save(&self, _out: &mut StateWriter) {}

    /// Reads what [`save`](Self::save) wrote.
    fn restore(&mut self, _input: &mut StateReader<'_>) -> Result<(), StateError> {
        Ok(())
    }
}

pub(crate) const DECAY: Param = Param::new(
    "decay",
    "0.9",
    Domain::Above(0.0, 1.0),
    "share of the past weights' pull that outlasts a row",
);

/// The same decay on every row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedDecay(f64);

impl FixedDecay {
    /// Nothing fades: FTRL-P.
    pub const NONE: Self = Self(1.0);

    /// A decay above 0 and at most 1: FTRL-DP.
    pub fn new(decay: f64) -> Result<Self, SpecError> {
        DECAY.check(decay).map(Self)
    }
}

impl DecaySchedule for FixedDecay {
    #[inline]
    fn decay(&self) -> f64 {
        self.0
    }

    #[inline]
    fn observe(&mut self, _probability: f64, _label: bool) -> Signal {
        Signal::Stable
    }
}
