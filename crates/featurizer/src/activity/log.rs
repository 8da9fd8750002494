//! The histories of the entities in the columns that are followed.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Activity, Measure, Row, RowBuf, Time};

use super::census::{self, Amount};
use super::clock::Clock;
use super::history::{Amounts, History, Usual};
use super::levels::{AMOUNTS, Meaning};
use crate::column::{Cells, is_whole};
use crate::{Column, Groups};

/// The entities of all the columns that the learner reads, and of each one that it does not.
const MOST_ENTITIES: usize = 1 << 20;
const MOST_ON_TRIAL: usize = 1 << 16;
/// A census looks at so many rows, or fewer wide ones. The next begins after this many times the rows.
const CENSUS_ROWS: usize = 256;
const CENSUS_VALUES: usize = 1 << 16;
const CENSUS_GROWTH: u64 = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Followed {
    column: Column,
    #[serde(with = "bulk")]
    pub histories: Groups<History>,
    #[serde(with = "bulk")]
    pub pooled: [Usual; AMOUNTS],
}

/// Follows entities through the rows of a stream with a clock, in bounded memory. Columns keep
/// their numbers, as the rows that wait for labels go by those.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ActivityLog {
    pub(super) followed: Vec<Followed>,
    amounts: Vec<Amount>,
    rows: u64,
    /// The row at which the next census begins, and its rows so far with their times.
    next_census: u64,
    #[serde(with = "bulk")]
    census: Vec<(RowBuf, i64)>,
    pub(super) clock: Clock,
}

impl Followed {
    /// The entity that a row names.
    pub fn entity_in(&self, row: Row<'_>) -> Option<u64> {
        let (_, value) = Column::of(self.column.feature_in(row)?)?;
        is_whole(value).then_some(value as i64 as u64)
    }

    fn take(&mut self, row: Row<'_>, now: i64, amounts: &Amounts, most: usize) -> Option<[u8; 8]> {
        let history = self.histories.slot(self.entity_in(row)?, most, |it| it.standing(now));
        Some(history.take(now, amounts, &mut self.pooled))
    }
}

/// A server also times the rows of a model that has no clock, but those may be of any age.
pub(super) fn has_clock(row: Row<'_>) -> bool {
    row.clock_seasons().next_back().is_some()
}

/// The columns whose activity the learner reads, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct UsedColumns(u8);

impl UsedColumns {
    pub fn of(in_use: &[Measure]) -> Self {
        Self(in_use.iter().fold(0, |used, measure| used | 1 << measure.entity()))
    }

    /// How many entities a column has room for, if it is one of them.
    pub fn room(self, entity: u8) -> Option<usize> {
        (self.0 >> entity & 1 == 1).then(|| MOST_ENTITIES / self.0.count_ones() as usize)
    }
}

impl ActivityLog {
    pub(super) fn amounts_in(&self, row: Row<'_>) -> Amounts {
        std::array::from_fn(|at| self.amounts.get(at)?.in_row(row))
    }

    /// The activity that a row would have if it came next.
    pub fn peek(&self, row: Row<'_>, time: Option<Time>) -> Vec<Activity> {
        let Some(time) = time.filter(|_| !self.followed.is_empty() && has_clock(row)) else {
            return Vec::new();
        };
        let (now, amounts) = ({ self.clock }.tick(time), self.amounts_in(row));
        let each = self.followed.iter().zip(0..).filter_map(|(own, entity)| {
            let mut history = own.histories.get(own.entity_in(row)?).copied().unwrap_or_default();
            let levels = history.take(now, &amounts, &mut { own.pooled });
            Some(Activity { entity, levels })
        });
        each.collect()
    }

    /// The same, and counts the row. The measures `in_use` say which columns get the most room.
    pub fn take(&mut self, row: Row<'_>, time: Time, in_use: &[Measure]) -> Vec<Activity> {
        if !has_clock(row) {
            return Vec::new();
        }
        let (now, amounts) = (self.clock.tick(time), self.amounts_in(row));
        let used = UsedColumns::of(in_use);
        let each = self.followed.iter_mut().zip(0..).filter_map(|(own, entity)| {
            let most = used.room(entity).unwrap_or(MOST_ON_TRIAL);
            Some(Activity { entity, levels: own.take(row, now, &amounts, most)? })
        });
        let mut activity = Vec::with_capacity(Activity::ENTITIES);
        activity.extend(each);
        self.rows = self.rows.saturating_add(1);
        if self.rows > self.next_census {
            self.census.push((row.with_activity(&[]).into(), now));
            if self.census.len() >= CENSUS_ROWS.min(CENSUS_VALUES / row.features().len()) {
                self.take_census();
            }
        }
        activity
    }

    /// Gives the free places to the likeliest columns, which begin with the rows of the census.
    #[cold]
    fn take_census(&mut self) {
        let rows = std::mem::take(&mut self.census);
        let columns = Cells::of_each(rows.iter().map(|(row, _)| row.as_row()), 2);
        for amount in census::amounts(&columns) {
            if self.amounts.len() < AMOUNTS
                && self.amounts.iter().all(|it| it.feature != amount.feature)
            {
                self.amounts.push(amount);
            }
        }
        for column in census::entities(&columns) {
            if self.followed.len() < Activity::ENTITIES
                && self.followed.iter().all(|it| it.column != column)
            {
                let mut own =
                    Followed { column, histories: Groups::default(), pooled: Default::default() };
                for (row, time) in &rows {
                    own.take(row.as_row(), *time, &self.amounts_in(row.as_row()), MOST_ON_TRIAL);
                }
                self.followed.push(own);
            }
        }
        self.next_census = self.rows.saturating_mul(CENSUS_GROWTH);
    }

    /// The column of entities that a measure is of, and what a level of it says.
    pub fn meaning(&self, measure: Measure, level: u8) -> Option<(Column, Meaning)> {
        let amounts: Vec<u32> = self.amounts.iter().map(|amount| amount.feature).collect();
        let column = self.followed.get(usize::from(measure.entity()))?.column;
        Some((column, Meaning::of(measure.place(), level, &amounts)?))
    }

    /// Whether it could have been saved.
    pub fn is_sound(&self) -> bool {
        self.followed.len() <= Activity::ENTITIES
            && self.amounts.len() <= AMOUNTS
            && self.amounts.iter().all(|amount| amount.is_sound())
    }
}
