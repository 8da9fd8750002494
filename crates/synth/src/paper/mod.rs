//! The streams of the FTRL-ADP paper's Table 2.

mod gaussians;
mod hyperplane;
mod sea;

use crate::GeneratorEntry;

pub static GENERATORS: &[GeneratorEntry] =
    &[gaussians::STILL, gaussians::MOVING, sea::ENTRY, hyperplane::ENTRY];
