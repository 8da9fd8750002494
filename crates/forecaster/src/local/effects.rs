//! What the columns that are known ahead, such as a price, add to one series.

use super::statistics::{mean, moving_average};

/// Effects are measured against the mean of so many periods, so that a trend is not taken for one.
const SURROUNDINGS: usize = 25;
/// In periods at which a column is at its most unusual.
const RIDGE: f64 = 0.5;
const SWEEPS: usize = 12;

/// The effect in each period of `columns`, which go on past the `values`. It is a ridge regression,
/// solved by coordinate descent.
pub(super) fn effects(values: &[f64], columns: &[Vec<f64>], periods: usize) -> Vec<f64> {
    let unusual = |values: &[f64]| -> Vec<f64> {
        let gaps = values
            .iter()
            .zip(moving_average(values, SURROUNDINGS))
            .map(|(value, usual)| value - usual);
        gaps.map(|gap| if gap.is_nan() { 0.0 } else { gap }).collect()
    };
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let beside_label = |column: &[f64]| {
        values
            .iter()
            .zip(column)
            .map(|(value, &own)| if value.is_nan() { *value } else { own })
            .collect::<Vec<_>>()
    };
    let inputs: Vec<_> = columns.iter().map(|column| unusual(&beside_label(column))).collect();
    let products: Vec<Vec<_>> =
        inputs.iter().map(|one| inputs.iter().map(|other| dot(one, other)).collect()).collect();
    let target = unusual(values);
    let with_target: Vec<_> = inputs.iter().map(|input| dot(input, &target)).collect();
    let ranges: Vec<_> =
        inputs.iter().map(|it| it.iter().fold(0.0, |most: f64, it| most.max(it.abs()))).collect();
    let mut weights = vec![0.0; columns.len()];
    for at in (0..columns.len()).cycle().take(SWEEPS * columns.len()) {
        let own = products[at][at];
        // A constant column varies by its rounding alone.
        if ranges[at] > 1e-9 * mean(columns[at][..values.len()].iter().map(|it| it.abs())) {
            let rest = with_target[at] - dot(&products[at], &weights) + own * weights[at];
            weights[at] = rest / (own + RIDGE * ranges[at] * ranges[at]);
        }
    }
    let mut effects = vec![0.0; periods];
    for (column, weight) in columns.iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
        let past = &column[..values.len()];
        let usual = mean(past.iter().copied());
        let (least, most) =
            past.iter().fold((usual, usual), |(least, most), &it| (least.min(it), most.max(it)));
        // A value far beyond those that were seen says no more than one a little beyond.
        let room = (most - least) / 2.0;
        for (effect, value) in effects.iter_mut().zip(column).filter(|(_, it)| !it.is_nan()) {
            *effect += weight * (value.clamp(least - room, most + room) - usual);
        }
    }
    effects
}
