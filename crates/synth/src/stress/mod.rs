//! Streams that are hard on a learner with default settings, each in one way.

mod band;
mod categories;
mod rare;
mod rotating;
mod text;
mod units;

use rand::RngExt;
use rand_distr::StandardNormal;
use stream_core::math::{pow, sigmoid};
use stream_core::{Domain, Param};

use crate::{GeneratorEntry, Random};

pub static GENERATORS: &[GeneratorEntry] =
    &[rotating::ENTRY, band::ENTRY, units::ENTRY, rare::ENTRY, text::ENTRY, categories::ENTRY];

const FEATURES: Param = Param::new("features", "10", Domain::Count(2, 1000), "number of features");

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// A label whose log odds are `margin`.
fn logistic_label(margin: f64, random: &mut Random) -> bool {
    random.random::<f64>() < sigmoid(margin)
}

/// A rank below `count`, whose chance falls roughly as its inverse.
fn zipf_rank(count: usize, random: &mut Random) -> usize {
    (pow(count as f64 + 1.0, random.random()) as usize).clamp(1, count) - 1
}
