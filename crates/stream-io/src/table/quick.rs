//! The fast path of CSV and dense ARFF: one pass over a line, straight into the batch.

use stream_core::{Batch, Task};
use wide::u8x16;

use super::Table;
use crate::cell::Cell;
use crate::schema::Kind;
use crate::sink::Sink;
use crate::{Schema, number};

/// How many categories and labels are remembered by their text, sparing a look-up.
const RECENT: usize = 1 << 14;

#[derive(Clone, Copy, Default)]
struct Recent {
    /// Up to 15 bytes and their count, which is never 0.
    text: u128,
    column: u32,
    /// A category's index, a label as 0 or 1, or a class.
    index: u32,
    group: u32,
}

/// What is known of a column without asking the schema.
#[derive(Clone, Copy)]
enum Step {
    /// A numeric column with this feature index.
    Number(u32),
    /// The label, in each task.
    Label,
    Class,
    Quantity,
    Other,
}

#[derive(Clone, Copy)]
struct Column {
    step: Step,
    /// The byte that follows its cell.
    terminator: u8,
    /// Its position in the schema.
    position: Option<usize>,
    /// How many columns from this one on are known to be numeric, so that zeros can be passed over.
    numbers_ahead: u8,
}

pub(crate) struct QuickRows {
    columns: Vec<Column>,
    rows: u64,
    delimiter: u8,
    decimal_mark: u8,
    recent: Box<[Recent; RECENT]>,
}

impl QuickRows {
    /// A fast path for `table`, if its features stand in the order of a row and need no more than
    /// to be pushed.
    pub(crate) fn new(
        table: &Table,
        schema: &Schema,
        delimiter: u8,
        decimal_mark: u8,
    ) -> Option<Self> {
        let kinds = table.used.iter().map(|link| (link.input, schema.columns[link.schema].kind));
        let suits = kinds
            .clone()
            .all(|(_, kind)| kind.is_plain_feature() || matches!(kind, Kind::Label | Kind::Date))
            && kinds.filter(|(_, kind)| kind.is_feature()).is_sorted_by_key(|(input, _)| input)
            && schema.hash_bits.is_none()
            && !schema.may_derive
            && delimiter != decimal_mark;
        let column = |(place, &position): (usize, &Option<usize>)| Column {
            step: Step::Other,
            terminator: if place + 1 == table.positions.len() { b'\n' } else { delimiter },
            position,
            numbers_ahead: 0,
        };
        suits.then(|| Self {
            columns: table.positions.iter().enumerate().map(column).collect(),
            rows: 0,
            delimiter,
            decimal_mark,
            recent: vec![Recent::default(); RECENT].try_into().ok().expect("the lengths agree"),
        })
    }

    /// Brings `numbers_ahead` up to date. A numeric column stays one, so old counts do no harm.
    #[cold]
    fn count_numbers(&mut self, schema: &Schema) {
        let mut ahead = 0_u8;
        for column in self.columns.iter_mut().rev() {
            let kind = column.position.map(|at| schema.columns[at].kind);
            ahead = if kind == Some(Kind::Numeric) { ahead.saturating_add(1) } else { 0 };
            column.numbers_ahead = ahead;
        }
        // The last cell ends the line, so it is no part of a run.
        for (column, left) in self.columns.iter_mut().rev().zip(0..=u8::MAX) {
            column.numbers_ahead = column.numbers_ahead.min(left);
        }
    }

    /// Adds the first line of `text` and returns its length. `whole_cell` reads the text between
    /// two delimiters, unless it takes the full parser to do so.
    #[inline]
    pub(crate) fn row<'a>(
        &mut self,
        text: &'a [u8],
        whole_cell: impl Fn(&'a [u8]) -> Option<Cell<'a>>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        match schema.task() {
            Task::Binary => self.row_of::<false>(text, whole_cell, schema, batch),
            _ => self.row_of::<true>(text, whole_cell, schema, batch),
        }
    }

