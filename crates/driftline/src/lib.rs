//! Learn yes/no predictions from data streams whose rules change.

mod catalog;

pub use catalog::{catalog, detector, learner};
pub use stream_core::*;
