//! Summaries of values, of which NaNs are left out. With none, they are NaN.

use std::array::from_fn;

#[inline]
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(crate) fn median(values: &[f64]) -> f64 {
    let mut known: Vec<_> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let middle = known.len() / 2;
    if known.is_empty() {
        f64::NAN
    } else {
        *known.select_nth_unstable_by(middle, f64::total_cmp).1
    }
}

/// The last so many, or all.
#[inline]
pub(crate) fn tail(values: &[f64], count: usize) -> &[f64] {
    &values[values.len().saturating_sub(count)..]
}

/// The mean size of a change from one known value to the next.
pub(crate) fn mean_change(values: &[f64]) -> f64 {
    let known = values.iter().filter(|value| !value.is_nan());
    mean(known.clone().zip(known.skip(1)).map(|(from, to)| (to - from).abs()))
}

/// The least-squares slope, in each period. It is 0 if there is none.
pub(crate) fn slope(values: &[f64]) -> f64 {
    // From the first value and the middle period, so that the sums lose no digits.
    let first = values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0);
    let (mut at, mut sums) = (values.len() as f64 / -2.0, [0.0; 5]);
    for rise in values.iter().map(|value| value - first) {
        if !rise.is_nan() {
            let terms = [1.0, at, rise, at * at, at * rise];
            sums = from_fn(|term| sums[term] + terms[term]);
        }
        at += 1.0;
    }
    let [count, runs, rises, squares, products] = sums;
    let scatter = count * squares - runs * runs;
    if scatter > 0.0 { (count * products - runs * rises) / scatter } else { 0.0 }
}

/// The mean of the `length` values around each. At the ends it goes on in a straight line.
pub(crate) fn moving_average(values: &[f64], length: usize) -> Vec<f64> {
    let (length, last) = (length.min(values.len()), values.len().saturating_sub(length));
    let mut totals = [0.0; 2];
    let running = [&f64::NAN].into_iter().chain(values).map(|value| {
        totals = if value.is_nan() { totals } else { [totals[0] + value, totals[1] + 1.0] };
        totals
    });
    let running: Vec<_> = running.collect();
    // The mean of the values from each on, after room for those that would start before the first.
    let (before, after) = (length / 2, length.saturating_sub(1) / 2);
    let mut means = Vec::with_capacity(values.len() + 1);
    means.resize(before, 0.0);
    means.extend(
        running
            .iter()
            .zip(&running[length..])
            .map(|(from, to)| (to[0] - from[0]) / (to[1] - from[1])),
    );
    let (reach, ends) = (last.min(length), [means[before], means[before + last]]);
    let slopes = [before, before + last - reach].map(|start| {
        let slope = (means[start + reach] - means[start]) / length as f64;
        if slope.is_nan() { 0.0 } else { slope }
    });
    means[..before]
        .iter_mut()
        .rev()
        .zip(1..)
        .for_each(|(mean, away)| *mean = ends[0] - slopes[0] * f64::from(away));
    means.extend((1..=before).map(|away| ends[1] + slopes[1] * away as f64));
    // An even length has two windows that are equally central.
    means
        .iter()
        .zip(&means[before - after..])
        .take(values.len())
        .map(|(one, other)| (one + other) / 2.0)
        .collect()
}

/// Of ascending values, of which there is at least one.
pub(crate) fn quantile_among<T: Copy>(sorted: &[T], level: f32) -> T {
    sorted[((level * sorted.len() as f32) as usize).min(sorted.len() - 1)]
}

#[test]
fn a_line_is_its_own_moving_average_and_has_its_slope() {
    let mut line: Vec<_> = (0..30).map(|at| 1e9 + 2.0 * f64::from(at)).collect();
    for length in [1, 4, 7] {
        assert_eq!(moving_average(&line, length), line);
    }
    line[0] = f64::NAN;
    assert_eq!([slope(&line), slope(&line[..2])], [2.0, 0.0]);
}
