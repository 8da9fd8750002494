//! One review of the sample.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stream_core::{Background, Code, Derivations, Task};

use super::association::relevance;
use super::codes;
use super::keys::{self, Grouping, Key, KeyPart, MOST_SINGLES};
use super::measures;
use super::sample::{Labelled, Packed};
use super::targets::Targets;
use crate::Column;
use crate::column::{Cells, number_in};

/// The standard errors that count as evidence. Many columns are tested many times.
const SURE: f32 = 4.0;
/// A column needs so many cells to be judged, and numbers are put in so many bins.
const LEAST_CELLS: usize = 8;
const BINS: usize = 16;
/// Findings are awaited after a label for so many of the sample's rows.
const ROWS_PER_LABEL: u32 = 16;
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

/// What a review comes to, in the terms of the table's own columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Findings {
    pub found: Derivations,
    pub advice: Advice,
    /// For each code that is new, its values in ascending order.
    pub values: Vec<BTreeSet<i64>>,
}

/// A review on another thread, which takes effect after a fixed count of labels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Review {
    labels_left: u32,
    pub findings: Arc<Background<Findings>>,
}

impl Review {
    /// It adds to what has been `found`, and renews the `advice`.
    pub fn begin(task: Task, sample: Packed, found: Derivations, advice: Advice) -> Self {
        let labels_left = sample.rows / ROWS_PER_LABEL;
        let findings = Background::begin(move |_| {
            let (known, rows): (_, Vec<_>) = (found.codes.len(), sample.unpacked().collect());
            let (mut found, mut advice) = (found.clone(), advice.clone());
            match task {
                _ if rows.is_empty() => {}
                Task::Multiclass => review_in::<8>(task, &rows, &mut found, &mut advice),
                _ => review_in::<1>(task, &rows, &mut found, &mut advice),
            }
            let values_of = |code: &Code| {
                let values = rows.iter().filter_map(|it| number_in(it.row.as_row(), code.feature));
                values.map(|value| value as i64).collect()
            };
            Findings { values: found.codes[known..].iter().map(values_of).collect(), found, advice }
        });
        Self { labels_left, findings: findings.into() }
    }

    /// Counts a label, and says whether the wait is over.
    #[inline]
    pub fn count_label(&mut self) -> bool {
        self.labels_left = self.labels_left.saturating_sub(1);
        self.labels_left == 0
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
