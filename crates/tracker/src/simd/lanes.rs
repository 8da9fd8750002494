//! Eight numbers worked on at once.
//!
//! `Lanes<true>` uses AVX2 and `Lanes<false>` is portable. Both use only correctly rounded
//! operations, in a fixed order and never fused, so they give the same bits. Left to itself the
//! compiler takes many of these arrays apart, which is why the instructions are named.

use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

use serde::{Deserialize, Serialize};

pub(crate) const LANES: usize = 8;
/// Beyond this, a probability is too near to 1 for an `f32`.
const MAX_MARGIN: f32 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(align(32))]
pub(crate) struct Lanes<const V: bool>(pub [f32; LANES]);

/// Lanes outside the code that is compiled for each processor.
pub(crate) type Portable = Lanes<false>;

/// Returns an expression in AVX registers, if `V` says so.
macro_rules! if_vector {
    ($($lanes:ident),* => $result:expr) => {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        if V {
            use std::arch::x86_64::*;
            use std::mem::transmute;
            // SAFETY: `V` is true only within the model that `Auto` builds after it has found
            // AVX2. Both types are eight `f32`s, for which any bits are valid.
            return unsafe {
                $(let $lanes = transmute::<[f32; LANES], __m256>($lanes.0);)*
                Lanes(transmute::<__m256, [f32; LANES]>($result))
            };
        }
    };
}

impl<const V: bool> Lanes<V> {
    pub const ZERO: Self = Self::splat(0.0);
    pub const ONE: Self = Self::splat(1.0);

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f32) -> f32) -> Self {
        self.zip(self, |value, _| f(value))
    }

    /// The larger of the two; `floor` in place of a NaN.
    #[inline(always)]
    pub fn at_least(self, floor: impl Into<Self>) -> Self {
        let (values, floor) = (self, floor.into());
        if_vector!(values, floor => _mm256_max_ps(values, floor));
        values.zip(floor, |value, floor| if value > floor { value } else { floor })
    }

    /// The smaller of the two; `cap` in place of a NaN.
    #[inline(always)]
    pub fn at_most(self, cap: impl Into<Self>) -> Self {
        let (values, cap) = (self, cap.into());
        if_vector!(values, cap => _mm256_min_ps(values, cap));
        values.zip(cap, |value, cap| if value < cap { value } else { cap })
    }

    /// Zero, except in the lanes where `value` is above `bar`.
    #[inline(always)]
    pub fn if_above(self, value: Self, bar: Self) -> Self {
        let kept = self;
        if_vector!(kept, value, bar => _mm256_and_ps(kept, _mm256_cmp_ps::<_CMP_GT_OQ>(value, bar)));
        Self(std::array::from_fn(|at| if value.0[at] > bar.0[at] { kept.0[at] } else { 0.0 }))
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        let values = self;
        if_vector!(values => _mm256_sqrt_ps(values));
        values.map(f32::sqrt)
    }

    #[inline(always)]
    pub fn within(self, limit: f32) -> Self {
        self.at_least(-limit).at_most(limit)
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.total().0[0]
    }

    /// The sum, in every lane.
    #[inline(always)]
    pub fn total(self) -> Self {
        let values = self;
        if_vector!(values => {
            let four = _mm256_add_ps(values, _mm256_permute2f128_ps::<1>(values, values));
            let two = _mm256_add_ps(four, _mm256_permute_ps::<0b0100_1110>(four));
            _mm256_add_ps(two, _mm256_permute_ps::<0b1011_0001>(two))
        });
        let [a, b, c, d, e, f, g, h] = values.0;
        Self::splat(((a + e) + (c + g)) + ((b + f) + (d + h)))
    }

    /// Two to the power of the integer in the low bits of each lane.
    #[inline(always)]
    fn low_bits_as_power(self) -> Self {
        let values = self;
        if_vector!(values => {
            let biased = _mm256_add_epi32(_mm256_castps_si256(values), _mm256_set1_epi32(127));
            _mm256_castsi256_ps(_mm256_slli_epi32::<23>(biased))
        });
        values.map(|value| f32::from_bits(value.to_bits().wrapping_add(127) << 23))
    }

    /// The first lane that holds the largest value.
    #[inline(always)]
    pub fn largest_lane(self) -> usize {
        (1..LANES).fold(0, |best, lane| if self.0[lane] > self.0[best] { lane } else { best })
    }

    /// The exponential of values from -80 to 80, to about five digits.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Adding this leaves the nearest integer in the low bits of the sum.
        const ROUNDER: f32 = 12_582_912.0;
        let twos = self * std::f32::consts::LOG2_E;
        let rounded = twos + ROUNDER;
        let r = (twos - (rounded - ROUNDER)) * std::f32::consts::LN_2;
        let square = r * r;
        let tail = (r * (1.0 / 6.0) + 0.5) + square * (r * (1.0 / 120.0) + 1.0 / 24.0);
        let series = (r + 1.0) + square * tail;
        series * rounded.low_bits_as_power()
    }

    /// The logarithm of positive normal values, to about five digits.
    #[inline(always)]
    pub fn ln(self) -> Self {
        const ROOT_HALF: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
        let shifted = |value: f32| value.to_bits().wrapping_sub(ROOT_HALF);
        let twos = self.map(|value| (shifted(value).cast_signed() >> 23) as f32);
        let rest = self.map(|value| f32::from_bits((shifted(value) & 0x7f_ffff) + ROOT_HALF));
        let r = (rest - 1.0) / (rest + 1.0);
        let square = r * r;
        twos * std::f32::consts::LN_2 + r * (square * (square * 0.4 + 2.0 / 3.0) + 2.0)
    }

    pub fn all(self, test: impl Fn(f32) -> bool) -> bool {
        self.0.into_iter().all(test)
    }
}

#[inline(always)]
pub(crate) fn sigmoid<const V: bool>(margin: Lanes<V>) -> Lanes<V> {
    Lanes::ONE / ((margin.within(MAX_MARGIN) * -1.0).exp() + 1.0)
}

#[inline(always)]
pub(crate) fn logit<const V: bool>(probability: Lanes<V>) -> Lanes<V> {
    (probability.at_least(1e-7) / (Lanes::ONE - probability).at_least(1e-7)).ln()
}

impl<const V: bool> From<f32> for Lanes<V> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self::splat(value)
    }
}

macro_rules! lane_by_lane {
    ($($trait:ident $method:ident $instruction:ident),*) => {$(
        impl<const V: bool, T: Into<Self>> $trait<T> for Lanes<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let (left, right) = (self, other.into());
                if_vector!(left, right => $instruction(left, right));
                left.zip(right, f32::$method)
            }
        }
    )*};
}

lane_by_lane!(
    Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps
);

impl<const V: bool> AddAssign for Lanes<V> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const V: bool> SubAssign for Lanes<V> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use stream_core::math::{exp, ln};

    use super::*;

    #[test]
    fn exp_and_ln_are_good_to_five_digits() {
        for step in -8000..=8000 {
            let x = step as f32 / 100.0;
            let power = Lanes::<false>::splat(x).exp();
            assert!((f64::from(power.0[0]) / exp(f64::from(x)) - 1.0).abs() < 2e-5, "exp {x}");
            assert!(
                (f64::from(power.ln().0[0]) - ln(f64::from(power.0[0]))).abs() < 2e-5,
                "ln {x}"
            );
        }
    }
}
