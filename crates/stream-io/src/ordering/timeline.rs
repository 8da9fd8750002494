//! Rows and outcomes on their way into time order.

use stream_core::Time;
use xxhash_rust::xxh3::xxh3_64;

use super::keys::{Key, Ties};
use crate::Sorter;
use crate::error::Result;
use crate::raw_rows::RawRow;

#[derive(Default)]
pub(super) struct Timeline {
    pub(super) sorter: Sorter,
    pub(super) events: u64,
    pub(super) has_outcomes: bool,
    pub(super) latest_row: Option<Time>,
    pub(super) latest_outcome: Option<Time>,
    has_gone_back: bool,
    key: Key,
    bytes: Vec<u8>,
}

impl Timeline {
    pub(super) fn new(has_outcomes: bool) -> Self {
        Self { has_outcomes, ..Self::default() }
    }

    /// Is shown each row and outcome in the order of its input.
    pub(super) fn count(&mut self, row: &RawRow<'_>) {
        let is_row = row.number.is_some();
        let latest = if is_row { &mut self.latest_row } else { &mut self.latest_outcome };
        if row.time.map(Time::unix_micros) >= latest.map(Time::unix_micros) {
            *latest = row.time;
        } else {
            self.has_gone_back |= is_row;
        }
    }

    pub(super) fn is_in_order(&self) -> bool {
        !self.has_gone_back
    }

    /// An outcome comes before the rows of its instant, or of all if it has no time, unless its own
    /// row is among them.
    pub(super) fn push(&mut self, row: RawRow<'_>, ties: Ties) -> Result<()> {
        let key = self.key.start();
        match row.number {
            None if row.follows_row => key.time(row.time, i64::MAX).rank(2),
            None => key.time(row.time, i64::MIN).rank(0).id(row.id),
            Some(number) => {
                key.time(row.time, i64::MIN).rank(1);
                if ties != Ties::AsGiven {
                    key.id(row.id);
                }
                if ties == Ties::ByAnything && row.id.is_empty() {
                    key.number(xxh3_64(row.cells));
                }
                key.number(number)
            }
        };
        self.events += 1;
        self.sorter.push(key.finish(), row.write(&mut self.bytes))
    }
}
