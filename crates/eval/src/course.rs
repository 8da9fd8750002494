//! What a scorecard keeps of a run whatever its task: its rows, its drifts and how its labels came.

use crate::{Arrivals, DriftLog};

#[derive(Default)]
pub(crate) struct Course {
    pub rows: u64,
    pub scored: u64,
    /// Scored rows that an earlier run predicted.
    inherited: u64,
    pub drifts: DriftLog,
    pub arrivals: Arrivals,
}

impl Course {
    #[inline]
    pub fn score(&mut self, rows_ago: u64) {
        self.scored += 1;
        self.inherited += u64::from(rows_ago >= self.rows);
    }

    pub fn unlabelled(&self) -> u64 {
        (self.rows + self.inherited).saturating_sub(self.scored)
    }
}

/// The methods of `Metrics` that only the field `course` has a use for.
macro_rules! follows_course {
    () => {
        #[inline]
        fn open_row(&mut self, _: Option<stream_core::Time>) {
            self.course.rows += 1;
        }

        fn drift(&mut self, time: Option<stream_core::Time>) {
            self.course.drifts.push(self.course.rows, time);
        }

        fn count(&mut self, change: impl Fn(&mut crate::Arrivals)) {
            change(&mut self.course.arrivals);
        }
    };
}
pub(crate) use follows_course;
