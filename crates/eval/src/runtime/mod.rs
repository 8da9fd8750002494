//! Serving rows and learning their labels, however those come.

mod activity;
pub(crate) mod batch_scoring;
mod censoring;
mod clock;
mod drift_log;
mod handover;
mod ids;
mod input;
mod join;
mod leaps;
mod ledger;
mod monitor;
mod observer;
mod old_formats;
pub(crate) mod predictors;
mod queue;
mod recent_rows;
mod salient_rows;
mod saved;
mod strata;
mod stream_loop;
mod tickets;
mod timing;
mod unnamed;
mod waiting;
mod waiting_rows;

pub use drift_log::DriftLog;
pub use handover::OpenIds;
pub use ledger::REMEMBERED_IDS;
pub(crate) use observer::Observer;
pub(crate) use recent_rows::RecentRows;
pub(crate) use stream_loop::Loop;
pub use timing::{Arrivals, LabelFate, Timing};
