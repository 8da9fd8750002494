//! The streams of multiclass classification and regression.

mod clusters;
mod friedman;
mod led;
mod roles;

use crate::GeneratorEntry;

pub static MULTICLASS: &[GeneratorEntry] = &[clusters::ENTRY, led::ENTRY];
pub static REGRESSION: &[GeneratorEntry] = &[friedman::ENTRY];
