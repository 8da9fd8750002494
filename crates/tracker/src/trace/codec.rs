//! The words of a trace: a header with the version, and small numbers at half precision.
//!
//! Every word is finite. Tickets outlive a release, so a change to any record raises [`VERSION`]
//! and that of the section `auto`, and gives `state::old_traces` a step from the version before.

use half::f16;

use crate::simd::Portable;

const VERSION: u64 = 1;
/// The high bits of a header. It is negative, and no trace without a header starts so.
const TAG: u64 = 0xBFF << 8 | VERSION;
const FIELD_BITS: u32 = 44;
const PER_WORD: usize = 4;

/// The first word of a record, with room for 44 bits of its small fields.
#[inline(always)]
pub(crate) fn header(fields: u64) -> f64 {
    f64::from_bits(TAG << FIELD_BITS | fields)
}

/// The fields of the header, and the words after it. Nothing unless it is of this version.
#[inline(always)]
pub(crate) fn split_header(words: &[f64]) -> Option<(u64, &[f64])> {
    let (first, rest) = words.split_first()?;
    (first.to_bits() >> FIELD_BITS == TAG).then_some((first.to_bits() % (1 << FIELD_BITS), rest))
}

/// What is left of a value once it has been packed. A prediction goes by this too, so that a late
/// label teaches exactly what a prompt one would.
#[inline]
pub(crate) fn rounded(value: f32) -> f32 {
    half_of(value).to_f32()
}

/// Finite, which keeps the whole word finite.
#[inline]
fn half_of(value: f32) -> f16 {
    let limit = f16::MAX.to_f32_const();
    f16::from_f32(if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) })
}

/// Appends the values, and zeros to fill the last word.
pub(crate) fn pack(values: &[f32], words: &mut Vec<f64>) {
    words.extend(values.chunks(PER_WORD).map(|four| {
        f64::from_bits(
            four.iter().rfold(0, |bits, &value| bits << 16 | u64::from(half_of(value).to_bits())),
        )
    }));
}

/// Eight values from two words.
pub(crate) fn unpack_lanes(words: &[f64; 2]) -> Portable {
    let mut lanes = Portable::ZERO;
    lanes.0.iter_mut().zip(unpack(words)).for_each(|(lane, value)| *lane = value);
    lanes
}

pub(crate) fn unpack(words: &[f64]) -> impl Iterator<Item = f32> {
    let values = |word: &f64| {
        let bits = word.to_bits();
        (0..PER_WORD).map(move |at| f16::from_bits((bits >> (16 * at)) as u16).to_f32())
    };
    words.iter().flat_map(values).map(|value| if value.is_finite() { value } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_rounded_from_finite_words() {
        let (values, mut words) = ([0.1, -3.0, f32::NAN, f32::INFINITY, -1e-3], Vec::new());
        pack(&values, &mut words);
        assert!(words.iter().all(|word| word.is_finite()));
        assert!(unpack(&words).eq(values.map(rounded).into_iter().chain([0.0; 3])));
    }
}
