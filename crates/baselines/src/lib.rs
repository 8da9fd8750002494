//! Online learners that FTRL-ADP is compared with.

use stream_core::LearnerEntry;

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[];
