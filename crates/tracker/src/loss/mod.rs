//! What is minimised, and what one row says about a margin.
//!
//! Throughout the crate a gradient is that of the log likelihood, so it points the way to move. A
//! Hessian is that of the loss, so it is positive.

mod objective;
mod observation;
mod row_loss;

pub(crate) use objective::{GradientPair, MAX_MARGINS, Objective};
pub(crate) use observation::{Observation, WeightedLabel};
pub(crate) use row_loss::RowLoss;
