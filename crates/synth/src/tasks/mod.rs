//! Streams of many classes, and of numbers.

mod clusters;
mod friedman;
mod led;
mod roles;

use crate::GeneratorEntry;

pub static OF_CLASSES: &[GeneratorEntry] = &[clusters::ENTRY, led::ENTRY];
pub static OF_NUMBERS: &[GeneratorEntry] = &[friedman::ENTRY];
