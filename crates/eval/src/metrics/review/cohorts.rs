//! Scores by the rows that were predicted, and not by when their labels came.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::Time;

use super::sums::Sums;

/// The latest rows are in so many cohorts of so many rows. Older ones are in ever longer cohorts.
const FINE: usize = 128;
const FINE_ROWS: u64 = 32;
const MOST_COARSE: usize = 128;
/// Rows are mature once they have this share of the labels that the oldest have.
const MATURE: f64 = 0.95;
const ROWS_TO_TELL_MATURITY: u64 = 256;

/// Consecutive rows, with the labels that they have had so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cohort {
    /// The number of the first in its run, from 1.
    pub first_row: u64,
    /// How many there are, with or without a label.
    pub rows: u64,
    /// The time of the last.
    pub time: Option<Time>,
    /// Of those with a label.
    pub sums: Sums,
}

impl Cohort {
    /// Neighbours as one.
    pub fn joined<'a>(cohorts: impl IntoIterator<Item = &'a Self>) -> Self {
        let join = |all: Self, next: Self| Self {
            rows: all.rows + next.rows,
            time: next.time,
            sums: all.sums.plus(next.sums),
            ..all
        };
        cohorts.into_iter().copied().reduce(join).unwrap_or_default()
    }

    /// The number of its last row.
    pub fn last_row(&self) -> u64 {
        (self.first_row + self.rows).saturating_sub(1)
    }

    /// The share of its rows that have a label.
    pub fn labelled_share(&self) -> f64 {
        self.sums.rows / self.rows as f64
    }

    /// Whether it has a `share` of the labels that `other` has for as many rows, but for chance.
    pub fn is_as_complete_as(&self, other: &Self, share: f64) -> bool {
        let usual = other.labelled_share().min(1.0);
        let chance = 3.0 * (usual * (1.0 - usual) / self.rows as f64).sqrt();
        self.sums.rows > 0.0 && self.labelled_share() >= share * usual - chance
    }
}

/// All the rows of a run, in a bounded number of cohorts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cohorts {
    coarse: Vec<Cohort>,
    coarse_rows: u64,
    fine: VecDeque<Cohort>,
    rows: u64,
}

impl Cohorts {
    pub(super) fn after(rows: u64) -> Self {
        Self { coarse: Vec::new(), coarse_rows: FINE_ROWS, fine: VecDeque::new(), rows }
    }

    pub(super) fn add_row(&mut self, time: Option<Time>) {
        self.rows += 1;
        match self.fine.back_mut().filter(|latest| latest.rows < FINE_ROWS) {
            Some(latest) => (latest.rows, latest.time) = (latest.rows + 1, time),
            None => {
                self.fine.push_back(Cohort {
                    first_row: self.rows,
                    rows: 1,
                    time,
                    sums: Sums::default(),
                });
                self.age();
            }
        }
    }

    fn age(&mut self) {
        let is_full = self.fine.len() > FINE;
        let Some(oldest) = self.fine.pop_front_if(|_| is_full) else { return };
        match self.coarse.last_mut().filter(|last| last.rows < self.coarse_rows) {
            Some(last) => *last = Cohort::joined([&*last, &oldest]),
            None => self.coarse.push(oldest),
        }
        if self.coarse.len() > MOST_COARSE {
            self.coarse = self.coarse.chunks(2).map(Cohort::joined).collect();
            self.coarse_rows *= 2;
        }
    }

    pub(super) fn add_label(&mut self, rows_ago: u64, sums: Sums) {
        let row = self.rows.saturating_sub(rows_ago);
        let is_begun = |cohort: &Cohort| cohort.first_row <= row;
        let cohort = match self.fine.partition_point(is_begun).checked_sub(1) {
            Some(at) => self.fine.get_mut(at),
            None => {
                self.coarse.partition_point(is_begun).checked_sub(1).map(|at| &mut self.coarse[at])
            }
        };
        cohort.into_iter().for_each(|cohort| cohort.sums = cohort.sums.plus(sums));
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &Cohort> + Clone {
        self.coarse.iter().chain(&self.fine)
    }

    /// The cohorts whose middles lie from the row `first` to the row `last`, as one.
    pub fn between(&self, first: u64, last: u64) -> Cohort {
        Cohort::joined(
            self.all().filter(|it| (first..=last).contains(&(it.first_row + it.rows / 2))),
        )
    }

    /// The longest that a cohort is.
    pub fn resolution(&self) -> u64 {
        self.coarse_rows
    }

    /// Those from the row `first` to the row `last`, in stretches of at least so many `rows`.
    pub fn stretches(&self, [first, last]: [u64; 2], rows: u64) -> Vec<Cohort> {
        let mut stretches: Vec<Cohort> = Vec::new();
        for cohort in self.all().rev().filter(|it| (first..=last).contains(&it.first_row)) {
            match stretches.last_mut().filter(|later| later.rows < rows) {
                Some(later) => *later = Cohort::joined([cohort, &*later]),
                None => stretches.push(*cohort),
            }
        }
        if let [.., later, earliest] = &mut stretches[..]
            && 2 * earliest.rows < rows
        {
            *later = Cohort::joined([&*earliest, &*later]);
            stretches.pop();
        }
        stretches.reverse();
        stretches
    }

    /// The last row up to which labels have come much as they did for the oldest rows. Later rows
    /// have only their quickest labels, which are not typical.
    pub fn last_mature_row(&self) -> u64 {
        let Some(first) = self.all().next().map(|oldest| oldest.first_row) else { return 0 };
        let oldest = self.between(first, first + ((self.rows - first) / 4).max(FINE_ROWS));
        let stretches = self.stretches([first, self.rows], ROWS_TO_TELL_MATURITY);
        let mature = stretches.iter().rfind(|own| own.is_as_complete_as(&oldest, MATURE));
        mature.map_or(0, Cohort::last_row)
    }

    /// The latest mature rows, as few as are `enough`.
    pub fn latest(&self, enough: impl Fn(&Sums) -> bool) -> Option<Cohort> {
        let (last, mut latest) = (self.last_mature_row(), None);
        self.all().rev().filter(|own| own.first_row <= last).find_map(|cohort| {
            latest = Some(Cohort::joined([cohort].into_iter().chain(&latest)));
            latest.filter(|own| enough(&own.sums))
        })
    }
}
