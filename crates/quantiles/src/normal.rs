//! The normal distribution at the knots, by which steps are sized.

use crate::KNOT_COUNT;

/// A number for each knot.
pub type Knots = [f32; KNOT_COUNT];

/// The standard normal's quantiles at the knots.
pub const NORMAL: Knots =
    [-2.3263, -1.6449, -1.2816, -0.8416, -0.3853, 0.0, 0.3853, 0.8416, 1.2816, 1.6449, 2.3263];
/// Its density there.
pub const DENSITY: Knots =
    [0.0267, 0.1031, 0.1755, 0.28, 0.3704, 0.3989, 0.3704, 0.28, 0.1755, 0.1031, 0.0267];
/// What a miss at each knot says of the shift, the width and the skew. For a normal label, each sum
/// is an unbiased estimate of its own error, whose variance is `NOISE`.
const SIGNALS: [Knots; 3] = [
    [0.767, 0.473, 0.41, 0.45, 0.42, 0.387, 0.42, 0.45, 0.41, 0.473, 0.767],
    [-1.887, -0.853, -0.537, -0.391, -0.179, 0.0, 0.179, 0.391, 0.537, 0.853, 1.887],
    [4.429, 1.176, 0.301, -0.155, -0.419, -0.468, -0.419, -0.155, 0.301, 1.176, 4.429],
];
pub(crate) const NOISE: [f32; 3] = [1.02, 0.54, 0.86];

/// What a label says of the shift, the logarithm of the width, and the skew. A knot's miss is its
/// level, less 1 if the label was at or below it.
#[inline]
pub fn signals(misses: &Knots) -> [f32; 3] {
    SIGNALS.map(|weights| weights.iter().zip(misses).map(|(weight, miss)| weight * miss).sum())
}
