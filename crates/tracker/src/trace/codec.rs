//! The words of a trace: a header with the version, and small numbers at half precision.
//!
//! Every word is finite. Tickets outlive a release, so a change to any record raises [`VERSION`]
//! and that of the section `auto`, and gives `state::old_traces` a step from the version before.
//! A new field of a header, whose zero means what was meant before, needs only the section's raised.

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

/// The power of two in which margins are packed, so that half precision spans labels of any range.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackingUnit(u8);

impl PackingUnit {
    const MAX_EXPONENT: u8 = 34;

    /// It is 1 for a range below 1,024, and always leaves room for a margin of 64 ranges.
    pub fn for_range(width: f64) -> Self {
        Self(((width as u64 | 1).ilog2() as u8).saturating_sub(9).min(Self::MAX_EXPONENT))
    }

    pub fn from_bits(bits: u64) -> Option<Self> {
        (bits <= Self::MAX_EXPONENT.into()).then_some(Self(bits as u8))
    }

    pub fn to_bits(self) -> u64 {
        self.0.into()
    }

    #[inline]
    pub fn size(self) -> f32 {
        f32::from_bits((127 + u32::from(self.0)) << 23)
    }

    #[inline]
    fn inverse(self) -> f32 {
        f32::from_bits((127 - u32::from(self.0)) << 23)
    }

    /// As [`rounded`], for a value that is packed in this unit.
    #[inline]
    pub fn rounded(self, value: f32) -> f32 {
        rounded(value * self.inverse()) * self.size()
    }
}

/// Appends the values, and zeros to fill the last word.
pub(crate) fn pack(values: &[f32], unit: PackingUnit, words: &mut Vec<f64>) {
    let bits_of = |value: f32| u64::from(half_of(value * unit.inverse()).to_bits());
    words.extend(values.chunks(PER_WORD).map(|four| {
        f64::from_bits(four.iter().rfold(0, |bits, &value| bits << 16 | bits_of(value)))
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
        pack(&values, PackingUnit::default(), &mut words);
        assert!(words.iter().all(|word| word.is_finite()));
        assert!(unpack(&words).eq(values.map(rounded).into_iter().chain([0.0; 3])));
    }
}
