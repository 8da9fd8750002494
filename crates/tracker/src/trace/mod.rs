//! What each expert said when a row was served, kept in its ticket until the label comes.
//!
//! An expert is scored by what it said then. Asking it again would leak labels that the prediction
//! never had. Each task has one record: [`BinaryTrace`], [`Shortlist`] and [`RegressionTrace`].

mod binary;
mod candidates;
mod codec;
mod multiclass;
mod regression;
mod tabular;

pub(crate) use binary::{BinaryTrace, OnlineTrace, PANELS, Panel, Tier};
pub(crate) use candidates::{Candidates, STALENESS_LEVELS};
pub(crate) use codec::PackingUnit;
pub(crate) use multiclass::Shortlist;
pub(crate) use regression::RegressionTrace;
pub(crate) use tabular::{ALONE, TabularTrace};
