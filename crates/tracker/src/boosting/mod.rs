//! Gradient-boosted trees, fitted on a window of recent rows a step at a time.
//!
//! A [`Fit`] first sorts each column's values into [`Bins`](bins::Bins), and then grows one
//! [`Tree`](tree::Tree) in each step, best leaf first, from histograms of the loss's slope and
//! curvature (Friedman 2001; Ke et al. 2017). Its state between steps is all that is saved.

mod bins;
mod ensemble;
mod fit;
mod grow;
mod loss;
mod split;
mod tree;
mod window;

pub(crate) use bins::count_below;
pub(crate) use ensemble::Ensemble;
pub(crate) use fit::{Fit, Input, Kind, Plan};
pub(crate) use loss::{Loss, MAX_MARGINS};
pub(crate) use window::{MAX_COLUMNS, Window};

/// Thirty-two random bits that depend on nothing else, so that no generator has to be saved.
#[inline]
pub(crate) fn draw(seed: u32, position: u32) -> u32 {
    let mixed = (position ^ seed.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0x9E37_79B9);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2C1B_3C6D);
    mixed ^ mixed >> 13
}
