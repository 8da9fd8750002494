//! Windows, ensembles and bounded stores that forget old concepts.

use stream_core::LearnerEntry;

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[];
