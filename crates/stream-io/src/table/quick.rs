//! The fast path of CSV and dense ARFF: one pass over a line, straight into the batch.

use stream_core::Batch;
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
    /// A category's index, or a label as 0 or 1.
    index: u32,
    group: u32,
}

/// What is known of a column without asking the schema.
#[derive(Clone, Copy)]
enum Step {
    /// A numeric column with this feature index.
    Number(u32),
    Label,
    Other,
}

#[derive(Clone, Copy)]
struct Column {
    step: Step,
    /// The byte that follows its cell.
    terminator: u8,
    /// Its position in the schema.
    position: Option<usize>,
}

pub(crate) struct QuickRows {
    columns: Vec<Column>,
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
        let suits = kinds.clone().all(|(_, kind)| !matches!(kind, Kind::Weight | Kind::Id))
            && kinds.filter(|(_, kind)| kind.is_feature()).is_sorted_by_key(|(input, _)| input)
            && schema.hash_bits.is_none()
            && delimiter != decimal_mark;
        let column = |(place, &position): (usize, &Option<usize>)| Column {
            step: Step::Other,
            terminator: if place + 1 == table.positions.len() { b'\n' } else { delimiter },
            position,
        };
        suits.then(|| Self {
            columns: table.positions.iter().enumerate().map(column).collect(),
            delimiter,
            decimal_mark,
            recent: vec![Recent::default(); RECENT].try_into().ok().expect("the lengths agree"),
        })
    }

    /// Adds the first line of `text` and returns its length. `whole_cell` reads the text between
    /// two delimiters, unless it takes the full parser to do so.
    #[inline(never)]
    pub(crate) fn row<'a>(
        &mut self,
        text: &'a [u8],
        whole_cell: impl Fn(&'a [u8]) -> Option<Cell<'a>>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        let mut row = OpenRow {
            settled_features: schema.feature_count(),
            label: None,
            has_value: false,
            schema,
            batch,
        };
        let mut start = 0;
        for (place, column) in (0..).zip(&mut self.columns) {
            if let Step::Number(index) = column.step
                && let Some((value, end)) = number::leading(text, start, self.decimal_mark)
                && text.get(end) == Some(&column.terminator)
            {
                row.batch.push_number(index, value);
                (start, row.has_value) = (end + 1, true);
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
                    _ => row.batch.push_category(recent.index, recent.group),
                }
                row.has_value = true;
            } else if let Some((index, group)) = row.add(whole_cell(raw)?, place, column)? {
                *recent = Recent { text: packed, column: place, index, group };
            }
        }
        row.has_value.then(|| {
            row.batch.finish_row(row.label, 1.0);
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
            Kind::Label => {
                let label = self.schema.labels.shortcut(&cell.text())?;
                (column.step, self.label, self.has_value) = (Step::Label, Some(label), true);
                return Some(Some((label.into(), 0)));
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
