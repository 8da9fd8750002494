//! Sorting the values of a column into at most 256 bins.

use serde::{Deserialize, Serialize};

use super::tree::BinSet;
use crate::simd::{count_below, vectorised};
use featurizer::draw;

/// The values that bins are chosen from.
const SAMPLE: usize = 4096;
/// A category gets a bin if the sample has it this often.
const LEAST_COUNT: usize = 3;
/// Below so many edges or codes, comparing a value with each beats a binary search.
const FEW_MARKS: usize = 40;

/// Bin 0 is for a missing number, or a rare category.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Bins {
    /// The ascending edges between ranges of about as many rows each.
    Ranges(Vec<f32>),
    /// The ascending codes of the commonest categories.
    Categories(Vec<f32>),
}

/// Drawn at random, as a stride would fall into step with interleaved series.
fn sorted_sample(values: &[f32]) -> Vec<f32> {
    let mut sample: Vec<f32> = if values.len() > SAMPLE {
        (0..SAMPLE as u32).map(|at| values[draw(0, at) as usize % values.len()]).collect()
    } else {
        values.to_vec()
    };
    sample.retain(|value| !value.is_nan());
    // Integers in the same order sort twice as fast.
    let flipped = |bits: i32| bits ^ (bits >> 31 & i32::MAX);
    let mut keys: Vec<_> =
        sample.into_iter().map(|it| flipped(it.to_bits().cast_signed())).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f32::from_bits(flipped(key).cast_unsigned())).collect()
}

/// Counts the `marks` that are below each value.
#[inline(always)]
fn count_each(marks: &[f32], values: &[f32], counts: &mut [u8]) {
    const ABREAST: usize = 32;
    let ((groups, singles), counts) = (values.as_chunks::<ABREAST>(), counts.as_chunks_mut());
    for (values, counts) in groups.iter().zip(counts.0) {
        let mut below = [0_u32; ABREAST];
        for &mark in marks {
            for at in 0..ABREAST {
                below[at] += u32::from(mark < values[at]);
            }
        }
        let counts: &mut [u8; ABREAST] = counts;
        for at in 0..ABREAST {
            counts[at] = below[at] as u8;
        }
    }
    singles
        .iter()
        .zip(counts.1)
        .for_each(|(&value, count)| *count = count_below(marks, value) as u8);
}

/// The same by binary search, for marks that are padded with infinity.
#[inline(always)]
fn search_each(marks: &[f32; 256], values: &[f32], counts: &mut [u8]) {
    for (&value, count) in values.iter().zip(counts) {
        let mut below = 0;
        for step in [128, 64, 32, 16, 8, 4, 2, 1] {
            below += step * usize::from(marks[below + step - 1] < value);
        }
        *count = below as u8;
    }
}

impl Bins {
    /// Nothing if all the values are alike.
    pub fn of_numbers(values: &[f32], most: usize) -> Option<Self> {
        let sample = sorted_sample(values);
        let runs: Vec<&[f32]> = sample.chunk_by(|a, b| a == b).collect();
        let (mut edges, mut left, mut filling) = (Vec::new(), sample.len(), 0);
        for (at, pair) in runs.windows(2).enumerate() {
            filling += pair[0].len();
            let bins_left = most - edges.len();
            let is_full = (filling + pair[1].len() / 2) * bins_left >= left;
            if bins_left > 1 && (is_full || runs.len() - at <= bins_left) {
                edges.push(pair[0][0].midpoint(pair[1][0]));
                (left, filling) = (left - filling, 0);
            }
        }
        let is_partly_missing = !sample.is_empty() && sample.len() < values.len().min(SAMPLE);
        (!edges.is_empty() || is_partly_missing).then_some(Self::Ranges(edges))
    }

    /// Nothing if there is one category, or if most rows have rare ones.
    pub fn of_categories(values: &[f32]) -> Option<Self> {
        let sample = sorted_sample(values);
        let mut runs: Vec<&[f32]> = sample.chunk_by(|a, b| a == b).collect();
        let varies = runs.len() > 1;
        runs.retain(|run| run.len() >= LEAST_COUNT);
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.truncate(u8::MAX.into());
        let covered: usize = runs.iter().map(|run| run.len()).sum();
        let mut codes: Vec<f32> = runs.iter().map(|run| run[0]).collect();
        codes.sort_unstable_by(f32::total_cmp);
        (varies && 2 * covered > sample.len()).then_some(Self::Categories(codes))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Ranges(edges) => edges.len() + 2,
            Self::Categories(codes) => codes.len() + 1,
        }
    }

    pub fn of_each(&self, values: &[f32]) -> Vec<u8> {
        let (Self::Ranges(sorted) | Self::Categories(sorted)) = self;
        let mut padded = [f32::INFINITY; 256];
        padded[..sorted.len()].copy_from_slice(sorted);
        let mut bins = vec![0; values.len()];
        vectorised!(match sorted.len() {
            0..FEW_MARKS => count_each(sorted, values, &mut bins),
            _ => search_each(&padded, values, &mut bins),
        });
        let pairs = bins.iter_mut().zip(values);
        match self {
            Self::Ranges(_) => {
                pairs.for_each(|(bin, value)| *bin = u8::from(!value.is_nan()) * (*bin + 1))
            }
            Self::Categories(_) => pairs.for_each(|(bin, &value)| {
                let is_known =
                    (padded[usize::from(*bin)] == value) & (usize::from(*bin) < sorted.len());
                *bin = u8::from(is_known) * bin.wrapping_add(1);
            }),
        }
        bins
    }

    /// The edges or codes that matter to some splits, and a bin to stand for each that those make.
    pub fn told_apart_by(&self, splits: impl Iterator<Item = BinSet>) -> (Vec<f32>, Vec<u8>) {
        let (marks, first, differing): (_, u8, fn(_) -> _) = match self {
            Self::Ranges(edges) => (edges, 2, BinSet::unlike_previous),
            Self::Categories(codes) => (codes, 1, BinSet::unlike_first),
        };
        let kept = splits.map(differing).fold(BinSet::default(), BinSet::union);
        let (marks, bins): (_, Vec<_>) = marks
            .iter()
            .copied()
            .zip(first..=u8::MAX)
            .filter(|&(_, bin)| kept.contains(bin))
            .unzip();
        (marks, (0..first).chain(bins).collect())
    }

    pub fn is_sound(&self) -> bool {
        let (Self::Ranges(sorted) | Self::Categories(sorted)) = self;
        self.count() <= 256 && sorted.is_sorted()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_value_takes_one_bin_and_leaves_the_rest_to_the_others() {
        let values: Vec<f32> = (0..1000).map(|at| (at - 699).max(0) as f32).collect();
        let bins = Bins::of_numbers(&values, 4).unwrap();
        let found = bins.of_each(&[f32::NAN, 0.0, 1.0, 100.0, 101.0, 300.0, 1e9]);
        assert_eq!(found, [0, 1, 2, 2, 3, 4, 4]);
    }

    #[test]
    fn rare_categories_share_a_bin_and_identifiers_get_none() {
        let bins = Bins::of_categories(&[7.0, 7.0, 7.0, 2.0, 2.0, 2.0, 5.0]).unwrap();
        assert_eq!(bins.of_each(&[2.0, 5.0, 7.0, 9.0]), [1, 0, 2, 0]);
        let identifiers: Vec<f32> = (0..1000).map(|at| at as f32).collect();
        assert!(Bins::of_categories(&identifiers).is_none());
    }
}
