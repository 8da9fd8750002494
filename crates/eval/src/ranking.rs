//! AUC and average precision in fixed memory.
//!
//! Probabilities are counted in bins cut from their floating-point bits, which takes no logarithm.
//! Bins are under 1% wide relative to the distance from 0, 0.5 or 1, whichever is nearest, so a
//! timid model and an overconfident one are both ranked finely. Rows in one bin count as tied.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stream_core::Label;

use crate::tally::ratio;

const MANTISSA_BITS: u32 = 52;
/// Each of the finely cut octaves has 128 bins.
const FINE_BITS: u32 = 7;
/// The exponent field of 0.25, the largest distance.
const TOP_EXPONENT: usize = 1021;
/// Below 2^-32 an octave is one bin.
const FINE_FROM: usize = 991;
const BINS_PER_QUARTER: usize = FINE_FROM + ((TOP_EXPONENT - FINE_FROM) << FINE_BITS) + 1;

pub(crate) struct Ranking {
    /// Negatives and positives, by rising probability.
    bins: Vec<[u64; 2]>,
}

#[inline]
fn bin_of(probability: f64) -> usize {
    let quarter = ((probability * 4.0) as usize).min(3);
    let bits = (probability - [0.0, 0.5, 0.5, 1.0][quarter]).abs().to_bits();
    let exponent = (bits >> MANTISSA_BITS) as usize;
    let fine = ((bits >> (MANTISSA_BITS - FINE_BITS)) as usize + FINE_FROM)
        .saturating_sub(FINE_FROM << FINE_BITS);
    let outward = fine.max(exponent.min(FINE_FROM)).min(BINS_PER_QUARTER - 1);
    quarter * BINS_PER_QUARTER + [outward, BINS_PER_QUARTER - 1 - outward][quarter % 2]
}

impl Ranking {
    pub fn new() -> Self {
        Self { bins: vec![[0; 2]; 4 * BINS_PER_QUARTER] }
    }

    #[inline]
    pub fn add(&mut self, probability: f64, label: Label) {
        self.bins[bin_of(probability)][usize::from(label)] += 1;
    }

    /// The area under the ROC curve, and the average precision.
    pub fn areas(&self) -> (Option<f64>, Option<f64>) {
        let (mut negatives, mut positives, mut ordered_pairs, mut precisions) =
            (0.0, 0.0, 0.0, 0.0);
        for bin in self.bins.iter().rev().filter(|&&bin| bin != [0, 0]) {
            let [new_negatives, new_positives] = bin.map(|count| count as f64);
            ordered_pairs += new_negatives * (positives + new_positives / 2.0);
            negatives += new_negatives;
            positives += new_positives;
            precisions += new_positives * positives / (positives + negatives);
        }
        (ratio(ordered_pairs, positives * negatives), ratio(precisions, positives))
    }
}

/// Most bins are empty, so the others are saved with their places.
impl Serialize for Ranking {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.bins.iter().enumerate().filter(|(_, bin)| **bin != [0, 0]))
    }
}

impl<'de> Deserialize<'de> for Ranking {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut ranking = Self::new();
        for (place, bin) in Vec::<(usize, [u64; 2])>::deserialize(input)? {
            *ranking.bins.get_mut(place).ok_or_else(|| D::Error::custom("no such bin"))? = bin;
        }
        Ok(ranking)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_rise_with_the_probability() {
        let rising = [
            0.0,
            1e-200,
            1e-20,
            2e-10,
            3e-10,
            0.1,
            0.2499,
            0.25,
            0.4999,
            0.5,
            0.5001,
            0.7499,
            0.75,
            1.0 - 1e-12,
            1.0,
        ];
        assert!(rising.map(bin_of).is_sorted_by(|a, b| a < b));
        assert!((0..=100_000).map(|step| bin_of(f64::from(step) / 1e5)).is_sorted());
        assert_eq!(bin_of(1.0), 4 * BINS_PER_QUARTER - 1);
    }
}
