//! The fast path of CSV and dense ARFF: one pass over a line, straight into the batch.

use stream_core::Batch;

use super::Table;
use crate::cell::Cell;
use crate::schema::Kind;
use crate::sink::Sink;
use crate::{Schema, number};

/// How many categories are remembered by their text, sparing a look-up in the dictionary.
const RECENT: usize = 2048;

#[derive(Clone, Copy, Default)]
struct Recent {
    /// Up to 15 bytes and their count, which is never 0.
    text: u128,
    column: u32,
    index: u32,
    group: u32,
}

pub(crate) struct QuickRows {
    /// The position in the schema of each column.
    positions: Vec<Option<usize>>,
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
        suits.then(|| Self {
            positions: table.positions.clone(),
            delimiter,
            decimal_mark,
            recent: Box::new([Recent::default(); RECENT]),
        })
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
        let settled_features = schema.feature_count();
        let (mut start, mut label, mut has_value) = (0, None, false);
        for (place, &position) in self.positions.iter().enumerate() {
            let is_last = place + 1 == self.positions.len();
            let terminator = if is_last { b'\n' } else { self.delimiter };
            let column = position.map(|at| (at, &schema.columns[at]));
            if let Some((_, column)) = column
                && column.kind == Kind::Numeric
                && let Some((value, end)) = number::leading(text, start, self.decimal_mark)
                && text.get(end) == Some(&terminator)
                && let Some(index) = column.index.or((value == 0.0).then_some(0))
            {
                batch.push_number(index, value);
                (start, has_value) = (end + 1, true);
                continue;
            }
            let (raw, packed) = up_to_delimiter(text, start, self.delimiter)?;
            start += raw.len() + 1;
            if text[start - 1] != terminator {
                return None;
            }
            match column.map(|(at, column)| (at, column.kind)) {
                Some((_, Kind::Label)) => {
                    label = Some(schema.labels.shortcut(&whole_cell(raw)?.text())?);
                    has_value = true;
                }
                Some((at, Kind::Categorical)) if packed != 0 => {
                    let recent = &mut self.recent[slot(packed, at)];
                    if (recent.text, recent.column) == (packed, at as u32) {
                        batch.push_category(recent.index, recent.group);
                        has_value = true;
                        continue;
                    }
                    let mut caught = Caught(None);
                    schema.encode(at, whole_cell(raw)?, &mut caught).ok()?;
                    if let Some((index, group)) = caught.0 {
                        batch.push_category(index, group);
                        has_value = true;
                        // A feature that this row brought may yet be rolled back.
                        if (index as usize) < settled_features {
                            *recent = Recent { text: packed, column: at as u32, index, group };
                        }
                    }
                }
                // A row of totals starts with a word.
                Some((_, Kind::Date)) if place == 0 && !raw.iter().any(u8::is_ascii_digit) => {
                    return None;
                }
                Some((at, _)) => schema.encode(at, whole_cell(raw)?, batch).ok()?,
                None => _ = whole_cell(raw)?,
            }
        }
        has_value.then(|| {
            batch.finish_row(label, 1.0);
            start
        })
    }
}

/// The text from `start` to the next delimiter or line feed, also packed into a number if it is
/// 1 to 15 bytes long.
#[inline(always)]
fn up_to_delimiter(text: &[u8], start: usize, delimiter: u8) -> Option<(&[u8], u128)> {
    const ONES: u128 = u128::MAX / 255;
    let rest = text.get(start..)?;
    if let Some(&window) = rest.first_chunk::<16>() {
        let window = u128::from_le_bytes(window);
        // The top bit of the first byte that equals `byte` is the lowest bit set.
        let find = |byte: u8| {
            let difference = window ^ (ONES * u128::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let length = (find(delimiter) | find(b'\n')).trailing_zeros() as usize / 8;
        if length < 16 {
            let packed = window & ((1 << (8 * length)) - 1) | (length as u128) << 120;
            return Some((&rest[..length], packed));
        }
    }
    memchr::memchr2(delimiter, b'\n', rest).map(|length| (&rest[..length], 0))
}

#[inline(always)]
fn slot(packed: u128, column: usize) -> usize {
    let folded = packed as u64 ^ ((packed >> 64) as u64).rotate_left(29) ^ (column as u64) << 44;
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
