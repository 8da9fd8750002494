//! Streams that are hard on a learner with default settings, each in one way.

mod band;
mod categories;
mod params;
mod rare;
mod rotating;
mod text;
mod units;

use crate::GeneratorEntry;

pub static GENERATORS: &[GeneratorEntry] =
    &[rotating::ENTRY, band::ENTRY, units::ENTRY, rare::ENTRY, text::ENTRY, categories::ENTRY];
