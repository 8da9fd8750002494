//! The three learners by name.

use stream_core::{Domain, Learner, LearnerEntry, Param, Settings, SpecError};

use crate::ftrl::{L1, L2, LP};
use crate::schedule::DECAY;
use crate::{AdaptiveDecay, DecaySchedule, FixedDecay, Ftrl, Penalties};

const DETECTOR: Param = Param::new(
    "detector",
    "paper",
    Domain::DetectorOr("paper"),
    "what resets the decay; `paper` is the form of DDM in Algorithm 3",
);

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[
    LearnerEntry {
        name: "ftrl-p",
        summary: "FTRL pulled towards all its past weights alike",
        params: &[L1, L2, LP],
        build: |settings| build(settings, FixedDecay::NONE),
    },
    LearnerEntry {
        name: "ftrl-dp",
        summary: "FTRL whose past weights fade at a fixed rate",
        params: &[L1, L2, LP, DECAY],
        build: |settings| build(settings, FixedDecay::new(settings.number(&DECAY))?),
    },
    LearnerEntry {
        name: "ftrl-adp",
        summary: "FTRL whose past weights fade faster after a drift, as published",
        params: &[L1, L2, LP, DETECTOR],
        build: |settings| {
            let detector = settings.optional_detector(&DETECTOR).map(|recipe| recipe.build());
            build(
                settings,
                detector.map_or_else(AdaptiveDecay::published, AdaptiveDecay::driven_by),
            )
        },
    },
];

fn build(
    settings: &Settings,
    schedule: impl DecaySchedule + 'static,
) -> Result<Box<dyn Learner>, SpecError> {
    let [l1, l2, lp] = [L1, L2, LP].map(|param| settings.number(&param));
    Ok(Box::new(Ftrl::new(Penalties::new(l1, l2, lp)?, schedule)))
}
