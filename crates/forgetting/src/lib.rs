//! Windows, ensembles and bounded stores that forget old concepts, and weights for covariate shift.
//!
//! | what is forgotten | learners |
//! |---|---|
//! | single rows | [`KNN`], [`LWF`] |
//! | stretches of rows | [`WINDOW`], [`ADAPTIVE_WINDOW`], [`BATCH_SELECTION`] |
//! | whole models | [`DWM`], [`AWE`], [`SEA_ENSEMBLE`], [`KBS`] |
//!
//! Each is built by name from a [`Catalog`](stream_core::Catalog) that holds [`LEARNERS`] and, for
//! those that wrap another learner, their `base`. [`Kliep`] weighs training rows so that they
//! resemble the rows to be predicted.
//!
//! The methods are those of Cornuéjols, "On-line learning: where are we so far?" (2009), which
//! these pages call the survey.
//!
//! This crate is internal. Programs use the `driftline` crate.

mod base;
mod ensembles;
mod geometry;
mod kliep;
mod neighbours;
mod rows;
mod windows;

use stream_core::LearnerEntry;

pub use ensembles::{AWE, DWM, KBS, SEA_ENSEMBLE};
pub use kliep::{Kliep, KliepError};
pub use neighbours::{KNN, LWF, MULTICLASS_LEARNERS, REGRESSORS};
pub use windows::{ADAPTIVE_WINDOW, BATCH_SELECTION, WINDOW};

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] =
    &[KNN, LWF, WINDOW, ADAPTIVE_WINDOW, BATCH_SELECTION, DWM, AWE, SEA_ENSEMBLE, KBS];
