//! Binary classification, multiclass classification and regression on data streams whose rules
//! change (concept drift).
//!
//! An [`Engine`] puts a [`Model`] to work on files, or on rows whose labels come later, and gives a
//! [`Report`]. An [`experiment`] compares many learners on many streams. [`learner`] builds a bare
//! binary classifier, for rows that you put together yourself:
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

mod catalog;
mod changes;
mod contest;
mod decision_options;
mod engine;
mod envelope;
mod error;
pub mod experiment;
mod explaining;
pub mod forecast;
mod listing;
mod model;
#[cfg(feature = "parquet")]
mod parquet_table;
mod predictions;
mod reporting;
mod stream_file;
mod timing_options;
mod whole_file;

pub use catalog::{DEFAULT_LEARNER, catalog, detector, learner};
pub use changes::{Change, ColumnChange, Familiarity};
pub use contest::{Finish, Measured};
pub use decision_options::DecisionOptions;
pub use drift_detect::{ChangeKind, FeatureWatch, Shift};
pub use engine::{Engine, Job, JobOptions, OpenRow, Options, Reading, Written};
pub use error::{Error, ModelError};
pub use explaining::{ColumnValue, Effect, Explanation, Importance, Treatment};
pub use forgetting::{Kliep, KliepError};
pub use model::Model;
pub use reporting::{Comparison, Leak, RankBy, Ranking, Report};
pub use reporting::{Level, Segment, Verdict};
pub use stream_core::{
    Batch, Delay, Detector, Event, Example, Learner, Message, Record, Row, RowBuf, Signal, Spec,
    SpecError, Task, Time,
};
pub use timing_options::TimingOptions;

/// The answers that are served, and their metrics.
pub mod eval {
    pub use ::eval::{
        Answer, Criterion, Decision, Distribution, Forecast, LabelFate, Level, Levels, Policy,
        Reply, Scoring, Summary, Weakness,
    };
}

/// Files, pipes and values in memory, as rows.
pub mod io {
    pub use stream_io::{
        Decimal, Encoder, Fetched, Format, Frame, FrameCells, Input, InputError, Labels, Name,
        Quotes, ReadAhead, ReadOptions, Reader, Schema, Value,
    };
}

/// What the command line, Python and the server share. It may change in any release.
pub mod frontend {
    pub use eval::OpenIds;
    pub use featurizer::BatchActivity;
    pub use stream_core::{NamedOption, Wording};

    pub use crate::contest::Contest;
    pub use crate::engine::live;
    pub use crate::experiment::backlog::{Backlog, Pass};
    pub use crate::listing::{Item, listing};
    pub use crate::predictions::PredictionLines;
    pub use crate::reporting::{drift_line, gauge_lines, policy_line, timing_line};
    pub use crate::stream_file::load_definition;
    pub use crate::whole_file::WholeFile;
}

/// The version of driftline.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
