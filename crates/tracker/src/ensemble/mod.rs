//! Combining experts: mixing, gating, sample weights, the drift alarm, and which parts there are.

mod alarm;
mod backoff_gate;
mod mixer;
mod parts;
mod periodic_gate;
mod sample_weights;

pub(crate) use alarm::Alarm;
pub(crate) use backoff_gate::BackoffGate;
pub(crate) use mixer::{MAX_WEIGHT, Mixer};
pub use parts::{Part, Parts};
pub(crate) use periodic_gate::PeriodicGate;
pub(crate) use sample_weights::SampleWeights;
