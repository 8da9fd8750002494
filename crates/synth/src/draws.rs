//! Random draws that several generators make.

use rand::RngExt;
use rand_distr::StandardNormal;
use stream_core::RowBuf;
use stream_core::math::{pow, sigmoid};

use crate::Random;

pub(super) fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// A label whose log odds are `margin`.
pub(super) fn logistic_label(margin: f64, random: &mut Random) -> bool {
    random.random::<f64>() < sigmoid(margin)
}

/// A rank below `count`, whose chance falls roughly as its inverse.
pub(super) fn zipf_rank(count: usize, random: &mut Random) -> usize {
    (pow(count as f64 + 1.0, random.random()) as usize).clamp(1, count) - 1
}

/// Fills `row` with standard normal features, and says which side of a plane it is on.
pub(super) fn draw_against(plane: &[f64], random: &mut Random, row: &mut RowBuf) -> bool {
    let terms = (0..).zip(plane).map(|(index, weight)| {
        let value = normal(random);
        row.push_number(index, value);
        weight * value
    });
    terms.sum::<f64>() > 0.0
}
