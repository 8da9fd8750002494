//! The best way to part a leaf, from one column's histogram.

use super::tree::BinSet;
use crate::loss::GradientPair;

/// A category joins a set if it has this share of the smallest leaf, and gains this share of chance.
const LEAST_CATEGORY: f32 = 0.3;
const LEAST_LEAN: f32 = 0.5;

/// What keeps a split from fitting noise. Each is in units of Hessian, but the last.
#[derive(Clone, Copy)]
pub(crate) struct Regulariser {
    /// The ridge on a leaf's value.
    pub ridge: f32,
    pub least_leaf: f32,
    /// The gain that one free parameter gets from noise alone.
    pub chance_gain: f32,
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    /// The bins from 1 to this one, and bin 0 if it is said so.
    UpTo(u8, bool),
    /// The categories that want a higher value than the leaf as a whole, or a lower.
    Leaning(bool),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    pub gain: f32,
    /// The sums of the rows that follow the rule.
    pub inside: GradientPair,
    rule: Rule,
}

impl Regulariser {
    #[inline]
    fn score(self, sums: GradientPair) -> f32 {
        sums.gradient * (sums.gradient / (sums.hessian + self.ridge))
    }

    /// Zero unless both sides are large enough.
    #[inline]
    fn score_of_sides(self, inside: GradientPair, all: GradientPair) -> f32 {
        let outside = all - inside;
        let is_allowed = inside.hessian >= self.least_leaf && outside.hessian >= self.least_leaf;
        if is_allowed { self.score(inside) + self.score(outside) } else { 0.0 }
    }

    pub fn split_ranges(self, histogram: &[GradientPair], all: GradientPair) -> Split {
        let (mut best, mut score) = ((GradientPair::default(), Rule::UpTo(0, false)), 0.0);
        let missing = histogram[0];
        for has_missing in [false, true] {
            if has_missing && missing.hessian < 0.1 * self.least_leaf {
                break;
            }
            let mut inside = if has_missing { missing } else { GradientPair::default() };
            for (bin, &sums) in histogram.iter().enumerate().skip(1) {
                inside = inside + sums;
                let here = self.score_of_sides(inside, all);
                if here > score {
                    std::hint::cold_path();
                    (best, score) = ((inside, Rule::UpTo(bin as u8, has_missing)), here);
                }
            }
        }
        Split { gain: score - self.score(all), inside: best.0, rule: best.1 }
    }

    /// Whether a category's rows clearly want a higher value than the leaf's, or else a lower.
    #[inline]
    fn leans(self, sums: GradientPair, mean: f32, upwards: bool) -> bool {
        let excess = sums.gradient - mean * sums.hessian;
        let is_clear = excess * excess > LEAST_LEAN * self.chance_gain * sums.hessian;
        (sums.hessian > LEAST_CATEGORY * self.least_leaf) & is_clear & ((excess > 0.0) == upwards)
    }

    /// Sets are chosen on the same rows that score them, so each category pays for its chance gain.
    pub fn split_categories(self, histogram: &[GradientPair], all: GradientPair) -> Split {
        let mean = all.gradient / all.hessian;
        let [lower, higher] = [false, true].map(|upwards| {
            let (mut inside, mut members) = (GradientPair::default(), 0.0);
            for &sums in histogram {
                let share = f32::from(self.leans(sums, mean, upwards));
                inside = inside
                    + GradientPair {
                        gradient: share * sums.gradient,
                        hessian: share * sums.hessian,
                    };
                members += share;
            }
            let penalty = self.chance_gain * (members - 1.0);
            let gain = self.score_of_sides(inside, all) - self.score(all) - penalty.max(0.0);
            Split { gain, inside, rule: Rule::Leaning(upwards) }
        });
        if higher.gain > lower.gain { higher } else { lower }
    }

    /// The bins that follow the rule of a split that was found in this histogram.
    pub fn bins_of(self, split: Split, histogram: &[GradientPair], all: GradientPair) -> BinSet {
        let mut bins = BinSet::default();
        for (bin, &sums) in histogram.iter().enumerate() {
            let is_inside = match split.rule {
                Rule::UpTo(_, has_missing) if bin == 0 => has_missing,
                Rule::UpTo(last, _) => bin <= last.into(),
                Rule::Leaning(upwards) => self.leans(sums, all.gradient / all.hessian, upwards),
            };
            if is_inside {
                bins.insert(bin);
            }
        }
        bins
    }
}
