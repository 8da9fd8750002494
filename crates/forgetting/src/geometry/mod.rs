//! Squared Euclidean distances between rows, on columns of comparable scale.

mod axes;
mod points;

pub(crate) use axes::{Axis, Scale, Surveyor};
pub(crate) use points::{Points, Probe};
