//! Which columns a record is expected to have.
//!
//! A record, such as a dict or a JSON object, names its own columns, and may leave out its zeros.
//! But where a column that records have always had is absent, it has been lost or misspelt.

use crate::cell::Cell;

/// The first records are often trials, and are not held against a column.
const FIRST_BLOCK_START: u64 = 8;
/// Each later block ends at twice the count of the one before, so a column that is added joins too.
pub(super) const FIRST_BLOCK_END: u64 = 64;
/// A block's values are looked at for so long. After that only its names are.
const EXAMINED_RECORDS: u64 = 56;

/// A column is expected once it has been in every record of a block, unless it was an indicator:
/// one that is only ever 1 is absent to say 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    pub(super) records: u64,
    /// Positions of columns, rising. Before the first record they are presumed, and are not saved.
    pub(super) expected: Vec<usize>,
    /// Those in every record of this block, rising, and whether each has been anything but 1.
    pub(super) candidates: Vec<(usize, bool)>,
}

impl Census {
    pub(crate) fn expected(&self) -> &[usize] {
        &self.expected
    }

    fn block_start(&self) -> u64 {
        if self.records < FIRST_BLOCK_END { FIRST_BLOCK_START } else { 1 << self.records.ilog2() }
    }

    fn is_last_of_block(&self) -> bool {
        self.records + 1 >= FIRST_BLOCK_END && (self.records + 1).is_power_of_two()
    }

    /// Counts a record whose cells are in the columns at these rising positions.
    pub(crate) fn count<'a>(&mut self, cells: impl Iterator<Item = (usize, Cell<'a>)>) {
        let place = self.records.checked_sub(self.block_start());
        let mut cells = cells.peekable();
        let is_examined = place < Some(EXAMINED_RECORDS);
        let says_more = |cell: Cell<'_>| {
            is_examined && !matches!(cell, Cell::Flag(true)) && cell.as_number() != Some(1.0)
        };
        if place == Some(0) {
            self.candidates = cells.map(|(at, cell)| (at, says_more(cell))).collect();
        } else {
            self.candidates.retain_mut(|(at, is_quantity)| {
                while cells.next_if(|(other, _)| other < at).is_some() {}
                let found = cells.next_if(|(other, _)| other == at);
                found.inspect(|&(_, cell)| *is_quantity = *is_quantity || says_more(cell)).is_some()
            });
        }
        if self.is_last_of_block() {
            let quantities = self.candidates.drain(..).filter(|&(_, is_quantity)| is_quantity);
            self.expected.extend(quantities.map(|(at, _)| at));
            self.expected.sort_unstable();
            self.expected.dedup();
        }
        self.records += 1;
    }

    /// Whether a record that `has` these columns lacks none and would change nothing but the count.
    #[inline]
    pub(crate) fn is_routine(&self, has: impl Fn(usize) -> bool) -> bool {
        self.records >= self.block_start() + EXAMINED_RECORDS
            && !self.is_last_of_block()
            && self.expected.iter().all(|&at| has(at))
            && self.candidates.iter().all(|&(at, _)| has(at))
    }

    #[inline]
    pub(crate) fn count_routine(&mut self) {
        self.records += 1;
    }
}