    /// It is compiled twice, so that a yes or no pays nothing for the other tasks.
    #[inline(never)]
    fn row_of<'a, const HAS_TARGET: bool>(
        &mut self,
        text: &'a [u8],
        whole_cell: impl Fn(&'a [u8]) -> Option<Cell<'a>>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        if schema.may_derive {
            return None;
        }
        self.rows += 1;
        if self.rows.is_power_of_two() {
            self.count_numbers(schema);
        }
        let mut row = OpenRow {
            settled_features: schema.feature_count(),
            label: None,
            target: None,
            has_value: false,
            schema,
            batch,
        };
        let (mut start, mut next) = (0, 0);
        while let Some(column) = self.columns.get_mut(next) {
            let zeros = leading_zeros(text, start, self.delimiter).min(column.numbers_ahead.into());
            if zeros > 0 {
                (start, next, row.has_value) = (start + 2 * zeros, next + zeros, true);
                continue;
            }
            let place = next as u32;
            next += 1;
            if let Step::Number(index) = column.step
                && let Some((value, end)) = number::leading(text, start, self.decimal_mark)
                && text.get(end) == Some(&column.terminator)
            {
                row.batch.push_number(index, value);
                (start, row.has_value) = (end + 1, true);
                continue;
            }
            if HAS_TARGET
                && let Step::Quantity = column.step
                && let Some((value, end)) = number::leading(text, start, self.decimal_mark)
                && text.get(end) == Some(&column.terminator)
            {
                (start, row.target, row.has_value) = (end + 1, Some(value), true);
                continue;
            }
            let (raw, packed) = up_to_delimiter(text, start, self.delimiter)?;
            start += raw.len() + 1;
            if text[start - 1] != column.terminator {
                return None;
            }
            let recent = &mut self.recent[slot(packed, place)];
            if recent.text == packed && recent.column == place && packed != 0 {
                match column.step {
                    Step::Label => row.label = Some(recent.index == 1),
                    Step::Class if HAS_TARGET => row.target = Some(recent.index.into()),
                    _ => row.batch.push_category(recent.index, recent.group),
                }
                row.has_value = true;
            } else if let Some((index, group)) = row.add(whole_cell(raw)?, place, column)? {
                *recent = Recent { text: packed, column: place, index, group };
            }
        }
        (row.has_value && !row.schema.may_derive).then(|| {
            row.batch.finish_row(row.label, 1.0);
            if HAS_TARGET {
                row.batch.target_last_row(row.target);
            }
            start
        })
    }
}

struct OpenRow<'a> {
    schema: &'a mut Schema,
    batch: &'a mut Batch,
    /// Features beyond these came with this row and may yet be rolled back, so they must not be
    /// remembered.
    settled_features: usize,
    label: Option<bool>,
    target: Option<f64>,
    has_value: bool,
}

impl OpenRow<'_> {
    /// Adds a cell by way of the schema, and returns what is to be remembered of its text.
    #[inline(never)]
    fn add(
        &mut self,
        cell: Cell<'_>,
        place: u32,
        column: &mut Column,
    ) -> Option<Option<(u32, u32)>> {
        let Some(at) = column.position else {
            return Some(None);
        };
        let is_settled = |index: u32| (index as usize) < self.settled_features;
        match self.schema.columns[at].kind {
            Kind::Label if self.schema.task() != Task::Binary => {
                let target = self.schema.known_target(cell)?;
                let is_class = self.schema.task() == Task::Multiclass;
                column.step = if is_class { Step::Class } else { Step::Quantity };
                (self.target, self.has_value) = (Some(target), true);
                return Some(is_class.then_some((target as u32, 0)));
            }
            Kind::Label => {
                let label = self.schema.labels.shortcut(&cell.text())?;
                (column.step, self.label, self.has_value) = (Step::Label, Some(label), true);
                return Some(Some((label.into(), 0)));
            }
            // Each value counts while a guess is open, so none is remembered.
            Kind::Categorical if self.schema.columns[at].guess.is_some() => {
                self.has_value |= !cell.is_missing();
            }
            Kind::Categorical => {
                let mut caught = Caught(None);
                self.schema.encode(at, cell, &mut caught).ok()?;
                if let Some((index, group)) = caught.0 {
                    self.batch.push_category(index, group);
                    self.has_value = true;
                }
                return Some(caught.0.filter(|&(index, _)| is_settled(index)));
            }
            // A row of totals starts with a word.
            Kind::Date if place == 0 && !cell.text().iter().any(u8::is_ascii_digit) => return None,
            Kind::Numeric => {
                let index = self.schema.columns[at].index.filter(|&index| is_settled(index));
                column.step = index.map_or(Step::Other, Step::Number);
            }
            _ => {}
        }
        self.schema.encode(at, cell, self.batch).ok().map(|()| None)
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

/// The text from `start` to the next delimiter or line feed, also packed into a number if it is
/// 1 to 15 bytes long.
#[inline(always)]
fn up_to_delimiter(text: &[u8], start: usize, delimiter: u8) -> Option<(&[u8], u128)> {
    const MASKS: [u128; 16] = {
        let (mut masks, mut length) = ([0; 16], 0);
        while length < 16 {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let rest = text.get(start..)?;
    if let Some(&window) = rest.first_chunk::<16>() {
        let find = |byte: u8| u8x16::from(window).simd_eq(u8x16::splat(byte));
        let length = (find(delimiter) | find(b'\n')).to_bitmask().trailing_zeros() as usize;
        if length < 16 {
            let packed = u128::from_le_bytes(window) & MASKS[length] | (length as u128) << 120;
            return Some((&rest[..length], packed));
        }
    }
    memchr::memchr2(delimiter, b'\n', rest).map(|length| (&rest[..length], 0))
}

#[inline(always)]
fn slot(packed: u128, column: u32) -> usize {
    let folded = packed as u64 ^ ((packed >> 64) as u64).rotate_left(29) ^ u64::from(column) << 44;
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2())) as usize
}

/// Catches the index and group of one category.
struct Caught(Option<(u32, u32)>);

impl Sink for Caught {
    fn number(&mut self, _index: u32, _value: f64) {
        unreachable!("a categorical column gives no number");
    }

    fn category(&mut self, index: u32, group: u32) {
        self.0 = Some((index, group));
    }
}
