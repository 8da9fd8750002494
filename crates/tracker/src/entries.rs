//! The learners of this crate by name.

use stream_core::{Domain, LearnerEntry, Param};

use crate::{Auto, Scale};

const BASE: Param =
    Param::new("base", "ftrl-adp", Domain::Learner, "the learner that gets the scaled rows");

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[
    LearnerEntry {
        name: "auto",
        summary: "the default: linear and tree experts with many memory lengths, nothing to tune",
        params: &[],
        build: |_| Ok(Box::new(Auto::default())),
    },
    LearnerEntry {
        name: "scale",
        summary: "running standardisation in front of any learner",
        params: &[BASE],
        build: |settings| Ok(Box::new(Scale::new(settings.learner(&BASE).build()))),
    },
];
