//! Arithmetic that gives the same bits on every platform.
//!
//! Some learners amplify a last-bit difference into a tenth of a point of error, so they take these
//! functions from one pure-Rust source instead of the platform's library.

pub use libm::{cos, exp, expm1 as exp_m1, log as ln, log1p as ln_1p, log2, pow, sin};

/// The logistic function.
#[inline]
pub fn sigmoid(margin: f64) -> f64 {
    1.0 / (1.0 + exp(-margin))
}

/// Moves `z` towards zero by `amount` without crossing it: the effect of an L1 penalty.
#[inline]
pub fn soft_threshold(z: f64, amount: f64) -> f64 {
    let capped = if z > amount { amount } else { z };
    z - if capped < -amount { -amount } else { capped }
}

/// The bin of a count, on a scale with four bins to each doubling. It is below 256.
#[inline]
pub fn quarter_octave(count: u64) -> usize {
    match count.checked_ilog2() {
        Some(octave @ 2..) => (4 * octave - 4) as usize + ((count >> (octave - 2)) & 3) as usize,
        _ => count as usize,
    }
}

/// Mixes a word into a hash. It runs on every feature, so it is a multiplication and no more.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sigmoid_saturates_without_nan() {
        assert_eq!([-1e308, 0.0, 1e308].map(sigmoid), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn soft_threshold_stops_at_zero() {
        assert_eq!([-3.0, -1.0, 0.5, 3.0].map(|z| soft_threshold(z, 1.0)), [-2.0, 0.0, 0.0, 2.0]);
    }
}
