//! The experts of one series.

mod effects;
mod experts;
mod filters;
mod mixture;
mod profile;
pub(crate) mod statistics;

pub(crate) use experts::{Paths, Setting};
pub(crate) use mixture::Mixture;
