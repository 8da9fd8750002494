//! The distribution of a label around its prediction, for any regressor.
//!
//! A [`Spread`] learns where each label falls among the quantiles that it would give the row. The
//! answer is a [`Shape`]: eleven quantiles, the *knots*, from which any [`Level`] is interpolated.
//!
//! ```text
//! knot k = bias + width · (shift + (normal k + bend k) · exp(skew · lean k))
//! ```
//!
//! `shift`, `ln width` and `skew` are sums over the row's *cells*: one for all rows, one for the size
//! of the prediction, and one for each category and each range of a number. A diagonal Kalman filter
//! moves them until the labels' ranks are uniform within every cell, which is group-conditional
//! calibration (Gibbs, Cherian and Candès 2025). It sees ranks alone, so the unit does not matter and
//! a wild label is one miss like any other. A count, or a label on a bound, shares its rank evenly
//! among the levels that it ties with (Czado, Gneiting and Held 2009).
//!
//! The `bias` is 0 unless most of the latest errors have one sign. Where they come in long runs, each
//! counts for less, so that the distribution spans their swings and does not chase them.

mod cells;
mod level;
pub mod normal;
mod recent_errors;
mod shape;
mod spread;
mod support;

pub use level::{KNOT_COUNT, KNOTS, Level, Levels, pinball_loss};
pub use shape::Shape;
pub use spread::Spread;
pub use support::{Range, Support};
