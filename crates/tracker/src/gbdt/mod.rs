//! Gradient-boosted trees, fitted on a window of recent rows a step at a time.
//!
//! A [`Fit`] first sorts each column's values into bins, and then grows one tree in each step, best
//! leaf first, from histograms of gradients and Hessians (Friedman 2001; Ke et al. 2017).

mod bins;
mod crossfade;
mod ensemble;
mod fit;
mod grow;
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
pub use quantile_trees::{Estimate, QuantileTrees, TrainingSet};
pub(crate) use sample::Sample;
pub(crate) use schedule::{Fitting, Pace, Schedule};
pub(crate) use window::{MAX_COLUMNS, Window};
