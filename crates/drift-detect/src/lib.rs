//! Detectors of concept drift in a series of losses.
//!
//! Each takes one loss at a time, and answers stable, warning or drift. A fall in the loss is no
//! drift. Each constant here documents and registers one detector; [`catalog`] builds them by name.
//! [`FeatureWatch`] watches the features instead, and needs no labels. The watch behind a report's
//! changes is here too, and [`ChangeKind`] lists what it finds.
//!
//! This crate is internal. Programs use the `driftline` crate.

mod adwin;
mod changes;
mod ddm;
mod eddm;
mod fhddm;
mod hddm;
mod kswin;
mod monitor;
mod page_hinkley;
mod params;
mod ranks;
mod rddm;
mod seqdrift2;
mod stepd;
mod tally;

use stream_core::{Catalog, DetectorEntry};

pub use adwin::ADWIN;
pub use changes::ChangeKind;
pub use changes::{ChangeWatch, Evidence, Finding, Watched};
pub use ddm::DDM;
pub use eddm::EDDM;
pub use fhddm::FHDDM;
pub use hddm::{HDDM_A, HDDM_W};
pub use kswin::{FeatureWatch, KSWIN, Shift};
pub use page_hinkley::PAGE_HINKLEY;
pub use rddm::RDDM;
pub use seqdrift2::SEQDRIFT2;
pub use stepd::STEPD;

/// The detectors of this crate.
pub static DETECTORS: &[DetectorEntry] =
    &[DDM, EDDM, RDDM, HDDM_A, HDDM_W, FHDDM, STEPD, PAGE_HINKLEY, SEQDRIFT2, ADWIN, KSWIN];

/// A catalog of [`DETECTORS`].
pub fn catalog() -> Catalog {
    Catalog::default().with_detectors(DETECTORS)
}
