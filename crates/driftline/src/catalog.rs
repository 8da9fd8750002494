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
        .with_multi_learners(tracker::MULTI_LEARNERS)
        .with_multi_learners(baselines::MULTI_LEARNERS)
        .with_multi_learners(forgetting::MULTI_LEARNERS)
        .with_regressors(tracker::REGRESSORS)
        .with_regressors(baselines::REGRESSORS)
        .with_regressors(forgetting::REGRESSORS)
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
