//! Forecasts of many time series.
//!
//! | module | job |
//! |---|---|
//! | `panel` | the series, on one grid of periods |
//! | `cycles` | which seasons they have |
//! | `local` | the experts of one series: the effects of its columns, its seasonal profiles, filters for its level, and their mix |
//! | `outlook` | that mix from one origin, and the features that describe it |
//! | `examples` | past origins with what came of them |
//! | `global` | boosted trees over all series, which correct that mix and give its quantiles |
//! | `blend` | how far the trees are believed at each step, by their errors on later periods |
//!
//! A forecast is a pure function of the labels up to its origin, and of the columns up to its own
//! period. Nothing depends on the order of rows, on threads, or on what was forecast before.
//!
//! This crate is internal. Programs use `driftline::forecast`.

mod blend;
mod cycles;
mod distribution;
mod examples;
mod global;
mod local;
mod outlook;
mod panel;

pub use distribution::Distribution;
pub use global::GlobalModel;
pub use outlook::MOST_COLUMNS;
pub use panel::{Panel, Series};
