//! The best way to part a leaf, from one column's histogram.

use super::tree::BinSet;
use crate::loss::GradientPair;
use crate::simd::LANES;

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

/// Scratch space for the splits of one column.
pub(crate) struct Scan {
    gradients: [f32; 256],
    hessians: [f32; 256],
    scores: [u32; 256],
}

impl Default for Scan {
    fn default() -> Self {
        Self { gradients: [0.0; 256], hessians: [0.0; 256], scores: [0; 256] }
    }
}

impl Regulariser {
    #[inline(always)]
    fn score(self, sums: GradientPair) -> f32 {
        sums.gradient * (sums.gradient / (sums.hessian + self.ridge))
    }

    /// Zero unless both sides are large enough.
    #[inline(always)]
    fn score_of_sides(self, inside: GradientPair, all: GradientPair) -> f32 {
        let outside = all - inside;
        let is_allowed = (inside.hessian >= self.least_leaf) & (outside.hessian >= self.least_leaf);
        let score = self.score(inside) + self.score(outside);
        if is_allowed { score } else { 0.0 }
    }

    /// The best split, if it gains more than `least_gain`. The sums are run up first, so that all the splits can be scored in vectors.
    #[inline(always)]
    pub fn split_ranges(
        self,
        histogram: &[GradientPair],
        all: GradientPair,
        scan: &mut Scan,
        least_gain: f32,
    ) -> Option<Split> {
        let (mut best, mut score) = (None, least_gain + self.score(all));
        let (missing, bins) = (histogram[0], histogram.len() - 1);
        let (Scan { gradients, hessians, scores }, mut sums) = (scan, GradientPair::default());
        for ((gradient, hessian), &own) in
            gradients.iter_mut().zip(&mut *hessians).zip(&histogram[1..])
        {
            sums = sums + own;
            (*gradient, *hessian) = (sums.gradient, sums.hessian);
        }
        for has_missing in [false, true] {
            if has_missing && missing.hessian < 0.1 * self.least_leaf {
                break;
            }
            let start = if has_missing { missing } else { GradientPair::default() };
            let inside =
                |at: usize| start + GradientPair { gradient: gradients[at], hessian: hessians[at] };
            // No score is negative, so their bits are in their order.
            let mut most = 0;
            for (at, own) in scores[..bins.next_multiple_of(LANES)].iter_mut().enumerate() {
                let here = self.score_of_sides(inside(at), all);
                *own = if (at < bins) & (here > 0.0) { here.to_bits() } else { 0 };
                most = most.max(*own);
            }
            if f32::from_bits(most) > score {
                score = f32::from_bits(most);
                let at = scores.iter().position(|&own| own == most).unwrap_or(0);
                let rule = Rule::UpTo(at as u8 + 1, has_missing);
                best = Some(Split { gain: score - self.score(all), inside: inside(at), rule });
            }
        }
        best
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
