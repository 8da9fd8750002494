//! A number for each class.

use stream_core::Class;

/// The entry of a class, in a list that grows to have it.
#[inline]
pub(super) fn slot<T: Default>(by_class: &mut Vec<T>, class: Class) -> &mut T {
    if by_class.len() <= class as usize {
        by_class.resize_with(class as usize + 1, T::default);
    }
    &mut by_class[class as usize]
}

/// Makes scores that are not negative sum to 1. If none is positive, all are equally likely.
pub(super) fn normalised(mut scores: Vec<f64>) -> Vec<f64> {
    let (total, even) = (scores.iter().sum::<f64>(), 1.0 / scores.len() as f64);
    let is_usable = total > 0.0 && total.is_finite();
    scores.iter_mut().for_each(|score| *score = if is_usable { *score / total } else { even });
    scores
}

/// The share of each class, with half a row added to each so that none is ruled out.
pub(super) fn shares(weights: &[f64]) -> Vec<f64> {
    normalised(weights.iter().map(|weight| weight + 0.5).collect())
}

pub(super) fn are_sound(weights: &[f64]) -> bool {
    weights.len() <= stream_core::MAX_CLASSES
        && weights.iter().all(|weight| (0.0..1e30).contains(weight))
}
