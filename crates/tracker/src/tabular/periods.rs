//! Telling the batch model how late in the window a row is, where changes last.
//!
//! With the period as a column, trees predict as for the latest one. That follows a trend or a new
//! rule, and misleads where the level soon goes back. A backtest says which it is.

use super::columns::PERIOD;
use crate::gbdt::{Fit, Input, Kind, Plan, Sample};
use crate::loss::{Objective, RowLoss};
use crate::simd::Portable;

const PERIODS: usize = 10;
pub(super) const LATEST: f32 = PERIODS as f32 - 1.0;
/// The last periods, each of which is predicted from those before it, by quick trees on some rows.
const FOLDS: usize = 3;
const QUICK: Plan = Plan { most_trees: 30, most_leaves: 24, rate: 0.25 };
/// The share of the loss that the period must leave at most, to be more than chance.
const MOST_LOSS: f32 = 0.9;
const MOST_ROWS: usize = 16_384;

/// Adds the period of each row, if that would have paid, and says whether it has.
pub(super) fn add_if_lasting(
    objective: Objective,
    inputs: &mut Vec<Input>,
    rows: &mut Sample,
) -> bool {
    let periods = (0..rows.len()).map(|at| (at * PERIODS / rows.len()) as f32);
    rows.set_column(PERIOD, periods.collect());
    inputs.push(Input { place: PERIOD as u8, kind: Kind::Smooth });
    let [without, with] = [inputs.len() - 1, inputs.len()].map(|width| {
        let folds = PERIODS - FOLDS..PERIODS;
        folds.map(|fold| backtest(objective, &inputs[..width], rows, fold)).sum::<f32>()
    });
    let is_lasting = with < MOST_LOSS * without;
    inputs.truncate(inputs.len() - usize::from(!is_lasting));
    is_lasting
}

/// The loss in one period.
fn backtest(objective: Objective, inputs: &[Input], rows: &Sample, period: usize) -> f32 {
    let [start, end] = [period, period + 1].map(|period| (period * rows.len()).div_ceil(PERIODS));
    // Steps that are not whole keep out of step with interleaved series.
    let spread = |first: usize, rows: usize| {
        let taken = rows.min(MOST_ROWS);
        (0..taken).map(move |at| first + at * rows / taken)
    };
    let trees = Fit::thorough(QUICK, objective, inputs, rows.select(spread(0, start)), None, 0);
    let mut values = Vec::new();
    let loss = |at: usize| {
        let mut margin = [0.0];
        rows.row(at, &mut values);
        trees.add_to(&mut margin, &values);
        let label = rows.labels[at];
        RowLoss::of(objective, label, 1.0).losses(Portable::splat(margin[0])).0[0] * label.weight
    };
    spread(start, end - start).map(loss).sum()
}
