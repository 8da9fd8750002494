//! What each task adds to its learner: the baselines, and a decision or a distribution.

mod alert_rate;
pub(crate) mod binary;
mod class_order;
pub(crate) mod multiclass;
mod policy;
mod predictor;
pub(crate) mod regression;
mod regression_answer;

pub use policy::Policy;
pub(crate) use predictor::{LabelOf, Predictor};
pub use regression::DEFAULT_COVERAGE;
pub(crate) use regression_answer::RegressionAnswer;
