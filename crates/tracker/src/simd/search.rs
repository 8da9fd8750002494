//! Comparing one value or point with many.

/// For so few, comparing with all of them at once beats a binary search.
#[inline(always)]
pub(crate) fn count_below(values: &[f32], bar: f32) -> usize {
    let mut count = 0_u32;
    for &value in values {
        count += u32::from(value < bar);
    }
    count as usize
}

/// The sum of the gaps on the first `AXES` axes, which are a multiple of 16.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn distance<const AXES: usize>(one: &[u8; 64], other: &[u8; 64]) -> u32 {
    // The compiler does not find this instruction, which is ten times as fast as what it does find.
    use safe_arch::{add_i64_m128i, m128i, sum_of_u8_abs_diff_m128i};
    let (one, other, mut sums) =
        (one.as_chunks::<16>().0, other.as_chunks::<16>().0, m128i::default());
    for part in 0..AXES / 16 {
        sums = add_i64_m128i(sums, sum_of_u8_abs_diff_m128i(one[part].into(), other[part].into()));
    }
    let [low, high]: [u64; 2] = sums.into();
    (low + high) as u32
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn distance<const AXES: usize>(one: &[u8; 64], other: &[u8; 64]) -> u32 {
    one[..AXES].iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
}
