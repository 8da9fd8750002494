//! A bank of exponential smoothers, mixed by their errors near and far.
//!
//! Each lane is a steady-state Kalman filter with a level, a damped trend and an excursion that dies
//! away (Hyndman, Koehler, Ord and Snyder 2008):
//!
//! ```text
//! e = y - (level + φ trend + ρ excursion)
//! level += φ trend + α e      trend = φ trend + β e      excursion = ρ excursion + κ e
//! ```

use std::array::from_fn;

use super::statistics::{mean, mean_change, slope, tail};

const LANES: usize = 16;
type Lanes = [f32; LANES];

/// Six lanes have a level alone, five a trend too, and five an excursion.
const ALPHA: Lanes =
    [0.02, 0.08, 0.2, 0.4, 0.7, 1.0, 0.1, 0.3, 0.9, 0.25, 0.8, 0.01, 0.05, 0.02, 0.15, 0.3];
const BETA: Lanes =
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.004, 0.01, 0.02, 0.06, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0];
const PHI: Lanes =
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.995, 0.995, 0.995, 0.92, 0.88, 0.0, 0.0, 0.0, 0.0, 0.0];
const KAPPA: Lanes =
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.95, 0.5, 0.4, 0.8, 0.7];
const RHO: Lanes =
    [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.9, 0.6, 0.93, 0.75, 0.4];
/// The filters read no more than so many values.
const LONGEST: usize = 256;
/// A lane is judged by about so many errors, and by more for a long horizon.
const MEMORY: f32 = 60.0;
/// How much of its weight in the last steps comes from its errors far ahead.
const FAR_SHARE: f32 = 0.6;

/// What a trend and an excursion of 1 add after each further step.
fn reaches() -> impl Iterator<Item = [Lanes; 2]> {
    let next = |[trend, excursion]: &[Lanes; 2]| {
        Some([from_fn(|at| PHI[at] * (1.0 + trend[at])), from_fn(|at| RHO[at] * excursion[at])])
    };
    std::iter::successors(Some([PHI, RHO]), next)
}

/// Each lane's likelihood, if its errors were so many independent ones of a Laplace distribution.
fn weights(losses: Lanes, evidence: f64, has_trend: bool) -> Lanes {
    let is_allowed = |at: usize| has_trend || PHI[at] == 0.0;
    let least =
        (0..LANES).filter(|&at| is_allowed(at)).map(|at| losses[at]).fold(f32::MAX, f32::min)
            + 1e-6;
    // Whole powers are much the quickest.
    let raised = |mut ratio: f32| {
        let (mut product, mut power) = (1.0, evidence.round() as u32);
        while power > 0 {
            product *= if power % 2 == 1 { ratio } else { 1.0 };
            (ratio, power) = (if ratio < 1e-9 { 0.0 } else { ratio * ratio }, power / 2);
        }
        product
    };
    let weights: Lanes =
        from_fn(|at| if is_allowed(at) { raised(least / (losses[at] + 1e-6)) } else { 0.0 });
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

/// The next so many `steps` of some values, of which at least one is known.
pub(super) fn extrapolate(values: &[f64], steps: usize, has_trend: bool) -> Vec<f64> {
    let last = values.iter().rposition(|value| !value.is_nan());
    let Some(last) = last.map(|at| values[at]) else { return vec![f64::NAN; steps] };
    let values = tail(values, LONGEST);
    let values = &values[values.iter().position(|value| !value.is_nan()).unwrap_or(0)..];
    let unit = mean_change(values);
    if unit.is_nan() || unit == 0.0 {
        return vec![last; steps];
    }
    let scores: Vec<_> = values.iter().map(|value| ((value - last) / unit) as f32).collect();
    let far = (steps * 3 / 5).min(scores.len() / 4).max(1);
    let [far_trend, far_excursion] = reaches().nth(far - 1).expect("there is no last step");
    // The lanes whose trends last start with half the long-run slope.
    let drift = (slope(values) / unit) as f32 * 0.5;
    let first = mean(scores.iter().take(3).map(|&it| it.into())) as f32;
    let (mut level, mut trend, mut excursion) =
        ([first; LANES], PHI.map(|phi| if phi > 0.95 { drift } else { 0.0 }), [0.0; LANES]);
    let (mut near_losses, mut far_losses, mut count) = ([0.0; LANES], [0.0; LANES], 0.0);
    let memory = 1.0 - 1.0 / (MEMORY + 2.0 * steps as f32);
    let mut labels = 2.0;
    for (at, &score) in scores.iter().enumerate().skip(1) {
        if let Some(later) = scores.get(at + far - 1).filter(|it| !it.is_nan()) {
            for lane in 0..LANES {
                let error = later
                    - (level[lane]
                        + far_trend[lane] * trend[lane]
                        + far_excursion[lane] * excursion[lane]);
                far_losses[lane] = memory * far_losses[lane] + error.abs();
            }
        }
        let (is_known, score) = if score.is_nan() { (0.0, 0.0) } else { (1.0, score) };
        (labels, count) = (labels + is_known, memory * count + is_known);
        let least_gain = 1.0 / labels;
        for lane in 0..LANES {
            (trend[lane], excursion[lane]) = (PHI[lane] * trend[lane], RHO[lane] * excursion[lane]);
            let error = is_known * (score - (level[lane] + trend[lane] + excursion[lane]));
            near_losses[lane] = memory * near_losses[lane] + error.abs();
            level[lane] += trend[lane]
                + if ALPHA[lane] > least_gain { ALPHA[lane] } else { least_gain } * error;
            trend[lane] += BETA[lane] * error;
            excursion[lane] += KAPPA[lane] * error;
        }
    }
    let near = weights(near_losses, f64::from(count / 2.0), has_trend);
    let distant = weights(far_losses, f64::from(count / 2.0 / (far as f32).sqrt()), has_trend);
    let forecast = |(step, [of_trend, of_excursion]): (usize, [Lanes; 2])| {
        let share = FAR_SHARE * (step as f32 / far as f32).min(1.0);
        let terms: Lanes = from_fn(|at| {
            (near[at] + share * (distant[at] - near[at]))
                * (level[at] + of_trend[at] * trend[at] + of_excursion[at] * excursion[at])
        });
        last + unit * f64::from(terms.iter().sum::<f32>())
    };
    reaches().take(steps).enumerate().map(forecast).collect()
}
