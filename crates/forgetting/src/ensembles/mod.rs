//! Learners that keep several models and forget by dropping one.

mod awe;
mod dwm;
mod kbs;
mod lifts;
mod sea;

use stream_core::{Domain, Param};

pub use awe::AWE;
pub use dwm::DWM;
pub use kbs::KBS;
pub use sea::SEA_ENSEMBLE;

const EXPERTS: Param =
    Param::new("experts", "10", Domain::Count(1, 10_000), "the most models that are kept");
