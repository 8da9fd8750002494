//! Learners and detectors by name.

use std::sync::LazyLock;

use stream_core::{Catalog, Detector, Learner, SpecError};

/// The learner to use when none is named.
pub const DEFAULT_LEARNER: &str = "auto";

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::default()
        .with_learners(tracker::LEARNERS)
        .with_learners(core_ftrl::LEARNERS)
        .with_learners(baselines::LEARNERS)
        .with_learners(forgetting::LEARNERS)
        .with_learners(tracker::MULTICLASS_LEARNERS)
        .with_learners(baselines::MULTICLASS_LEARNERS)
        .with_learners(forgetting::MULTICLASS_LEARNERS)
        .with_learners(tracker::REGRESSORS)
        .with_learners(baselines::REGRESSORS)
        .with_learners(forgetting::REGRESSORS)
        .with_detectors(drift_detect::DETECTORS)
});

/// Every learner and detector that driftline has.
pub fn catalog() -> &'static Catalog {
    &CATALOG
}

/// A fresh learner from a spec such as `ftrl-dp:decay=0.8`.
pub fn learner(spec: &str) -> Result<Box<dyn Learner>, SpecError> {
    Ok(CATALOG.learner(spec)?.build())
}

/// A fresh detector from a spec such as `ddm`.
pub fn detector(spec: &str) -> Result<Box<dyn Detector>, SpecError> {
    Ok(CATALOG.detector(spec)?.build())
}
