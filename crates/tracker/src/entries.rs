//! The learners of this crate by name.

use stream_core::{Domain, Learner, LearnerEntry, Multiclass, Param, Regression};

use crate::classes::AutoClassifier;
use crate::number::AutoRegressor;
use crate::part::{Part, Parts};
use crate::{Auto, Scale};

const BASE: Param = Param::new(
    "base",
    "ftrl-adp",
    Domain::Learner(stream_core::Task::Binary),
    "the learner that gets the scaled rows",
);

const AUTO: &str = "the default: linear experts, label history and boosted trees, nothing to tune";
const AUTO_FAST: &str = "the cheap experts of `auto` alone, for the most rows a second";

/// The learners of this crate for a yes or no.
pub static LEARNERS: &[LearnerEntry] = &[
    LearnerEntry {
        name: "auto",
        summary: AUTO,
        params: &[],
        build: |_| Ok(Box::new(Auto::default())),
    },
    LearnerEntry {
        name: "auto-fast",
        summary: AUTO_FAST,
        params: &[],
        build: |_| Ok(Box::new(Auto::fast())),
    },
    LearnerEntry {
        name: "scale",
        summary: "running standardisation in front of any learner",
        params: &[BASE],
        build: |settings| Ok(Box::new(Scale::new(settings.learner(&BASE).build()))),
    },
];

/// The learners of this crate for many classes.
pub static MULTICLASS_LEARNERS: &[LearnerEntry<Multiclass>] = &[
    LearnerEntry {
        name: "auto",
        summary: AUTO,
        params: &[],
        build: |_| Ok(Box::new(AutoClassifier::new(Parts::ALL))),
    },
    LearnerEntry {
        name: "auto-fast",
        summary: AUTO_FAST,
        params: &[],
        build: |_| Ok(Box::new(AutoClassifier::new(Parts::CHEAP))),
    },
];

/// The learners of this crate for a number.
pub static REGRESSORS: &[LearnerEntry<Regression>] = &[
    LearnerEntry {
        name: "auto",
        summary: AUTO,
        params: &[],
        build: |_| Ok(Box::new(AutoRegressor::new(Parts::ALL))),
    },
    LearnerEntry {
        name: "auto-fast",
        summary: AUTO_FAST,
        params: &[],
        build: |_| Ok(Box::new(AutoRegressor::new(Parts::CHEAP))),
    },
];

/// `auto` for many classes, lacking one part.
pub fn multi_learner_without(part: Part) -> Box<dyn Learner<Multiclass>> {
    Box::new(AutoClassifier::new(Parts::ALL.without(part)))
}

/// `auto` for a number, lacking one part.
pub fn regressor_without(part: Part) -> Box<dyn Learner<Regression>> {
    Box::new(AutoRegressor::new(Parts::ALL.without(part)))
}
