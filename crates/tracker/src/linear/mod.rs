//! Linear models that learn one row at a time: Kalman filters with a diagonal, a block or a full
//! covariance, and a softmax.

mod block;
mod covariance;
mod full;
mod kalman;
mod softmax;

pub(crate) use block::{Block, MAX_INPUTS, Reach};
pub(crate) use full::{FullFilter, Prior};
pub(crate) use kalman::{Assumptions, Belief, Cell, Forecast, Step};
pub(crate) use softmax::{Softmax, Temper, normalise};
