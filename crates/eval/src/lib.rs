//! The test-then-train loop, its metrics, and tests of significance.
//!
//! [`Prequential`] is the one loop that the command line, experiments and Python all use. It feeds
//! a [`Scorecard`], whose memory does not grow with the stream. [`MultiPrequential`] and
//! [`RegressionPrequential`] are the same loop for many classes and for numbers, and
//! [`AnyPrequential`] is any of the three.

mod answer;
mod any_task;
mod binary;
mod course;
mod criterion;
mod curve;
mod decision;
mod drift_log;
mod face;
mod multiclass;
mod prequential;
mod ranking;
mod regression;
mod scorecard;
pub mod stats;
mod stream_loop;
mod summary;
mod tally;
mod task;
mod timing;

pub use answer::{Answer, Reply};
pub use any_task::{AnyPrequential, AnyScorecard};
pub use criterion::Criterion;
pub use curve::{Curve, CurvePoint};
pub use decision::{Decision, Decisions, OperatingPoint, Outcomes, Policy};
pub use drift_log::DriftLog;
pub use face::Response;
pub use multiclass::{
    Agreement, ClassScores, Distribution, MultiPrequential, MultiScorecard, MultiSummary,
};
pub use prequential::{Prequential, Step};
pub use regression::{
    Errors, Forecast, Outturn, RegressionPrequential, RegressionScorecard, RegressionSummary,
};
pub use scorecard::{Scorecard, Scoring};
pub use summary::{CalibrationBin, Scores, Summary};
pub use timing::{Arrivals, LabelFate, Timing};
