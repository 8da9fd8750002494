//! Arithmetic on many numbers at once.

mod lanes;
mod search;

pub(crate) use lanes::{LANES, Lanes, Portable, logit, sigmoid};
pub(crate) use search::{count_below, distance};
