//! The figures that describe a step in a column's values.

use std::collections::BTreeMap;

use stream_core::math::ln;

use super::bins::{self, BINS};
use super::{ChangeKind, Finding};

/// A shift of less than this, in standard deviations or in their logarithm, describes nothing.
const LEAST_SHIFT: f64 = 0.1;

/// The total variation distance between the values before a `cut` and the others.
pub(super) fn distance(values: &[f32], cut: usize, is_categorical: bool) -> f64 {
    let (codes, mut gaps) = (bins::codes(values, is_categorical), [0.0; BINS]);
    for (side, sign) in [(&codes[..cut], -1.0), (&codes[cut..], 1.0)] {
        side.iter().for_each(|&code| gaps[usize::from(code)] += sign / side.len() as f64);
    }
    let binned = 0.5 * gaps.iter().map(|gap| gap.abs()).sum::<f64>();
    // Rare categories share a bin, but new ones have higher numbers. The cut may be a little late.
    let newest = values[..cut * 7 / 8].iter().copied().fold(f32::NAN, f32::max);
    let new = share(&values[cut..], |value| value > newest);
    if is_categorical { binned.max(new) } else { binned }
}

fn share(values: &[f32], counts: impl Fn(f32) -> bool) -> f64 {
    values.iter().filter(|&&value| counts(value)).count() as f64 / values.len() as f64
}

/// The mean and the standard deviation of those that are known.
fn moments(values: &[f32]) -> (f64, f64) {
    let known = || values.iter().filter(|value| !value.is_nan()).map(|&value| f64::from(value));
    let count = known().count() as f64;
    let mean = known().sum::<f64>() / count;
    (mean, (known().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt())
}

/// A finding's kind of figure for other values. A mix has none of one side alone.
pub(super) fn figure(finding: &Finding, values: &[f32]) -> Option<f64> {
    let category = finding.category.map(|index| index as f32);
    match finding.kind {
        ChangeKind::Missing => Some(share(values, f32::is_nan)),
        ChangeKind::Share => Some(share(values, |value| Some(value) == category)),
        ChangeKind::Mean => Some(moments(values).0),
        ChangeKind::Spread => Some(moments(values).1),
        _ => None,
    }
}

/// Picks the plainest figure that accounts for much of `distance`.
pub(super) fn describe(
    finding: &mut Finding,
    sides: [&[f32]; 2],
    is_categorical: bool,
    distance: f64,
) {
    let missing = sides.map(|side| share(side, f32::is_nan));
    let figure = if (missing[1] - missing[0]).abs() >= 0.5 * distance {
        Some((ChangeKind::Missing, missing))
    } else if is_categorical {
        let found =
            moved_category(sides).filter(|(_, [from, to])| (to - from).abs() >= distance / 4.0);
        finding.category = found.map(|(category, _)| category);
        found.map(|(_, shares)| (ChangeKind::Share, shares))
    } else {
        moved_moment(sides)
    };
    (finding.kind, [finding.before, finding.after]) =
        figure.unwrap_or((ChangeKind::Mix, [0.0, distance]));
    finding.is_upward = finding.after > finding.before;
    (finding.evidence.distance, finding.evidence.step) = (distance, finding.after - finding.before);
}

/// The category whose share moved most. One that takes over is more telling than one that gives way.
fn moved_category(sides: [&[f32]; 2]) -> Option<(u32, [f64; 2])> {
    let mut counts: BTreeMap<u32, [f64; 2]> = BTreeMap::new();
    for (side, values) in sides.into_iter().enumerate() {
        for &value in values.iter().filter(|value| !value.is_nan()) {
            counts.entry(value as u32).or_default()[side] += 1.0;
        }
    }
    let shares = counts.into_iter().map(|(category, [before, after])| {
        (category, [before / sides[0].len() as f64, after / sides[1].len() as f64])
    });
    let size = |[from, to]: [f64; 2]| (to - from).max(0.5 * (from - to));
    shares.max_by(|a, b| size(a.1).total_cmp(&size(b.1)))
}

fn moved_moment(sides: [&[f32]; 2]) -> Option<(ChangeKind, [f64; 2])> {
    let moments = sides.map(moments);
    let (means, spreads) = (moments.map(|own| own.0), moments.map(|own| own.1));
    let shift = (means[1] - means[0]).abs() / (0.5 * (spreads[0] + spreads[1]));
    let stretch = ln(spreads[1] / spreads[0]).abs();
    if shift >= LEAST_SHIFT && (shift >= 0.4 || stretch < 2.0 * shift) {
        Some((ChangeKind::Mean, means))
    } else {
        (stretch >= LEAST_SHIFT).then_some((ChangeKind::Spread, spreads))
    }
}
