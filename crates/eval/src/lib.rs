//! Prequential evaluation: the test-then-train loop, its metrics, and tests of significance.
//!
//! [`Prequential`] is the one loop that every front end and experiment uses, for any task. It feeds
//! a [`Scorecard`], whose memory does not grow with the stream.
//!
//! | module | job |
//! |---|---|
//! | `runtime` | Serving rows and learning their labels: tickets, joins, delays, decisions and intervals |
//! | `metrics` | Scoring what was served. The runtime knows it only as an `Observer` |
//! | [`stats`] | Comparing learners over many streams |
//!
//! This crate is internal. Programs use the `driftline` crate.

mod answer;
mod metrics;
mod prequential;
mod runtime;
pub mod stats;

pub use answer::{Answer, Decision, Distribution, Forecast, Reply};
pub use metrics::summary::{
    CalibrationBin, ClassScores, Decisions, MulticlassScores, MulticlassSummary, OperatingPoint,
    Outcomes, RegressionScores, RegressionSummary, Scores, Summary,
};
pub use metrics::{Cohort, Cohorts, Review, Sums, WeakSegment, Weakness, Where};
pub use metrics::{
    Criterion, Curve, CurvePoint, Health, Scorecard, ScoredForecast, ScoredLabel, Scoring,
};
pub use prequential::Prequential;
pub use quantiles::{Level, Levels};
pub use runtime::predictors::{DEFAULT_COVERAGE, Policy};
pub use runtime::{Arrivals, DriftLog, LabelFate, OpenIds, REMEMBERED_IDS, Timing};
