//! The rows that were served, in runs that grow longer with age, and how their answers turned out.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::contest::Contest;

const LEAST_ROWS: u64 = 32;
/// A cohort has at most this share of the rows that came after it.
const SHARE_OF_AGE: u64 = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cohort {
    /// The numbers of its rows are above the first, up to the second.
    pub after: u64,
    pub last: u64,
    pub waiting: u64,
    /// The weight of its labels, and their squared errors.
    pub weight: f64,
    pub squares: f64,
    /// The slow prediction against the constant.
    pub slow: Contest,
    /// The live prediction against the anchor, by staleness.
    live: Vec<Contest>,
}

impl Cohort {
    pub fn rows(&self) -> u64 {
        self.last - self.after
    }

    pub fn live(&self) -> &[Contest] {
        &self.live
    }

    #[inline]
    pub fn live_at(&mut self, staleness: usize) -> &mut Contest {
        if self.live.len() <= staleness {
            self.live.resize(staleness + 1, Contest::default());
        }
        &mut self.live[staleness]
    }

    fn merge(&mut self, later: &Self) {
        (self.last, self.waiting) = (later.last, self.waiting + later.waiting);
        (self.weight, self.squares) = (self.weight + later.weight, self.squares + later.squares);
        self.slow.merge(&later.slow);
        later.live.iter().enumerate().for_each(|(at, contest)| self.live_at(at).merge(contest));
    }
}

/// The oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Cohorts(#[serde(with = "bulk")] Vec<Cohort>);

impl Cohorts {
    /// The rows so far, which is the number of the latest.
    #[inline]
    pub fn rows(&self) -> u64 {
        self.0.last().map_or(0, |cohort| cohort.last)
    }

    pub fn all(&self) -> &[Cohort] {
        &self.0
    }

    /// Counts a row, and returns its cohort.
    #[inline]
    pub fn admit(&mut self) -> &mut Cohort {
        let rows = self.rows();
        if self.0.last().is_none_or(|newest| newest.rows() >= LEAST_ROWS) {
            let mut live = self.merge_one().map_or_else(Vec::new, |spent| spent.live);
            live.clear();
            self.0.push(Cohort { after: rows, last: rows, live, ..Cohort::default() });
        }
        let newest = self.0.len() - 1;
        self.0[newest].last += 1;
        &mut self.0[newest]
    }

    /// Merges the newest pair that is old enough, and returns the later of the two. One for each
    /// new cohort keeps their number in the logarithm of the rows.
    #[inline(never)]
    fn merge_one(&mut self) -> Option<Cohort> {
        let rows = self.rows();
        let is_small =
            |pair: &[Cohort]| SHARE_OF_AGE * (pair[1].last - pair[0].after) <= rows - pair[1].last;
        let at = self.0.windows(2).rposition(is_small)?;
        let later = self.0.remove(at + 1);
        self.0[at].merge(&later);
        Some(later)
    }

    pub fn of_row(&mut self, number: u64) -> Option<&mut Cohort> {
        let at = self.0.partition_point(|cohort| cohort.last < number);
        self.0.get_mut(at)
    }

    /// The share that still waits, of the cohorts that begin within the first `rows`.
    pub fn waiting_share(&self, rows: f64) -> f64 {
        let oldest = self.0.iter().take_while(|cohort| cohort.after as f64 <= rows);
        let (waiting, all) = oldest.fold((0, 0), |sum, it| (sum.0 + it.waiting, it.last));
        waiting as f64 / all.max(1) as f64
    }

    pub fn is_sound(&self, most_staleness: usize) -> bool {
        let starts = [0].into_iter().chain(self.0.iter().map(|cohort| cohort.last));
        self.0.iter().zip(starts).all(|(cohort, start)| {
            cohort.after == start
                && (start..1 << 56).contains(&cohort.last)
                && cohort.waiting <= cohort.rows()
                && cohort.live.len() <= most_staleness
        })
    }
}
