//! Keeping a sample of labelled rows, and looking it over as it changes.

use serde::{Deserialize, Serialize};
use stream_core::state::{bulk, packed_row};
use stream_core::{Row, RowBuf, Task};

use super::signs;
use crate::column::Cells;
use crate::{Column, draw};

/// The rows of the sample. Of two classes each has half, so that a rare one shows. Wide rows are
/// fewer, down to the second number, so that they hold about so many values.
const ROWS: [usize; 2] = [512, 64];
const MOST_VALUES: usize = 16_384;
/// The sample is of all rows alike, until it is of about the latest so many.
const HORIZON: u64 = 1 << 20;
/// Nothing is named on fewer rows, or on fewer of the rarer of two classes.
const LEAST_ROWS: usize = 48;
const LEAST_OF_CLASS: usize = 12;
/// A column all but decides a class, or the rank of a quantity, if it explains this share.
const DECISIVE: [f64; 2] = [0.9, 0.98];
/// A column is cleared once more than one in so many of its values have come with another class.
const STRAYS: u64 = 100;
const MOST_LEAKS: usize = 8;
/// Columns that have been cleared are remembered, so that they are not named again.
const MOST_SUSPECTS: usize = 64;

/// A column that may hold the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leak {
    /// Which one.
    pub column: Column,
    /// How it shows.
    pub kind: LeakKind,
}

/// How a leak shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LeakKind {
    /// Alone, it explains this share of the variance of the labels, or of a quantity's ranks.
    Decides(f64),
    /// It has values only in rows of this class.
    FilledFor(f64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Kept {
    #[serde(with = "packed_row")]
    row: RowBuf,
    label: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Reservoir {
    #[serde(with = "bulk")]
    rows: Vec<Kept>,
    values: usize,
    offered: u64,
}

/// A column that the sample has had for one class only. A sample cannot tell that from rarely
/// for the others, so every later row is checked.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Suspect {
    column: Column,
    class: f64,
    /// Its values with another class, and with that one.
    counts: [u64; 2],
}

impl Suspect {
    fn is_cleared(&self) -> bool {
        self.counts[0] > self.counts[1] / STRAYS
    }
}

/// Watches labelled rows for columns that give the label away.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeakWatch {
    reservoirs: [Reservoir; 2],
    /// The rows that have joined the sample since it was looked over.
    changes: usize,
    decisive: Vec<Leak>,
    suspects: Vec<Suspect>,
}

impl LeakWatch {
    /// Takes a row with its label.
    #[inline]
    pub fn see(&mut self, task: Task, row: Row<'_>, label: f64) {
        for suspect in self.suspects.iter_mut().filter(|it| !it.is_cleared()) {
            let count = &mut suspect.counts[usize::from(label == suspect.class)];
            *count = count.saturating_add(suspect.column.feature_in(row).is_some().into());
        }
        let strata = if task == Task::Binary { 2 } else { 1 };
        let own = &mut self.reservoirs[usize::from(task == Task::Binary && label == 1.0)];
        own.offered = own.offered.wrapping_add(1);
        let count = own.rows.len();
        let has_room = count < ROWS[0] / strata
            && (count < ROWS[1] / strata || own.values < MOST_VALUES / strata);
        let drawn = (u64::from(draw(3, own.offered as u32)) * own.offered.min(HORIZON)) >> 32;
        let place = if has_room { count } else { drawn as usize };
        if (has_room || place < count) && row.size() <= MOST_VALUES {
            self.keep(task, row, label, place);
        }
    }

    #[cold]
    fn keep(&mut self, task: Task, row: Row<'_>, label: f64, place: usize) {
        let own = &mut self.reservoirs[usize::from(task == Task::Binary && label == 1.0)];
        own.rows.push(Kept { row: row.with_activity(&[]).into(), label });
        own.values = own.values.saturating_add(row.size());
        if place + 1 < own.rows.len() {
            own.values = own.values.saturating_sub(own.rows.swap_remove(place).row.as_row().size());
        }
        self.changes = self.changes.saturating_add(1);
        let [one, other] = self.reservoirs.each_ref().map(|it| it.rows.len());
        let is_enough =
            one + other >= LEAST_ROWS && (task != Task::Binary || one.min(other) >= LEAST_OF_CLASS);
        if is_enough && 2 * self.changes >= one + other {
            self.look_over(task);
        }
    }

    fn look_over(&mut self, task: Task) {
        let kept = || self.reservoirs.iter().flat_map(|it| &it.rows);
        let mut labels: Vec<f64> = kept().map(|it| it.label).collect();
        if task == Task::Regression {
            let mut sorted = labels.clone();
            sorted.sort_unstable_by(f64::total_cmp);
            labels
                .iter_mut()
                .for_each(|it| *it = sorted.partition_point(|other| other < it) as f64);
        }
        self.decisive.clear();
        self.changes = 0;
        let unaided = signs::unaided_error(task, &labels);
        for cells in Cells::of_each(kept().map(|it| it.row.as_row()), LEAST_OF_CLASS / 2) {
            let (column, share) =
                (cells.column, signs::share_explained(task, &cells, &labels, unaided));
            if share >= DECISIVE[usize::from(task == Task::Regression)]
                && self.decisive.len() < MOST_LEAKS
            {
                self.decisive.push(Leak { column, kind: LeakKind::Decides(share) });
            }
            let standing = self.suspects.iter().filter(|it| !it.is_cleared()).count();
            let is_new = standing < MOST_LEAKS
                && self.suspects.len() < MOST_SUSPECTS
                && self.suspects.iter().all(|it| it.column != column);
            if let Some(class) = signs::only_class(task, &cells, &labels).filter(|_| is_new) {
                self.suspects.push(Suspect {
                    column,
                    class,
                    counts: [0, cells.known().len() as u64],
                });
            }
        }
    }

    /// The columns to name, each once.
    pub fn leaks(&self) -> Vec<Leak> {
        let standing = self.suspects.iter().filter(|it| !it.is_cleared());
        let mut leaks: Vec<_> = standing
            .map(|it| Leak { column: it.column, kind: LeakKind::FilledFor(it.class) })
            .collect();
        let others: Vec<_> = self
            .decisive
            .iter()
            .filter(|it| leaks.iter().all(|known| known.column != it.column))
            .collect();
        leaks.extend(others);
        leaks
    }
}
