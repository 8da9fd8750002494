//! Gives each row the outcome that has its id.

use stream_core::plain_id;

use super::keys::Key;
use crate::Sorter;
use crate::error::Result;
use crate::raw_rows::RawRow;

/// Rows and outcomes, by id and then by time.
#[derive(Default)]
pub(super) struct Pairing {
    sorter: Sorter,
    key: Key,
    bytes: Vec<u8>,
}

impl Pairing {
    pub(super) fn push(&mut self, row: RawRow<'_>) -> Result<()> {
        let is_outcome = row.number.is_none();
        let key = self.key.start().id(row.id);
        key.time(row.time, if is_outcome { i64::MAX } else { i64::MIN }).rank(is_outcome.into());
        self.sorter.push(key.finish(), row.write(&mut self.bytes))
    }

    /// Hands on each row with the first outcome that follows it, and each other outcome alone.
    pub(super) fn finish(self, mut take: impl FnMut(RawRow<'_>) -> Result<()>) -> Result<()> {
        let (mut sorted, mut held) = (self.sorter.finish()?, Vec::new());
        // The id of the latest row.
        let mut row_id = Vec::new();
        while let Some(bytes) = sorted.next_record()? {
            let mut next = RawRow::read(bytes);
            match (!held.is_empty()).then(|| RawRow::read(&held)) {
                Some(first) if let Some(pair) = paired(first, next) => {
                    take(pair)?;
                    plain_id(next.id).clone_into(&mut row_id);
                    held.clear();
                    continue;
                }
                first => first.into_iter().try_for_each(&mut take)?,
            }
            match next.number {
                Some(_) => plain_id(next.id).clone_into(&mut row_id),
                None => next.follows_row = plain_id(next.id) == row_id,
            }
            next.write(&mut held);
        }
        if held.is_empty() { Ok(()) } else { take(RawRow::read(&held)) }
    }
}

/// A row with its outcome, if these two are that. An outcome that is dated before the id's first
/// row is paired too, so that it is refused as it would be in one table.
fn paired<'a>(first: RawRow<'a>, next: RawRow<'a>) -> Option<RawRow<'a>> {
    let (row, outcome) = match (first.number, next.number) {
        (Some(_), None) => (first, next),
        (None, Some(_)) if !first.follows_row => (next, first),
        _ => return None,
    };
    let is_pair = plain_id(row.id) == plain_id(outcome.id) && !row.has_label;
    is_pair.then_some(RawRow { outcome: outcome.outcome, ..row })
}
