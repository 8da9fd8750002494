//! Summaries of values, of which NaNs are left out. With none, they are NaN.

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
    let known = (0_u32..).map(f64::from).zip(values).filter(|(_, value)| !value.is_nan());
    let (middle, level) = (mean(known.clone().map(|(at, _)| at)), mean(values.iter().copied()));
    let add = |[rise, run]: [f64; 2], (at, value): (f64, &f64)| {
        [rise + (at - middle) * (value - level), run + (at - middle) * (at - middle)]
    };
    let [rise, run] = known.fold([0.0; 2], add);
    if run > 0.0 { rise / run } else { 0.0 }
}

/// The mean of the `length` values around each. At the ends it goes on in a straight line.
pub(crate) fn moving_average(values: &[f64], length: usize) -> Vec<f64> {
    let mut sums = Vec::with_capacity(values.len() + 1);
    sums.push([0.0; 2]);
    for (at, &value) in values.iter().enumerate() {
        let [sum, count] = sums[at];
        sums.push(if value.is_nan() { [sum, count] } else { [sum + value, count + 1.0] });
    }
    let (length, last) = (length.min(values.len()), values.len().saturating_sub(length));
    let from = |start: usize| {
        (sums[start + length][0] - sums[start][0]) / (sums[start + length][1] - sums[start][1])
    };
    let reach = last.min(length);
    let slope = |start: usize| {
        Some((from(start + reach) - from(start)) / reach.max(length) as f64)
            .filter(|it| !it.is_nan())
            .unwrap_or(0.0)
    };
    let slopes = [slope(0), slope(last - reach)];
    let starting_at = |start: isize| match usize::try_from(start) {
        Err(_) => from(0) + slopes[0] * start as f64,
        Ok(start) if start > last => from(last) + slopes[1] * (start - last) as f64,
        Ok(start) => from(start),
    };
    let around = |at: isize| {
        (starting_at(at - length as isize / 2) + starting_at(at - (length as isize - 1) / 2)) / 2.0
    };
    (0..values.len() as isize).map(around).collect()
}

/// Of ascending values, of which there is at least one.
pub(crate) fn quantile_among<T: Copy>(sorted: &[T], level: f32) -> T {
    sorted[((level * sorted.len() as f32) as usize).min(sorted.len() - 1)]
}
