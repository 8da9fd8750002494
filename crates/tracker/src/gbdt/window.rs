//! The latest labelled rows, column by column.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::column::Column;
use crate::loss::WeightedLabel;

/// A column's number fits in a byte among those that one fit uses.
pub(crate) const MAX_COLUMNS: usize = 256;
/// Wide rows get a shorter window, which bounds the memory and the model file.
const MAX_VALUES: usize = 4_000_000;
/// Trees are fitted again out of turn once one label in so many has been corrected.
const MANY_CORRECTIONS: usize = 64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Window {
    /// Each starts at its first value other than zero, and is zero before.
    #[serde(with = "bulk")]
    columns: Vec<Column>,
    #[serde(with = "bulk")]
    labels: VecDeque<WeightedLabel>,
    /// The rows that have ever been kept.
    end: u64,
    /// The oldest rows, which only batch scoring reads, and which lack the columns that it does not.
    #[serde(default)]
    older: usize,
    /// The rows whose labels have been corrected, with the targets that they had before.
    #[serde(default, with = "bulk")]
    corrected: BTreeMap<u64, f32>,
    /// Its end when corrections last brought on a fit.
    #[serde(default)]
    refitted_at: u64,
}

impl Window {
    /// The latest rows, which have every column.
    pub fn len(&self) -> usize {
        self.labels.len() - self.older
    }

    pub fn all_rows(&self) -> usize {
        self.labels.len()
    }

    /// The number that the next row gets.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Where the row is wide, the columns that are not `brief` are kept for more rows than those that are.
    pub fn keep(
        &mut self,
        values: &[f32],
        label: WeightedLabel,
        most_rows: usize,
        brief: Range<usize>,
    ) {
        if self.columns.len() < values.len() {
            self.columns.resize(values.len(), Column::default());
        }
        let (mut width, mut lasting) = (1, 1);
        let padded = values.iter().chain(std::iter::repeat(&0.0));
        for (at, (column, &value)) in self.columns.iter_mut().zip(padded).enumerate() {
            if column.len() > 0 || value != 0.0 {
                column.push(value);
                (width, lasting) = (width + 1, lasting + usize::from(!brief.contains(&at)));
            }
        }
        self.labels.push_back(label);
        self.end += 1;
        // The oldest go in small lots, which saves a pass over the columns for most rows.
        let rows = most_rows.min(MAX_VALUES / width);
        if self.len() > rows {
            let (rows, all) = (rows - rows / 256, most_rows.min(MAX_VALUES / lasting));
            let all = (all - all / 256).max(rows);
            self.labels.drain(..self.labels.len().saturating_sub(all));
            for (at, column) in self.columns.iter_mut().enumerate() {
                column.keep_latest(if brief.contains(&at) { rows } else { all });
            }
            self.older = self.labels.len() - rows;
        }
    }

    /// Gives the row of this number the `right` target, if its own `is_wrong`, and says so.
    pub fn correct(&mut self, number: u64, is_wrong: impl Fn(f32) -> bool, right: f32) -> bool {
        let at = number.checked_sub(self.end - self.all_rows() as u64);
        let label = at.and_then(|at| self.labels.get_mut(usize::try_from(at).ok()?));
        let Some(label) = label.filter(|label| is_wrong(label.target)) else { return false };
        let before = std::mem::replace(&mut label.target, right);
        if *self.corrected.entry(number).or_insert(before) == right {
            self.corrected.remove(&number);
        }
        true
    }

    /// Whether enough labels have been corrected to be worth a fit out of turn.
    #[inline]
    pub fn has_many_corrections(&self) -> bool {
        self.corrected.len() > self.len() / MANY_CORRECTIONS
    }

    /// The same, for a caller that then begins one.
    pub fn take_corrections(&mut self) -> bool {
        let are_many = self.has_many_corrections();
        if are_many {
            self.corrected.clear();
            self.refitted_at = self.end;
        }
        are_many
    }

    pub fn has_just_taken_corrections(&self) -> bool {
        self.refitted_at == self.end
    }

    /// Gives a column other values in the latest rows, and zeros before them.
    pub fn replace(&mut self, column: usize, values: Vec<f32>) {
        self.columns.resize(self.columns.len().max(column + 1), Column::default());
        self.columns[column] = values.into();
    }

    pub fn is_used(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(|values| values.len() > 0)
    }

    /// A column's values in the `rows` rows before row `end`. Those that have left count as zero.
    pub fn column(&self, column: usize, end: u64, rows: usize) -> Vec<f32> {
        let skipped = self.end.saturating_sub(end) as usize;
        self.columns.get(column).unwrap_or(&Column::default()).before(skipped, rows)
    }

    /// A column as it is now, whatever becomes of the window.
    pub(super) fn share(&self, column: usize) -> Column {
        self.columns.get(column).cloned().unwrap_or_default()
    }

    /// The labels of the same rows, as far as it has them.
    pub fn labels(&self, end: u64, rows: usize) -> impl Iterator<Item = WeightedLabel> {
        let stop = self.all_rows().saturating_sub(self.end.saturating_sub(end) as usize);
        self.labels.range(stop.saturating_sub(rows)..stop).copied()
    }

    /// The labels of the latest rows, oldest first. Their weights rise evenly, from the share `oldest`.
    pub fn fading_labels(&self, rows: usize, oldest: f32) -> Vec<WeightedLabel> {
        let fade = |(at, label): (usize, &WeightedLabel)| {
            let recency = oldest + (1.0 - oldest) * at as f32 / rows as f32;
            WeightedLabel { weight: label.weight * recency, ..*label }
        };
        self.labels.range(self.all_rows() - rows..).enumerate().map(fade).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.columns.len() <= MAX_COLUMNS
            && self.columns.iter().all(|column| column.len() <= self.all_rows())
            && self.labels.iter().all(|label| label.target.is_finite() && label.weight >= 0.0)
            && self.older <= self.all_rows()
            && (self.all_rows() as u64..1 << 56).contains(&self.end)
    }
}
