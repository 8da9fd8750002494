//! The test-then-train loop, its metrics, and tests of significance.
//!
//! [`Prequential`] is the one loop that the command line, experiments and Python all use. It feeds
//! a [`Scorecard`], whose memory does not grow with the stream.

mod binary;
mod criterion;
mod curve;
mod drift_log;
mod prequential;
mod ranking;
mod scorecard;
pub mod stats;
mod stream_loop;
mod summary;
mod tally;
mod task;
mod timing;

pub use criterion::Criterion;
pub use curve::{Curve, CurvePoint};
pub use drift_log::DriftLog;
pub use prequential::{Prequential, Reply, Step};
pub use scorecard::{Scorecard, Scoring};
pub use summary::{CalibrationBin, Scores, Summary};
pub use timing::{Arrivals, LabelFate, Timing};
