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

/// A point's places on eight axes.
pub(crate) type Octet = [u8; 8];
/// The points that are measured at once.
pub(crate) const BLOCK: usize = 16;

#[inline(always)]
pub(crate) fn distance(one: &[u8], other: &[u8]) -> u16 {
    one.iter().zip(other).map(|(a, b)| u16::from(a.abs_diff(*b))).sum()
}

/// Fills each block of `found` with the distances from `point` to a block of other points. Those lie
/// in `blocks`: for each block in turn, one entry for each octet of `point`.
pub(crate) fn distances(point: &[Octet], blocks: &[[Octet; BLOCK]], found: &mut [[u16; BLOCK]]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(
            #[inline(always)]
            || distances_by_avx2(simd, point, blocks, found),
        );
    }
    portable_distances(point, blocks, found);
}

fn portable_distances(point: &[Octet], blocks: &[[Octet; BLOCK]], found: &mut [[u16; BLOCK]]) {
    for (block, found) in blocks.chunks_exact(point.len()).zip(found) {
        *found = std::array::from_fn(|at| {
            point.iter().zip(block).map(|(own, others)| distance(own, &others[at])).sum()
        });
    }
}

/// The compiler does not find the instruction that sums the gaps of eight bytes.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn distances_by_avx2(
    pulp::x86::V3 { avx2, .. }: pulp::x86::V3,
    point: &[Octet],
    blocks: &[[Octet; BLOCK]],
    found: &mut [[u16; BLOCK]],
) {
    use std::arch::x86_64::__m256i;

    use pulp::cast;
    for (block, found) in blocks.chunks_exact(point.len()).zip(found) {
        let mut sums: [__m256i; 4] = cast([0_u64; BLOCK]);
        for (&own, others) in point.iter().zip(block) {
            let (own, others): (_, [__m256i; 4]) =
                (cast([u64::from_ne_bytes(own); 4]), cast(*others));
            for (sum, others) in sums.iter_mut().zip(others) {
                *sum = avx2._mm256_add_epi64(*sum, avx2._mm256_sad_epu8(own, others));
            }
        }
        let low = avx2._mm256_packus_epi32(sums[0], sums[1]);
        let high = avx2._mm256_packus_epi32(sums[2], sums[3]);
        let (packed, order) = (avx2._mm256_packus_epi32(low, high), cast([0, 4, 1, 5, 2, 6, 3, 7]));
        *found = cast(avx2._mm256_permutevar8x32_epi32(packed, order));
    }
}

#[test]
fn every_processor_finds_the_same_distances() {
    use std::array::from_fn;
    let octet = |seed: usize| from_fn(|at| featurizer::draw(seed as u32, at as u32) as u8);
    let point: [Octet; 7] = from_fn(octet);
    let blocks: [[Octet; BLOCK]; 21] = from_fn(|block| from_fn(|at| octet(9 + BLOCK * block + at)));
    let [mut found, mut expected] = [[[0; BLOCK]; 3]; 2];
    distances(&point, &blocks, &mut found);
    portable_distances(&point, &blocks, &mut expected);
    assert!(found == expected && found[2][15] > 0);
}
