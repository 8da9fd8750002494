//! The experts of one series.

mod cleaning;
mod effects;
mod experts;
mod filters;
mod mixture;
mod profile;
pub(crate) mod statistics;

pub(crate) use cleaning::without_wild;
pub(crate) use experts::{Paths, Setting};
pub(crate) use mixture::Mixture;
