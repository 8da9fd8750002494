//! A closer look at a run, which costs time for each row: by cohort, by segment, and at the rows
//! themselves.

mod cohorts;
mod segments;
mod sums;

use serde::{Deserialize, Serialize};
use stream_core::{Row, RowBuf, Task, Time};

pub use self::cohorts::{Cohort, Cohorts};
use self::segments::Segments;
pub use self::segments::{WeakSegment, Weakness, Where};
pub use self::sums::Sums;
use crate::runtime::RecentRows;

/// It covers the rows of a run from when it was begun.
#[derive(Serialize, Deserialize)]
pub struct Review {
    cohorts: Cohorts,
    segments: Segments,
    /// A sample of the rows before the run, and one of its own.
    earlier_rows: Vec<RowBuf>,
    own_rows: RecentRows,
}

impl Review {
    pub(super) fn new(task: Task, rows: u64, earlier_rows: &[RowBuf]) -> Self {
        Self {
            cohorts: Cohorts::after(rows),
            segments: Segments::new(task),
            earlier_rows: earlier_rows.to_vec(),
            own_rows: RecentRows::default(),
        }
    }

    #[inline(never)]
    pub(super) fn serve(&mut self, row: Row<'_>, number: u64, time: Option<Time>) {
        self.cohorts.add_row(time);
        if !self.earlier_rows.is_empty() {
            self.own_rows.offer(row, number);
        }
    }

    #[inline(never)]
    pub(super) fn score(&mut self, row: Row<'_>, rows_ago: u64, sums: Sums) {
        self.cohorts.add_label(rows_ago, Sums { waits: rows_ago as f64, ..sums });
        if row.size() > 0 {
            self.segments.add(row, sums);
        }
    }

    pub(super) fn rescore(&mut self, rows_ago: u64, [wrong, right]: [Sums; 2]) {
        self.cohorts.add_label(rows_ago, right.less(wrong));
    }

    /// The scores by the rows' own places, whenever their labels came.
    pub fn cohorts(&self) -> &Cohorts {
        &self.cohorts
    }

    /// Where the model loses to its baseline or is biased, the costliest first.
    pub fn weak_segments(&self) -> Vec<WeakSegment> {
        self.segments.weak()
    }

    /// A sample of the model's rows from before the run, and one of the run's latest.
    pub fn samples(&self) -> [&[RowBuf]; 2] {
        [&self.earlier_rows, self.own_rows.rows()]
    }
}
