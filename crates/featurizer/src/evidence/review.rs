//! One review of the sample.

use serde::{Deserialize, Serialize};
use stream_core::{Derivations, Task};

use super::association::relevance;
use super::codes;
use super::keys::{self, Grouping, Key, KeyPart, MOST_SINGLES};
use super::measures;
use super::sample::Labelled;
use super::targets::Targets;
use crate::Column;
use crate::column::Cells;

/// The standard errors that count as evidence. Many columns are tested many times.
const SURE: f32 = 4.0;
/// A column needs so many cells to be judged, and numbers are put in so many bins.
const LEAST_CELLS: usize = 8;
const BINS: usize = 16;
const MOST_RANKED: usize = 256;
/// The codes have categorical columns from this number up, beyond any of the table's own.
pub(crate) const FIRST_CODE_COLUMN: u32 = 1 << 20;

/// What the labels say of a learner's columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// The ways to group rows for target statistics, the best first.
    pub keys: Vec<Key>,
    /// The columns that bear on the label, each with its evidence in standard errors, the surest first.
    pub columns: Vec<(Column, f32)>,
    /// The indices of the measures of activity, which rows in batch scoring may lack.
    pub activity: Vec<u32>,
    /// The codes that have just been found.
    #[serde(skip)]
    pub new_codes: Vec<NewCode>,
}

/// What a learner needs to give a code to the rows that it has kept.
#[derive(Clone, Debug, PartialEq)]
pub struct NewCode {
    /// The index of the number.
    pub feature: u32,
    /// The categorical column that it becomes.
    pub column: u32,
    /// Its recent values in ascending order, each with the index of its category.
    pub categories: Vec<(f64, u32)>,
}

/// Adds to what has been `found`, and renews the advice, in the terms of the table's own columns.
pub(crate) fn review(task: Task, rows: &[Labelled], found: &mut Derivations, advice: &mut Advice) {
    match task {
        Task::Multiclass => review_in::<8>(task, rows, found, advice),
        _ => review_in::<1>(task, rows, found, advice),
    }
}

fn review_in<const D: usize>(
    task: Task,
    rows: &[Labelled],
    found: &mut Derivations,
    advice: &mut Advice,
) {
    let labels = Targets::<D>::of_labels(task, rows);
    let mut columns = Cells::of_each(rows.iter().map(|it| it.row.as_row()), LEAST_CELLS);
    codes::find(&columns, &labels, &mut found.codes);

    for (code, number) in found.codes.iter().zip(FIRST_CODE_COLUMN..) {
        let own = columns.iter().find(|it| it.column == Column::Number(code.feature));
        let own = own.map(|it| Cells { column: Column::Category(number), ..it.filled(rows.len()) });
        columns.extend(own);
    }
    let scored = |it: &Cells| relevance(it.bins(rows.len() / BINS), &labels);
    let mut columns: Vec<_> = columns.into_iter().map(|it| (scored(&it), it)).collect();
    columns.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked: Vec<_> = columns.iter().map(|(_, cells)| cells).collect();
    measures::find(rows, &ranked, Targets::<D>::of_residuals(task, rows), &mut found.measures);
    let singles = columns.iter().filter_map(|(_, cells)| grouping(cells, rows.len()));
    advice.keys = keys::choose(rows, singles.take(MOST_SINGLES).collect(), &labels, &advice.keys);
    let sure = columns.iter().take(MOST_RANKED).filter(|(score, _)| *score > SURE);
    advice.columns = sure.map(|(score, cells)| (cells.column, *score)).collect();
}

fn grouping(cells: &Cells, rows: usize) -> Option<Grouping> {
    let Column::Category(number) = cells.column else { return None };
    let mut groups = vec![0; rows];
    for (members, group) in cells.by_value().zip(1..) {
        members.iter().for_each(|&(_, row)| groups[row as usize] = group);
    }
    Some(Grouping { parts: vec![KeyPart::Category(number)], groups })
}
