//! The learners of this crate, by task and by name.

use featurizer::{Advised, Featurized, Summarised};
use stream_core::{Binary, Domain, Learner, LearnerEntry, Multiclass, Param, Regression, TaskKind};

use crate::binary::Auto;
use crate::ensemble::{Part, Parts};
use crate::features::Scale;
use crate::multiclass::AutoClassifier;
use crate::regression::AutoRegressor;

/// A task that [`auto`] learns, which is any.
pub trait AutoTask: TaskKind + Sized {
    /// What [`auto`] returns.
    fn build(parts: Parts) -> Box<dyn Learner<Self>>;
}

impl AutoTask for Binary {
    fn build(parts: Parts) -> Box<dyn Learner> {
        featurized(Auto::new(parts), parts)
    }
}

impl AutoTask for Multiclass {
    fn build(parts: Parts) -> Box<dyn Learner<Self>> {
        featurized(AutoClassifier::new(parts), parts)
    }
}

impl AutoTask for Regression {
    fn build(parts: Parts) -> Box<dyn Learner<Self>> {
        featurized(AutoRegressor::new(parts), parts)
    }
}

fn featurized<T: Summarised>(
    learner: impl Learner<T> + Advised + 'static,
    parts: Parts,
) -> Box<dyn Learner<T>> {
    if parts.has(Part::Featurizer) { Box::new(Featurized::new(learner)) } else { Box::new(learner) }
}

/// `auto` for a task, with these parts.
pub fn auto<T: AutoTask>(parts: Parts) -> Box<dyn Learner<T>> {
    T::build(parts)
}

const fn full<T: AutoTask>() -> LearnerEntry<T> {
    let summary =
        "the default: linear experts, target statistics and boosted trees, nothing to tune";
    LearnerEntry { name: "auto", summary, params: &[], build: |_| Ok(auto(Parts::ALL)) }
}

const fn fast<T: AutoTask>() -> LearnerEntry<T> {
    let summary = "the online experts of `auto` alone, for the most rows a second";
    LearnerEntry { name: "auto-fast", summary, params: &[], build: |_| Ok(auto(Parts::FAST)) }
}

const BASE: Param = Param::new(
    "base",
    "ftrl-adp",
    Domain::Learner(stream_core::Task::Binary),
    "the learner that gets the scaled rows",
);

const SCALE: LearnerEntry = LearnerEntry {
    name: "scale",
    summary: "running standardisation in front of any learner",
    params: &[BASE],
    build: |settings| Ok(Box::new(Scale::new(settings.learner(&BASE).build()))),
};

/// The learners of this crate for binary classification.
pub static LEARNERS: &[LearnerEntry] = &[full(), fast(), SCALE];
/// Those for multiclass classification.
pub static MULTICLASS_LEARNERS: &[LearnerEntry<Multiclass>] = &[full(), fast()];
/// Those for regression.
pub static REGRESSORS: &[LearnerEntry<Regression>] = &[full(), fast()];
