//! Scoring the answers that were served.

mod binary;
mod criterion;
mod curve;
mod health;
mod median;
mod multiclass;
mod pinball;
mod progress;
mod ranking;
pub(crate) mod ratio;
mod regression;
mod review;
mod scorecard;
mod scoring;
pub(crate) mod summary;
mod tally;
mod task_metrics;

pub use criterion::Criterion;
pub use curve::{Curve, CurvePoint};
pub use health::Health;
pub use progress::ScoredLabel;
pub use regression::ScoredForecast;
pub use review::{Cohort, Cohorts, Review, Sums, WeakSegment, Weakness, Where};
pub(crate) use scorecard::Measured;
pub use scorecard::Scorecard;
pub use scoring::Scoring;
pub(crate) use task_metrics::TaskMetrics;
