//! Gradient-boosted trees, fitted on a window of recent rows.
//!
//! A [`Fit`] first sorts each column's values into bins, and then grows its trees, best
//! leaf first, from histograms of gradients and Hessians (Friedman 2001; Ke et al. 2017).

mod bins;
mod column;
mod crossfade;
mod ensemble;
mod fit;
mod grow;
mod lookup;
mod pending;
mod quantile_trees;
mod sample;
mod schedule;
mod scores;
mod split;
#[cfg(test)]
mod tests;
mod tree;
mod window;

pub(crate) use crossfade::Crossfade;
pub(crate) use ensemble::Ensemble;
pub(crate) use fit::{Fit, Input, Kind, Plan};
pub(crate) use pending::Pending;
pub use quantile_trees::{Estimate, QuantileTrees, TrainingSet};
pub(crate) use sample::Sample;
pub(crate) use schedule::{Pace, Schedule};
pub(crate) use window::{MAX_COLUMNS, Window};
