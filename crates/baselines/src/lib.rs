//! Online learners that FTRL-ADP is compared with.
//!
//! Each constant here documents and registers one learner; [`catalog`] builds them by name.
//!
//! The linear learners have a bias, which is a feature of value 1, and spend time only on the
//! features that a row has. They read a missing value as 0 and a category as a feature of value 1.
//! Those that learn a margin (PA, ALMA, CW and SCW) report `sigmoid(w.x)`, which is an
//! uncalibrated score.

mod bayes;
mod blind;
mod linear;
mod multiclass;
mod regression;
mod restart;
mod tree;

use stream_core::{Catalog, LearnerEntry};

pub use bayes::NAIVE_BAYES;
pub use blind::{MAJORITY, NO_CHANGE};
pub use linear::alma::ALMA;
pub use linear::confidence::{CW, SCW1, SCW2};
pub use linear::gradient::{RDA, SGD};
pub use linear::passive_aggressive::{PA1, PA2};
pub use linear::proximal::{FTRL_PROXIMAL, TDAP};
pub use multiclass::MULTI_LEARNERS;
pub use regression::REGRESSORS;
pub use restart::binary::{DDM_HT, RESTART};
pub use tree::cvfdt::CVFDT;
pub use tree::hoeffding::HOEFFDING_TREE;

/// The learners of this crate.
pub static LEARNERS: &[LearnerEntry] = &[
    FTRL_PROXIMAL,
    TDAP,
    PA1,
    PA2,
    CW,
    SCW1,
    SCW2,
    ALMA,
    SGD,
    RDA,
    NAIVE_BAYES,
    HOEFFDING_TREE,
    CVFDT,
    DDM_HT,
    RESTART,
    NO_CHANGE,
    MAJORITY,
];

/// A catalog of [`LEARNERS`] and the detectors that they can use.
pub fn catalog() -> Catalog {
    drift_detect::catalog()
        .with_learners(LEARNERS)
        .with_multi_learners(MULTI_LEARNERS)
        .with_regressors(REGRESSORS)
}
