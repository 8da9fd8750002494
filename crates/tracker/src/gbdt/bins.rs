//! Sorting the values of a column into at most 256 bins.

use serde::{Deserialize, Serialize};

use crate::simd::count_below;
use featurizer::draw;

/// The values that bins are chosen from.
const SAMPLE: usize = 4096;
/// A category gets a bin if the sample has it this often.
const LEAST_COUNT: usize = 3;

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
    sample.sort_unstable_by(f32::total_cmp);
    sample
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
        let mut bins = Vec::with_capacity(values.len());
        // Eight binary searches in step hide each other's waits.
        let (groups, singles) = values.as_chunks::<8>();
        for values in groups {
            let (mut below, mut step) =
                ([0_u8; 8], ((sorted.len() + 1).next_power_of_two() / 2) as u8);
            while step > 0 {
                for at in 0..8 {
                    let is_above = padded[usize::from(below[at] | (step - 1))] < values[at];
                    below[at] |= std::hint::select_unpredictable(is_above, step, 0);
                }
                step /= 2;
            }
            for at in 0..8 {
                bins.push(self.of_counted(values[at], below[at].into()));
            }
        }
        bins.extend(singles.iter().map(|&value| self.of(value)));
        bins
    }

    #[inline(always)]
    pub fn of(&self, value: f32) -> u8 {
        let (Self::Ranges(sorted) | Self::Categories(sorted)) = self;
        self.of_counted(value, count_below(sorted, value))
    }

    /// The bin of a value that has so many edges or codes below it.
    #[inline(always)]
    fn of_counted(&self, value: f32, below: usize) -> u8 {
        let is_known = match self {
            Self::Ranges(_) => !value.is_nan(),
            Self::Categories(codes) => codes.get(below) == Some(&value),
        };
        u8::from(is_known) * (1 + below) as u8
    }

    pub fn is_sound(&self) -> bool {
        self.count() <= 256
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_value_takes_one_bin_and_leaves_the_rest_to_the_others() {
        let values: Vec<f32> = (0..1000).map(|at| (at - 699).max(0) as f32).collect();
        let bins = Bins::of_numbers(&values, 4).unwrap();
        let found = [f32::NAN, 0.0, 1.0, 100.0, 101.0, 300.0, 1e9].map(|value| bins.of(value));
        assert_eq!(found, [0, 1, 2, 2, 3, 4, 4]);
    }

    #[test]
    fn rare_categories_share_a_bin_and_identifiers_get_none() {
        let bins = Bins::of_categories(&[7.0, 7.0, 7.0, 2.0, 2.0, 2.0, 5.0]).unwrap();
        assert_eq!([2.0, 5.0, 7.0, 9.0].map(|code| bins.of(code)), [1, 0, 2, 0]);
        let identifiers: Vec<f32> = (0..1000).map(|at| at as f32).collect();
        assert!(Bins::of_categories(&identifiers).is_none());
    }
}
