//! Rows, learners and detectors: the words that every driftline crate shares.
//!
//! A [`Learner`] turns a [`Row`] into a probability and learns from an [`Example`]. A [`Detector`]
//! watches a series of losses. Each is described by an [`Entry`], and a [`Catalog`] of entries
//! builds them from text such as `ftrl-dp:decay=0.8`.

mod batch;
mod catalog;
mod detector;
mod event;
mod learner;
pub mod math;
mod param;
#[doc(hidden)]
pub mod prefetch;
mod row;
mod season;
mod spec;
mod state;
mod table;
mod tasks;
mod time;

pub use batch::{Batch, Record};
pub use catalog::{
    Catalog, DetectorEntry, Entry, LearnerEntry, MultiLearnerEntry, Recipe, RegressorEntry,
    Settings,
};
pub use detector::{Detector, LossError, LossRange, Signal};
pub use event::{Arrival, Event};
pub use learner::{Gauge, Learner, Outcome, Silence, Weights};
pub use param::{Domain, Param};
pub use row::{Example, Feature, Label, Row, RowBuf};
pub use season::{Cycle, Season};
#[doc(hidden)]
pub use spec::suggest;
pub use spec::{Spec, SpecError};
pub use state::{Persist, StateError, StateReader, StateWriter};
pub use table::FeatureTable;
pub use tasks::{Case, Class, MAX_CLASSES, MultiLearner, Regressor, Task, likeliest};
pub use time::{Delay, Time, TimeError};
