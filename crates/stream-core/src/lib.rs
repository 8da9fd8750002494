//! Rows, learners and detectors: the words that every driftline crate shares.
//!
//! A [`Learner`] turns a [`Row`] into a prediction and learns from an [`Example`]. A [`Detector`]
//! watches a series of losses. Each is described by an [`Entry`], and a [`Catalog`] of entries
//! builds them from text such as `ftrl-dp:decay=0.8`.
//!
//! This crate is internal. Programs use the `driftline` crate.

mod background;
mod batch;
mod catalog;
mod cores;
mod derived;
mod detector;
mod event;
mod example;
mod learner;
pub mod math;
mod message;
mod param;
pub mod prefetch;
mod recipe;
mod row;
mod season;
mod spec;
pub mod state;
mod table;
mod task;
mod time;
mod waiting;

pub use background::Background;
pub use batch::{Batch, Provenance};
pub use catalog::{Catalog, Listing};
pub use cores::map_on_every_core;
pub use derived::{Activity, Code, Derivations, Derived, Measure};
pub use detector::{Detector, LossError, LossRange, Signal};
pub use event::{Arrival, Event, Record, plain_id};
pub use example::{Example, MAX_WEIGHT, MIN_WEIGHT};
pub use learner::{Censored, Gauge, Learner, Outcome, Weights};
pub use message::{Message, NamedOption, Wording};
pub use param::{Domain, Param};
pub use recipe::{DetectorEntry, Entry, LearnerEntry, Recipe, Settings};
pub use row::{Feature, Row, RowBuf};
pub use season::{Cycle, Season};
pub use spec::{Spec, SpecError, suggest};
pub use state::{Persist, Section, StateError, StateReader, StateWriter};
pub use table::FeatureTable;
pub use task::{
    Binary, Class, Label, MAX_CLASSES, MAX_LABEL, Multiclass, Regression, Task, TaskKind, likeliest,
};
pub use time::{Delay, Time, TimeError};
pub use waiting::{Waiting, WaitingRow, WaitingView};
