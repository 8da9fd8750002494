//! What each task adds to its learner: the baselines, and a decision or a prediction interval.

mod alert_rate;
pub(crate) mod binary;
mod class_order;
mod floor;
mod interval;
pub(crate) mod multiclass;
mod policy;
mod predictor;
pub(crate) mod regression;

pub use policy::Policy;
pub(crate) use predictor::{LabelOf, Predictor};
pub use regression::DEFAULT_COVERAGE;
