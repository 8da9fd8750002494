//! Learners of many classes.

mod bayes;
mod blind;
mod one_vs_rest;
mod statistics;
mod tree;

use stream_core::{Class, MultiLearnerEntry};
pub(crate) use tree::fresh_tree;

use crate::restart;

/// The learners of this crate that take many classes.
pub static MULTI_LEARNERS: &[MultiLearnerEntry] = &[
    bayes::ENTRY,
    tree::ENTRY,
    restart::classes::DDM_HT,
    restart::classes::ENTRY,
    one_vs_rest::ENTRY,
    blind::NO_CHANGE,
    blind::MAJORITY,
];

/// The entry of a class, in a list that grows to have it.
#[inline]
fn slot<T: Default>(by_class: &mut Vec<T>, class: Class) -> &mut T {
    if by_class.len() <= class as usize {
        by_class.resize_with(class as usize + 1, T::default);
    }
    &mut by_class[class as usize]
}

/// Makes scores that are not negative sum to 1. If none is positive, all are equally likely.
fn normalise(scores: &mut [f64]) {
    let (total, even) = (scores.iter().sum::<f64>(), 1.0 / scores.len() as f64);
    let is_usable = total > 0.0 && total.is_finite();
    scores.iter_mut().for_each(|score| *score = if is_usable { *score / total } else { even });
}

/// The share of each class, with half a row added to each so that none is ruled out.
fn shares(weights: &[f64], probabilities: &mut Vec<f64>) {
    probabilities.clear();
    probabilities.extend(weights.iter().map(|weight| weight + 0.5));
    normalise(probabilities);
}

fn are_sound(weights: &[f64]) -> bool {
    weights.len() <= stream_core::MAX_CLASSES
        && weights.iter().all(|weight| (0.0..1e30).contains(weight))
}
