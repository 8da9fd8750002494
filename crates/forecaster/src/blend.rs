//! The distribution that needs no trees, and how far the trees are believed beside it.

use std::array::from_fn;

use quantiles::normal::NORMAL;
use quantiles::{KNOT_COUNT, KNOTS, pinball_loss};
use serde::{Deserialize, Serialize};
use stream_core::math::pow;
use tracker::Estimate;

use crate::examples::Examples;
use crate::local::statistics::{mean, quantile_among};

/// However many they are, the trials are of one stretch of time, so they are believed only so far.
const TRUST: f32 = 0.7;

/// The experts' errors, in their units: a shape, and a width that grows with the step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Errors {
    pub shape: Estimate,
    pub widths: Vec<f32>,
}

impl Errors {
    /// With few examples, they are near those of a level that wanders a little.
    pub fn new(examples: &Examples, steps: usize) -> Self {
        let rows = || {
            examples
                .sources
                .iter()
                .zip(&examples.set.targets)
                .filter(|(_, (_, weight))| *weight >= 0.5)
                .map(|(source, (target, _))| (source.step, *target))
        };
        let belief = |prior: f32| examples.labels / (examples.labels + prior);
        let mut by_step = vec![Vec::new(); steps];
        rows().for_each(|(step, target)| by_step[step].push(f64::from(target.abs().min(20.0))));
        // A straight line in the root of the step, so that a long step with few errors takes after the others.
        let (root, size) = (
            mean(rows().map(|(step, _)| (step as f64).sqrt())),
            mean(by_step.iter().flatten().copied()),
        );
        let gaps = || {
            by_step.iter().enumerate().flat_map(|(step, sizes)| {
                sizes.iter().map(move |own| ((step as f64).sqrt() - root, own - size))
            })
        };
        let slope =
            mean(gaps().map(|(run, rise)| run * rise)) / mean(gaps().map(|(run, _)| run * run));
        let width = |step: usize| {
            let (way, usual) = ((step as f64).sqrt(), 1.0 + 0.3 * (step as f32).sqrt());
            let seen = (size + slope.max(0.0) * (way - root)).max(size / 4.0) as f32;
            if seen > 0.0 {
                usual * pow((seen / usual).into(), belief(5.0).into()) as f32
            } else {
                usual
            }
        };
        let widths: Vec<_> = (0..steps).map(width).collect();
        let mut scores: Vec<_> = rows().map(|(step, target)| target / widths[step]).collect();
        scores.sort_unstable_by(f32::total_cmp);
        // Forecasts of many steps from near origins err alike, so a shift takes the most evidence.
        let shift = belief(30.0 * steps as f32);
        let mut shape: Estimate =
            from_fn(|at| NORMAL.get(at).map_or(0.0, |it| it * (1.1 + 0.06 * it * it)));
        if !scores.is_empty() {
            let median = quantile_among(&scores, 0.5);
            for (own, level) in shape.iter_mut().zip(KNOTS) {
                *own += belief(100.0) * (quantile_among(&scores, level) - median - *own)
                    + shift * median;
            }
            shape[..KNOT_COUNT].sort_unstable_by(f32::total_cmp);
            shape[KNOT_COUNT] =
                shift * mean(scores.iter().map(|it| it.clamp(-20.0, 20.0).into())) as f32;
        }
        Self { shape, widths }
    }
}

/// The trees' share of a forecast, and a factor on its width.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blend {
    pub share: f32,
    pub widening: f32,
}

impl Blend {
    pub fn apply(self, plain: &Estimate, of_trees: &Estimate) -> Estimate {
        let mixed: Estimate =
            from_fn(|at| (1.0 - self.share) * plain[at] + self.share * of_trees[at]);
        let median = mixed[KNOT_COUNT / 2];
        from_fn(|at| {
            if at < KNOT_COUNT { median + self.widening * (mixed[at] - median) } else { mixed[at] }
        })
    }

    /// The blend of least loss on `trials`, which are the trees' estimates with their targets and
    /// count as so many independent ones. With few it stays near the `usual` share.
    pub fn choose(plain: &Estimate, trials: &[(Estimate, f32)], evidence: f32, usual: f32) -> Self {
        let loss = |blend: Self| {
            let of_trial = |(of_trees, target): &(Estimate, f32)| {
                let (estimate, target) = (blend.apply(plain, of_trees), f64::from(*target));
                (1..KNOT_COUNT - 1)
                    .map(|at| pinball_loss(KNOTS[at].into(), estimate[at].into(), target))
                    .sum::<f64>()
            };
            mean(trials.iter().map(of_trial))
        };
        let best = |blends: &mut dyn Iterator<Item = Self>| {
            blends
                .map(|it| (loss(it), it))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .expect("there are several")
                .1
        };
        let share = best(
            &mut (0..=8_u8).map(|eighths| Self { share: f32::from(eighths) / 8.0, widening: 1.0 }),
        )
        .share;
        let belief =
            |prior: f32| if trials.is_empty() { 0.0 } else { evidence / (evidence + prior) };
        let share = usual + TRUST * belief(50.0) * (share - usual);
        let widening = best(
            &mut (-4..=10_i8).map(|steps| Self { share, widening: 1.0 + 0.06 * f32::from(steps) }),
        )
        .widening;
        Self { share, widening: 1.0 + TRUST * belief(20.0) * (widening - 1.0) }
    }
}
