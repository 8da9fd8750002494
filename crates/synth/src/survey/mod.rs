//! The streams behind the questions of Cornuéjols's survey of on-line learning.

mod mixture;
mod params;
mod rbf;
mod recurring;
mod shift;
mod walk;

use crate::GeneratorEntry;

pub static GENERATORS: &[GeneratorEntry] =
    &[recurring::FLIPPING, recurring::ENTRY, mixture::ENTRY, shift::ENTRY, walk::ENTRY, rbf::ENTRY];
