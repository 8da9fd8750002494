//! Detectors of concept drift in a series of losses.
//!
//! Each takes one loss at a time, and answers stable, warning or drift. A fall in the loss is no
//! drift. Each constant here documents and registers one detector; [`catalog`] builds them by name.

mod ddm;
mod monitor;

use stream_core::{Catalog, DetectorEntry};

pub use ddm::DDM;

/// The detectors of this crate.
pub static DETECTORS: &[DetectorEntry] = &[DDM];

/// A catalog of [`DETECTORS`].
pub fn catalog() -> Catalog {
    Catalog::default().with_detectors(DETECTORS)
}
