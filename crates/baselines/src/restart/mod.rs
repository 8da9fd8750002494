//! Any learner under any detector.

mod learner;
mod misses;

use stream_core::{
    Domain, Learner, LearnerEntry, Multiclass, Param, Regression, Settings, SpecError, Task,
};

use self::learner::Restart;
use self::misses::{LargeResidual, Misses, WrongClass, WrongSide};
use crate::multiclass;
use crate::tree::growth::{DELTA, DEPTH, GRACE, MEMORY, TIE};
use crate::tree::hoeffding::fresh_tree;

const DETECTOR: Param =
    Param::new("detector", "ddm", Domain::Detector, "what watches the learner's errors");
const BASE: Param = base("naive-bayes", Task::Binary);

const fn base(default: &'static str, task: Task) -> Param {
    Param::new("base", default, Domain::Learner(task), "the learner that is restarted")
}

/// `restart`: replaces a learner when a detector finds that its errors have risen.
///
/// # Rule
///
/// The detector takes the 0/1 error of each prediction; with late labels, of the prediction that
/// was issued. A warning starts a fresh model in the background, which learns for as long as the
/// warning lasts. A drift puts it in charge, or a fresh model if there was no warning.
///
/// In regression, an error is a residual among the largest fifth of the usual ones. There and in
/// multiclass tasks, a model does not answer for its predecessor's errors when labels are late.
///
/// # Parameters
///
/// `base` (`naive-bayes`) and `detector` (`ddm`).
///
/// # Example
///
/// ```
/// # use stream_core::{Example, Row};
/// let mut model = baselines::catalog().learner("restart:base=majority,detector=ddm")?.build();
/// for t in 0..1100 {
///     model.learn(Example::new(Row::default(), t < 1000));
/// }
/// assert!(model.predict(Row::default()) < 0.1);
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Gama et al. 2004.
pub const RESTART: LearnerEntry = LearnerEntry {
    name: "restart",
    summary: "any learner, replaced when a detector finds a drift",
    params: &[BASE, DETECTOR],
    build: restart::<WrongSide>,
};

/// `ddm-ht`: [`RESTART`] with a [Hoeffding tree](crate::HOEFFDING_TREE) under DDM, the pair that
/// the FTRL-ADP paper compares with. It takes the tree's parameters.
pub const DDM_HT: LearnerEntry = LearnerEntry {
    name: "ddm-ht",
    summary: "a Hoeffding tree, replaced when DDM finds a drift",
    params: &[GRACE, DELTA, TIE, DEPTH, MEMORY],
    build: |settings| under_ddm::<WrongSide>(fresh_tree, settings),
};

pub(crate) const MULTICLASS: LearnerEntry<Multiclass> = LearnerEntry {
    name: RESTART.name,
    summary: RESTART.summary,
    params: &[base(BASE.default, Task::Multiclass), DETECTOR],
    build: restart::<WrongClass>,
};

pub(crate) const MULTICLASS_DDM_HT: LearnerEntry<Multiclass> = LearnerEntry {
    name: DDM_HT.name,
    summary: DDM_HT.summary,
    params: DDM_HT.params,
    build: |settings| under_ddm::<WrongClass>(multiclass::tree::fresh_tree, settings),
};

pub(crate) const REGRESSION: LearnerEntry<Regression> = LearnerEntry {
    name: RESTART.name,
    summary: RESTART.summary,
    params: &[base("rls", Task::Regression), DETECTOR.with_default("hddm-a")],
    build: restart::<LargeResidual>,
};

fn restart<M: Misses>(settings: &Settings) -> Result<Box<dyn Learner<M::Task>>, SpecError> {
    let base = settings.learner::<M::Task>(&BASE).clone();
    Ok(Restart::<M>::boxed(move || base.build(), settings.detector(&DETECTOR).build()))
}

fn under_ddm<M: Misses>(
    fresh: fn(&Settings) -> Box<dyn Learner<M::Task>>,
    settings: &Settings,
) -> Result<Box<dyn Learner<M::Task>>, SpecError> {
    let (settings, ddm) = (settings.clone(), drift_detect::catalog().detector("ddm")?);
    Ok(Restart::<M>::boxed(move || fresh(&settings), ddm.build()))
}
