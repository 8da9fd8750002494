//! The two signs of a leak, in a sample of labelled rows.

use stream_core::Task;

use crate::Column;
use crate::column::Cells;

/// A number is predicted from the bin of so many neighbours that it is in.
const BIN_ROWS: usize = 8;
/// A column is filled for one class if chance would have it so less often than this,
const CHANCE: f64 = 1e-6;
/// and for this share of the class's rows. A mere 1, as of a word, must be in the second share.
const LEAST_COVER: [f64; 2] = [0.1, 0.8];

/// The squared error of predicting each label by the mean of the others, or by a `prior` if alone.
fn held_out_error(task: Task, labels: &mut [f64], prior: f64) -> f64 {
    let rows = labels.len() as f64;
    if labels.len() < 2 {
        return prior * rows;
    }
    let scatter = if task == Task::Regression {
        let mean = labels.iter().sum::<f64>() / rows;
        labels.iter().map(|label| (label - mean).powi(2)).sum()
    } else {
        labels.sort_unstable_by(f64::total_cmp);
        rows - labels.chunk_by(|a, b| a == b).map(|class| (class.len() as f64).powi(2)).sum::<f64>()
            / rows
    };
    scatter * (rows / (rows - 1.0)).powi(2)
}

/// The error of guessing the labels with no column's help.
pub(super) fn unaided_error(task: Task, labels: &[f64]) -> f64 {
    held_out_error(task, &mut labels.to_vec(), 0.0)
}

/// The share of the labels' `unaided` error that a column explains by itself, in rows that it has not
/// seen.
pub(super) fn share_explained(task: Task, cells: &Cells, labels: &[f64], unaided: f64) -> f64 {
    let (filled, mut own) = (cells.filled(labels.len()), Vec::new());
    let error = |bin: &[(f64, u32)]| {
        own.clear();
        own.extend(bin.iter().map(|cell| labels[cell.1 as usize]));
        held_out_error(task, &mut own, unaided / labels.len() as f64)
    };
    1.0 - filled.bins(BIN_ROWS).map(error).sum::<f64>() / unaided
}

/// The class of all the rows that have a value in a column, if that is no chance.
pub(super) fn only_class(task: Task, cells: &Cells, labels: &[f64]) -> Option<f64> {
    let (filled, is_category) = (cells.known(), matches!(cells.column, Column::Category(_)));
    let class = labels[filled.first()?.1 as usize];
    if task == Task::Regression || filled.iter().any(|cell| labels[cell.1 as usize] != class) {
        return None;
    }
    // Among many classes, a word or a measurement may well be zero for all but one.
    let has_gaps = is_category || filled.len() < cells.cells.len();
    let is_flag = !has_gaps && filled.iter().all(|cell| cell.0 == 1.0);
    let of_class = labels.iter().filter(|&&label| label == class).count() as f64;
    let chance = (of_class / labels.len() as f64).powi(filled.len() as i32);
    let covers = filled.len() as f64 >= LEAST_COVER[usize::from(is_flag)] * of_class;
    (chance < CHANCE && covers && (has_gaps || task == Task::Binary)).then_some(class)
}
