//! Learn a yes or no, a class or a number from data streams whose rules change.
//!
//! [`learner`] builds any learner by name, and learns rows that you put together yourself:
//!
//! ```
//! use driftline::{Example, RowBuf};
//!
//! let mut model = driftline::learner("ftrl-adp:l1=0.5")?;
//! for step in 0..200 {
//!     let temperature = f64::from(step % 10) - 4.5;
//!     let row = RowBuf::from_dense(&[temperature]);
//!     model.learn(Example::new(row.as_row(), temperature > 0.0));
//! }
//! assert!(model.predict(RowBuf::from_dense(&[3.0]).as_row()) > 0.9);
//! # Ok::<(), driftline::SpecError>(())
//! ```
//!
//! A [`Model`] is such a learner with the meaning of its features, which can be saved and loaded,
//! and an [`AnyModel`] is the same for every [`Task`]. An [`Engine`] puts either to work on files or
//! on rows whose labels come later, and gives a [`Report`].
//! An [`experiment`] compares many learners on many streams.

mod any_model;
mod any_recipe;
mod catalog;
mod changes;
mod contest;
mod decision_options;
mod engine;
mod error;
pub mod experiment;
mod explaining;
mod model;
mod model_file;
mod reporting;
mod stream_file;
mod timing_options;
mod whole_file;

pub use any_model::AnyModel;
pub use catalog::{DEFAULT_LEARNER, catalog, detector, learner};
pub use changes::{Change, ColumnChange};
pub use contest::{Contest, Finish, Measured};
pub use decision_options::DecisionOptions;
pub use drift_detect::{ChangeKind, FeatureWatch, Shift};
#[doc(hidden)]
pub use engine::live;
pub use engine::{Engine, Job, JobOptions, OpenRow, Options, Reading, Written};
pub use error::{Error, Wording};
pub use eval;
pub use explaining::{ColumnValue, Effect, Explanation, Importance};
pub use forgetting::{Kliep, KliepError};
pub use model::Model;
pub use model_file::ModelError;
pub use reporting::{Comparison, RankBy, Ranking, Report};
#[doc(hidden)]
pub use reporting::{drift_line, gauge_lines, policy_line, timing_line};
pub use stream_core::*;
pub use stream_file::load_definition;
pub use stream_io as io;
pub use synth;
pub use timing_options::TimingOptions;
pub use whole_file::WholeFile;

/// The version of driftline.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
