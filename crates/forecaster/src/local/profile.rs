//! Seasonal profiles: what each place in a cycle adds to the level.

use super::statistics::{mean, moving_average};

/// A longer cycle has a smooth part, which its neighbouring places help to estimate.
const SMOOTHED_FROM: usize = 20;

/// The share of an estimate of so many `places` that is to be believed, if its mean square is `seen`
/// and its error's is `noise`. It is 0 within three standard errors of what noise alone gives.
fn belief(seen: f64, noise: f64, places: usize) -> f64 {
    let by_chance = noise * (1.0 + 3.0 * (2.0 / places as f64).sqrt());
    if seen > by_chance { 1.0 - noise.midpoint(by_chance) / seen } else { 0.0 }
}

/// The profile of a cycle of this `length`, in which each earlier round counts `memory` times as much.
/// It is shrunk as far as the rounds disagree (James and Stein 1961).
fn profile(values: &[f64], length: usize, memory: f64) -> Vec<f64> {
    if 2 * values.len() < 3 * length + 2 {
        return vec![0.0; length];
    }
    let gaps: Vec<_> = values
        .iter()
        .zip(moving_average(values, length))
        .map(|(value, level)| value - level)
        .collect();
    let noise =
        mean(gaps.iter().zip(&gaps[length..]).map(|(then, now)| (now - then) * (now - then) / 2.0));
    let mut sums = vec![[0.0; 3]; length];
    for round in gaps.chunks(length) {
        for ([sum, weights, squares], gap) in
            sums.iter_mut().zip(round).filter(|(_, gap)| !gap.is_nan())
        {
            (*sum, *weights, *squares) =
                (memory * *sum + gap, memory * *weights + 1.0, memory * memory * *squares + 1.0);
        }
    }
    let noise =
        noise * mean(sums.iter().map(|[_, weights, squares]| squares / (weights * weights)));
    let raw: Vec<_> = sums.iter().map(|[sum, weights, _]| sum / weights).collect();
    let middle = mean(raw.iter().copied());
    let raw: Vec<_> = raw.iter().map(|it| if it.is_nan() { 0.0 } else { it - middle }).collect();
    let power = |part: &[f64]| mean(part.iter().map(|it| it * it));
    if length < SMOOTHED_FROM {
        let belief = belief(power(&raw), noise, length);
        return raw.iter().map(|it| belief * it).collect();
    }
    let width = (length / 12).max(2) | 1;
    let smooth = moving_average(&raw.repeat(3), width).split_off(length);
    let rough: Vec<_> = raw.iter().zip(&smooth).map(|(raw, smooth)| raw - smooth).collect();
    // Errors last, so the smooth part's own noise is measured.
    let lasting = moving_average(
        &gaps.iter().zip(&gaps[length..]).map(|(then, now)| now - then).collect::<Vec<_>>(),
        width,
    );
    let share = (power(&lasting)
        / mean(gaps.iter().zip(&gaps[length..]).map(|(then, now)| (now - then) * (now - then))))
    .min(1.0);
    let beliefs = [
        belief(power(&smooth[..length]), noise * share, length / width),
        belief(power(&rough), noise * (1.0 - share).max(0.1), length),
    ];
    rough
        .iter()
        .zip(smooth)
        .map(|(rough, smooth)| beliefs[0] * smooth + beliefs[1] * rough)
        .collect()
}

/// What the `seasons` add to each of the values, and to so many `steps` after them.
pub(super) fn seasonal_part(
    values: &[f64],
    seasons: &[usize],
    memory: f64,
    steps: usize,
) -> Vec<f64> {
    let (mut rest, mut part) = (values.to_vec(), vec![0.0; values.len() + steps]);
    for &length in seasons {
        let profile = profile(&rest, length, memory);
        rest.iter_mut().zip(profile.iter().cycle()).for_each(|(value, own)| *value -= own);
        part.iter_mut().zip(profile.iter().cycle()).for_each(|(sum, own)| *sum += own);
    }
    part
}
