//! The default learner of driftline, which has nothing to tune.

use stream_core::LearnerEntry;

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[];
