//! Keeps one wild label, or one jump of the level, from being forecast to come again.

use std::borrow::Cow;

use super::statistics::{mean, median};

/// A wild label is this many times further from the median than all but two others.
const WILD: f64 = 50.0;
/// A jump is this many times the usual difference between a change and that of one season earlier.
const JUMP: f64 = 6.0;

/// The labels, with the median in place of a wild one, unless it has its like a season away.
pub(crate) fn without_wild<'a>(labels: &'a [f64], seasons: &[usize]) -> Cow<'a, [f64]> {
    let middle = median(labels);
    let mut furthest = [0.0; 3];
    for distance in labels.iter().map(|it| (it - middle).abs()) {
        if distance > furthest[0] {
            furthest[0] = distance;
            furthest.sort_unstable_by(f64::total_cmp);
        }
    }
    let is_far = |at: usize, times: f64| {
        labels.get(at).is_some_and(|it| (it - middle).abs() > times * furthest[0])
    };
    if furthest[2] <= WILD * furthest[0] || furthest[0] == 0.0 || labels.len() < 8 {
        return labels.into();
    }
    let recurs = |at: usize| {
        let lags = seasons.iter().flat_map(|season| season - 1..=season + 1).filter(|&lag| lag > 2);
        lags.into_iter().any(|lag| is_far(at + lag, 5.0) || is_far(at.wrapping_sub(lag), 5.0))
    };
    (0..labels.len())
        .map(|at| if is_far(at, WILD) && !recurs(at) { middle } else { labels[at] })
        .collect()
}

/// The values as they would be if the level had always been where it has jumped to in the last `season`.
pub(super) fn without_jumps(values: &[f64], season: usize) -> Vec<f64> {
    let excess = |at: usize, rounds: usize| {
        let earlier = at.checked_sub(rounds * season + 1)?;
        Some((values[at] - values[at - 1]) - (values[earlier + 1] - values[earlier]))
    };
    let limit = JUMP * mean((0..values.len()).filter_map(|at| excess(at, 1)).map(f64::abs));
    let (mut cleaned, mut jumps) = (values.to_vec(), 0.0);
    for at in (0..values.len()).rev() {
        cleaned[at] += jumps;
        if at + season >= values.len()
            && let Some((last, before)) = excess(at, 1).zip(excess(at, 2))
            && last.abs() > limit
            && before.abs() > limit
        {
            jumps += last;
        }
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wild_label_goes_and_a_yearly_peak_stays() {
        let mut labels: Vec<_> = (0..30).map(|at| f64::from(10 + at % 3)).collect();
        labels[5] = 9999.0;
        assert_eq!(without_wild(&labels, &[12])[5], 11.0);
        labels[17] = 8000.0;
        assert_eq!(without_wild(&labels, &[12]), labels);
    }

    #[test]
    fn the_values_before_a_jump_are_raised_to_it() {
        let values: Vec<_> =
            (0..60).map(|at| f64::from(at % 4 + if at > 57 { 50 } else { 0 })).collect();
        assert!((0..60).map(|at| f64::from(at % 4 + 50)).eq(without_jumps(&values, 4)));
    }
}
