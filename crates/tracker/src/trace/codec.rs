//! The words of a trace: a header with the version, and small numbers at half precision.
//!
//! Every word is finite. Tickets outlive a release, so a change to any record raises [`VERSION`]
//! and that of the section `auto`, and gives `state::old_traces` a step from the version before.
//! A new field of a header, whose zero means what was meant before, needs only the section's raised.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::simd::Portable;

const VERSION: u64 = 1;
/// The high bits of a header. It is negative, and no trace without a header starts so.
const TAG: u64 = 0xBFF << 8 | VERSION;
const FIELD_BITS: u32 = 44;
pub(crate) const PER_WORD: usize = 4;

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

/// Values are converted so many at a time.
const AT_ONCE: usize = 128;

/// Finite, which keeps a whole word finite.
#[inline(always)]
fn packable(value: f32) -> f32 {
    let limit = f16::MAX.to_f32_const();
    if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) }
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

    /// What is left of a value once it has been packed. A prediction goes by this too, so that a late
    /// label teaches exactly what a prompt one would.
    #[inline(always)]
    pub fn rounded(self, value: f32) -> f32 {
        // Adding a number whose last bit is that of the value at half precision rounds it there.
        let value = packable(value * self.inverse());
        let power = (value.to_bits() & f32::INFINITY.to_bits())
            .max(f16::MIN_POSITIVE.to_f32_const().to_bits());
        let rounder = f32::from_bits(power + (13 << 23));
        ((value.abs() + rounder) - rounder).copysign(value) * self.size()
    }
}

/// Appends the values, and zeros to fill the last word.
pub(crate) fn pack(values: &[f32], unit: PackingUnit, words: &mut Vec<f64>) {
    for values in values.chunks(AT_ONCE) {
        let (mut finite, mut halves) = ([0.0; AT_ONCE], [f16::ZERO; AT_ONCE]);
        finite.iter_mut().zip(values).for_each(|(to, from)| *to = packable(from * unit.inverse()));
        let count = values.len().next_multiple_of(PER_WORD);
        halves[..count].convert_from_f32_slice(&finite[..count]);
        words.extend(halves[..count].as_chunks::<PER_WORD>().0.iter().map(|four| {
            f64::from_bits(
                four.iter().rfold(0, |bits, half| bits << 16 | u64::from(half.to_bits())),
            )
        }));
    }
}

/// Eight values from two words.
pub(crate) fn unpack_lanes(words: &[f64; 2]) -> Portable {
    let mut lanes = Portable::ZERO;
    unpack(words, PackingUnit::default(), &mut lanes.0);
    lanes
}

/// Fills `values`, which has room for those of every word.
#[inline]
pub(crate) fn unpack(words: &[f64], unit: PackingUnit, values: &mut [f32]) {
    for (words, values) in words.chunks(AT_ONCE / PER_WORD).zip(values.chunks_mut(AT_ONCE)) {
        let mut halves = [[f16::ZERO; PER_WORD]; AT_ONCE / PER_WORD];
        for (four, word) in halves.iter_mut().zip(words) {
            *four = std::array::from_fn(|at| f16::from_bits((word.to_bits() >> (16 * at)) as u16));
        }
        halves.as_flattened()[..values.len()].convert_to_f32_slice(values);
        values.iter_mut().for_each(|it| *it = if it.is_finite() { *it * unit.size() } else { 0.0 });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_rounded_from_finite_words() {
        let drawn =
            (0..100_000).map(|at| f32::from_bits(featurizer::draw(0, at) & !((at % 2) * 0xfff)));
        let values: Vec<_> =
            [0.1, -3.0, f32::NAN, f32::INFINITY, -1e-9].into_iter().chain(drawn).collect();
        for unit in [0, 20].map(PackingUnit) {
            let (mut words, mut found) = (Vec::new(), vec![1.0; values.len() + 3]);
            pack(&values, unit, &mut words);
            assert!(words.iter().all(|word| word.is_finite()));
            unpack(&words, unit, &mut found);
            let expected = values.iter().map(|&value| unit.rounded(value)).chain([0.0; 3]);
            assert!(found.into_iter().map(f32::to_bits).eq(expected.map(f32::to_bits)));
        }
    }
}
