//! Finds the cells of a line of CSV or dense ARFF for the fast path, in one pass.

use stream_core::Batch;

use super::{QuickRows, Step};
use crate::cell::Cell;
use crate::kind::Kind;
use crate::recent::Packed;
use crate::table::Table;
use crate::{Schema, number, scan};

#[derive(Clone, Copy)]
struct Place {
    /// The byte that follows its cell.
    terminator: u8,
    /// How many columns from this one on are known to be numeric, so that zeros can be passed over.
    numbers_ahead: u8,
}

pub(crate) struct DelimitedRows {
    quick: QuickRows,
    places: Vec<Place>,
    rows: u64,
    delimiter: u8,
    decimal_mark: u8,
}

impl DelimitedRows {
    pub(crate) fn new(
        table: &Table,
        schema: &Schema,
        delimiter: u8,
        decimal_mark: u8,
    ) -> Option<Self> {
        let mut positions = vec![None; table.positions.len()];
        table.used.iter().for_each(|link| positions[link.input] = Some(link.schema));
        let mut places = vec![Place { terminator: delimiter, numbers_ahead: 0 }; positions.len()];
        places.last_mut()?.terminator = b'\n';
        let quick = QuickRows::new(&positions, schema).filter(|_| delimiter != decimal_mark)?;
        Some(Self { quick, places, rows: 0, delimiter, decimal_mark })
    }

    /// Brings `numbers_ahead` up to date. A settled numeric column stays one, so old counts do
    /// no harm.
    #[cold]
    fn count_numbers(&mut self, schema: &Schema) {
        let mut ahead = 0_u8;
        // The last cell ends the line, so it is no part of a run.
        for (place, column) in self.places.iter_mut().zip(&self.quick.columns).rev().skip(1) {
            let is_numeric = column.step != Step::Skip && {
                let column = &schema.columns[column.position as usize];
                column.kind == Kind::Numeric && column.guess.is_none()
            };
            ahead = if is_numeric { ahead.saturating_add(1) } else { 0 };
            place.numbers_ahead = ahead;
        }
    }

    /// Adds the first line of `text` and returns its length. `whole_cell` reads the text between
    /// two delimiters, unless it takes the full parser to do so. It is told if that text is bare:
    /// ASCII with no quote, point, comma or control character.
    #[inline]
    pub(crate) fn row<'a>(
        &mut self,
        text: &'a [u8],
        whole_cell: impl Fn(&'a [u8], bool) -> Option<Cell<'a>>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        self.rows += 1;
        if self.rows.is_power_of_two() {
            self.count_numbers(schema);
        }
        if self.quick.needs_stage {
            self.row_by::<true>(text, whole_cell, schema, batch)
        } else {
            self.row_by::<false>(text, whole_cell, schema, batch)
        }
    }

    #[inline(never)]
    fn row_by<'a, const STAGED: bool>(
        &mut self,
        text: &'a [u8],
        whole_cell: impl Fn(&'a [u8], bool) -> Option<Cell<'a>>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        let (delimiter, decimal_mark) = (self.delimiter, self.decimal_mark);
        let ends = |bytes: scan::Window| bytes.is(delimiter) | bytes.is(b'\n');
        let mut row = self.quick.open::<STAGED>(schema, batch);
        let (mut start, mut next) = (0, 0);
        while let Some(&Place { terminator, numbers_ahead }) = self.places.get(next) {
            let zeros = leading_zeros(text, start, delimiter).min(numbers_ahead.into());
            if zeros > 0 {
                (start, next, row.has_value) = (start + 2 * zeros, next + zeros, true);
                continue;
            }
            let (place, step) = (next, row.step(next));
            next += 1;
            if step.takes_number()
                && let Some((value, end)) = number::leading(text, start, decimal_mark)
                && text.get(end) == Some(&terminator)
            {
                row.number(place, step, value)?;
                start = end + 1;
                continue;
            }
            let rest = text.get(start..)?;
            let (length, is_bare) = if step.remembers() {
                (scan::first(rest, ends)?, false)
            } else {
                let odd = |bytes: scan::Window| {
                    ends(bytes) | bytes.is(b'.') | bytes.is_below(b'-') & !bytes.is(b' ')
                };
                match scan::first(rest, odd)? {
                    length if rest[length] == terminator => (length, true),
                    _ => (scan::first(rest, ends)?, false),
                }
            };
            if rest[length] != terminator {
                return None;
            }
            start += length + 1;
            let packed = Packed::prefix(rest, length);
            if !(step.remembers() && row.recall(place, step, packed)) {
                row.cell(place, whole_cell(&rest[..length], is_bare)?, packed)?;
            }
        }
        row.finish().map(|()| start)
    }
}

/// How many of the next eight cells are a bare 0, of which a wide table has long runs.
#[inline(always)]
fn leading_zeros(text: &[u8], start: usize, delimiter: u8) -> usize {
    let zeros = u128::from(u16::from_le_bytes([b'0', delimiter])) * (u128::MAX / 0xffff);
    match text.get(start..).and_then(<[u8]>::first_chunk) {
        Some(&window) if window[..2] == [b'0', delimiter] => {
            (u128::from_le_bytes(window) ^ zeros).trailing_zeros() as usize / 16
        }
        _ => 0,
    }
}
