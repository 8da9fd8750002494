//! The best way to part a leaf, from one column's histogram.

use super::loss::Gradient;
use super::tree::BinSet;

/// A category joins a set if it has this share of the smallest leaf, and gains this share of chance.
const LEAST_CATEGORY: f32 = 0.3;
const LEAST_LEAN: f32 = 0.5;

/// What keeps a split from fitting noise. Each is in units of curvature, but the last.
#[derive(Clone, Copy)]
pub(super) struct Restraint {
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
pub(super) struct Split {
    pub gain: f32,
    /// The sums of the rows that follow the rule.
    pub inside: Gradient,
    rule: Rule,
}

impl Restraint {
    #[inline]
    fn score(self, sums: Gradient) -> f32 {
        sums.slope * (sums.slope / (sums.curvature + self.ridge))
    }

    /// Zero unless both sides are large enough.
    #[inline]
    fn score_of_sides(self, inside: Gradient, all: Gradient) -> f32 {
        let outside = all - inside;
        let is_allowed =
            inside.curvature >= self.least_leaf && outside.curvature >= self.least_leaf;
        if is_allowed { self.score(inside) + self.score(outside) } else { 0.0 }
    }

    pub fn split_ranges(self, histogram: &[Gradient], all: Gradient) -> Split {
        let (mut best, mut score) = ((Gradient::default(), Rule::UpTo(0, false)), 0.0);
        let missing = histogram[0];
        for has_missing in [false, true] {
            if has_missing && missing.curvature < 0.1 * self.least_leaf {
                break;
            }
            let mut inside = if has_missing { missing } else { Gradient::default() };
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
    fn leans(self, sums: Gradient, mean: f32, upwards: bool) -> bool {
        let excess = sums.slope - mean * sums.curvature;
        let is_clear = excess * excess > LEAST_LEAN * self.chance_gain * sums.curvature;
        (sums.curvature > LEAST_CATEGORY * self.least_leaf) & is_clear & ((excess > 0.0) == upwards)
    }

    /// Sets are chosen on the same rows that score them, so each category pays for its chance gain.
    pub fn split_categories(self, histogram: &[Gradient], all: Gradient) -> Split {
        let mean = all.slope / all.curvature;
        let [lower, higher] = [false, true].map(|upwards| {
            let (mut inside, mut members) = (Gradient::default(), 0.0);
            for &sums in histogram {
                let share = f32::from(self.leans(sums, mean, upwards));
                inside = inside
                    + Gradient { slope: share * sums.slope, curvature: share * sums.curvature };
                members += share;
            }
            let penalty = self.chance_gain * (members - 1.0);
            let gain = self.score_of_sides(inside, all) - self.score(all) - penalty.max(0.0);
            Split { gain, inside, rule: Rule::Leaning(upwards) }
        });
        if higher.gain > lower.gain { higher } else { lower }
    }

    /// The bins that follow the rule of a split that was found in this histogram.
    pub fn bins_of(self, split: Split, histogram: &[Gradient], all: Gradient) -> BinSet {
        let mut bins = BinSet::default();
        for (bin, &sums) in histogram.iter().enumerate() {
            let is_inside = match split.rule {
                Rule::UpTo(_, has_missing) if bin == 0 => has_missing,
                Rule::UpTo(last, _) => bin <= last.into(),
                Rule::Leaning(upwards) => self.leans(sums, all.slope / all.curvature, upwards),
            };
            if is_inside {
                bins.insert(bin);
            }
        }
        bins
    }
}
