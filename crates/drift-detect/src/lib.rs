//! Detectors of concept drift in a series of losses.

use stream_core::DetectorEntry;

/// The detectors of this crate.
pub static DETECTORS: &[DetectorEntry] = &[];
