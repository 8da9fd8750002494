//! Online learners that FTRL-ADP is compared with.
//!
//! Each constant here documents and registers one learner; [`catalog`] builds them by name.
//!
//! The linear learners have a bias, which is a feature of value 1, and spend time only on the
//! features that a row has. They read a missing value as 0 and a category as a feature of value 1.
//! Those that learn a margin (PA, ALMA, CW and SCW) report `sigmoid(w.x)`, which is an
//! uncalibrated score.
//!
//! This crate is internal. Programs use the `driftline` crate.

mod bayes;
mod blind;
mod linear;
mod multiclass;
mod regression;
mod restart;
mod tree;

use stream_core::{Catalog, LearnerEntry, Multiclass, Regression};

pub use bayes::NAIVE_BAYES;
pub use blind::{MAJORITY, NO_CHANGE};
pub use linear::alma::ALMA;
pub use linear::confidence::{CW, SCW1, SCW2};
pub use linear::gradient::{RDA, SGD};
pub use linear::passive_aggressive::{PA1, PA2};
pub use linear::proximal::{FTRL_PROXIMAL, TDAP};
pub use restart::{DDM_HT, RESTART};
pub use tree::cvfdt::CVFDT;
pub use tree::hoeffding::HOEFFDING_TREE;

/// The binary classifiers of this crate.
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

/// Its multiclass learners.
pub static MULTICLASS_LEARNERS: &[LearnerEntry<Multiclass>] = &[
    multiclass::bayes::ENTRY,
    multiclass::tree::ENTRY,
    restart::MULTICLASS_DDM_HT,
    restart::MULTICLASS,
    multiclass::one_vs_rest::ENTRY,
    multiclass::blind::NO_CHANGE,
    multiclass::blind::MAJORITY,
];

/// Its regressors.
pub static REGRESSORS: &[LearnerEntry<Regression>] = &[
    regression::rls::ENTRY,
    regression::linear::SGD,
    regression::linear::PA1,
    restart::REGRESSION,
    regression::blind::NO_CHANGE,
    regression::blind::MEAN,
];

/// A catalog of [`LEARNERS`] and the detectors that they can use.
pub fn catalog() -> Catalog {
    drift_detect::catalog()
        .with_learners(LEARNERS)
        .with_learners(MULTICLASS_LEARNERS)
        .with_learners(REGRESSORS)
}
