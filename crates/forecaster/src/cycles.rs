//! The seasons of a panel: the calendar's, and any other that its series clearly share.

use rayon::prelude::*;

use crate::Panel;

const SERIES_SAMPLED: usize = 128;
const LABELS_SAMPLED: usize = 1500;
const LONGEST: usize = 400;
/// Another cycle must be this much more autocorrelated than the calendar's best.
const LEAST_LEAD: f64 = 0.2;

/// The sums of the products of a series' changes at each lag, in units of their mean square, and their counts.
fn products(labels: &[f64]) -> Vec<[f64; 2]> {
    let changes: Vec<_> = labels.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let known = changes.iter().filter(|change| !change.is_nan());
    let (count, mean) = (known.clone().count() as f64, known.clone().sum::<f64>());
    let mean = mean / count;
    let deviation =
        (known.map(|change| (change - mean) * (change - mean)).sum::<f64>() / count).sqrt();
    let scores: Vec<_> = changes
        .iter()
        .map(|it| Some((it - mean) / deviation).filter(|it| it.is_finite()).unwrap_or(0.0))
        .collect();
    let at = |lag: usize| {
        let sum = scores.iter().zip(&scores[lag..]).map(|(a, b)| a * b).sum();
        [sum, count * (1.0 - lag as f64 / scores.len() as f64)]
    };
    (0..(scores.len() / 2).min(LONGEST + 1)).map(at).collect()
}

/// The lengths of at most two cycles, the shorter first, by the labels before `cut`.
pub(crate) fn find(panel: &Panel, cut: i64) -> Vec<f64> {
    let old: Vec<_> = panel
        .series
        .iter()
        .map(|it| &it.labels[..it.length_before(cut)])
        .filter(|it| !it.is_empty())
        .collect();
    let sample = old.par_iter().step_by(old.len().div_ceil(SERIES_SAMPLED).max(1));
    let each: Vec<_> = sample
        .map(|labels| products(&labels[labels.len().saturating_sub(LABELS_SAMPLED)..]))
        .collect();
    // Less three standard errors, so that chance finds no cycle in short series.
    let strength = |lag: usize, errors: f64| {
        let [sum, count] = each
            .iter()
            .filter_map(|it| it.get(lag))
            .fold([0.0, 1.0], |all, it| [all[0] + it[0], all[1] + it[1]]);
        sum / count - errors / count.sqrt()
    };
    let mut cycles: Vec<_> =
        panel.calendar.iter().copied().filter(|&length| length >= 2.0).take(2).collect();
    let usual =
        cycles.iter().map(|length| strength(length.round() as usize, 0.0)).fold(0.0, f64::max);
    let best = (2..=LONGEST).map(|lag| strength(lag, 3.0)).fold(0.0, f64::max);
    let is_peak = |&lag: &usize| {
        strength(lag, 3.0) >= 0.85 * best
            && strength(lag, 0.0) >= strength(lag + 1, 0.0)
            && strength(lag, 0.0) > strength(lag - 1, 0.0)
    };
    let found =
        (2..=LONGEST).find(is_peak).filter(|_| best > usual + LEAST_LEAD).map(|lag| lag as f64);
    if let Some(found) = found.filter(|&found| cycles.iter().all(|it| it.round() != found)) {
        cycles.truncate(1);
        cycles.push(found);
        cycles.sort_by(f64::total_cmp);
    }
    cycles
}
