//! Finds the values of a flat object for the fast path. Lines tend to repeat their keys, so what
//! stands between two values is first taken to be what stood there before.

use stream_core::Batch;

use crate::cell::Cell;
use crate::json::with_scalar;
use crate::recent::Packed;
use crate::table::{OpenRow, QuickRows};
use crate::{Schema, number, scan};

/// What followed a column's value, or began a line.
#[derive(Clone, Default)]
struct Gap {
    text: Vec<u8>,
    /// The column whose value came next. Nothing at the end of a line.
    next: Option<usize>,
}

pub(super) struct FlatObjects {
    quick: QuickRows,
    /// One for each column of the schema, and the last for the start of a line.
    gaps: Vec<Gap>,
    /// The last line in which each column had a value, by which a repeated key is noticed.
    seen_in: Vec<u64>,
    lines: u64,
}

impl FlatObjects {
    pub(super) fn new(schema: &Schema) -> Option<Self> {
        let positions: Vec<_> = (0..schema.columns.len()).map(Some).collect();
        Some(Self {
            quick: QuickRows::new(&positions, schema)?,
            gaps: vec![Gap::default(); positions.len() + 1],
            seen_in: vec![0; positions.len()],
            lines: 0,
        })
    }

    /// Adds the first line of `text` and returns its length.
    #[inline(never)]
    pub(super) fn row(
        &mut self,
        text: &[u8],
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        self.lines += 1;
        let mut row = self.quick.open::<true>(schema, batch);
        let (mut at, mut place) = (0, self.seen_in.len());
        loop {
            let (gap, rest) = (&mut self.gaps[place], &text[at..]);
            if !starts_with(rest, &gap.text) {
                let (length, next) = read_gap(rest, at == 0, row.schema())?;
                rest[..length].clone_into(&mut gap.text);
                gap.next = next;
            }
            at += gap.text.len();
            let Some(next) = gap.next else { break };
            place = next;
            if std::mem::replace(self.seen_in.get_mut(place)?, self.lines) == self.lines {
                return None;
            }
            at += add_value(&text[at..], place, &mut row)?;
        }
        let has = |column: usize| self.seen_in.get(column) == Some(&self.lines);
        row.schema().census.is_routine(has).then_some(())?;
        row.finish()?;
        schema.census.count_routine();
        Some(at)
    }
}

/// An empty `start` matches nothing.
#[inline(always)]
fn starts_with(text: &[u8], start: &[u8]) -> bool {
    // Most gaps are short enough for two words, and a call to memcmp costs more than those.
    match (text.get(..start.len()), start.len()) {
        (None, _) | (_, 0) => false,
        (Some(text), 8..=16) => {
            text.first_chunk::<8>() == start.first_chunk()
                && text.last_chunk::<8>() == start.last_chunk()
        }
        (Some(text), _) => text == start,
    }
}

/// The length of the text up to the next value, and its column; or that of the rest of the line.
#[cold]
fn read_gap(text: &[u8], is_first: bool, schema: &Schema) -> Option<(usize, Option<usize>)> {
    let past = |at: usize, mark: u8| {
        let at = at + text[at..].iter().take_while(|byte| b" \t\r".contains(byte)).count();
        (*text.get(at)? == mark).then_some(at + 1)
    };
    if !is_first && let Some(closed) = past(0, b'}') {
        return Some((past(closed, b'\n')?, None));
    }
    let key = past(past(0, if is_first { b'{' } else { b',' })?, b'"')?;
    let length = text[key..].iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
    let name = str::from_utf8(&text[key..key + length]).ok().filter(|name| name.trim() == *name)?;
    let value = past(key + length + 1, b':').filter(|_| text[key + length] == b'"')?;
    let spaces = text[value..].iter().take_while(|&&byte| byte == b' ').count();
    Some((value + spaces, Some(schema.columns.position(name.as_bytes())?)))
}

/// Adds the value that `text` starts with, and returns its length.
#[inline(always)]
fn add_value(text: &[u8], place: usize, row: &mut OpenRow<'_, true>) -> Option<usize> {
    let step = row.step(place);
    let (length, is_plain_text) = if let [b'"', inner @ ..] = text {
        match scan::first(inner, |bytes| bytes.is(b'"') | bytes.is(b'\\') | bytes.is_below(b' '))? {
            length if inner[length] == b'"' => (length + 2, true),
            _ => (quoted_length(text)?, false),
        }
    } else if step.takes_number()
        && let Some((value, length)) = number::leading(text, 0, b'.')
    {
        return row
            .number(place, step, value)
            .filter(|()| is_json(&text[..length]))
            .map(|()| length);
    } else {
        (scan::first(text, |bytes| bytes.is(b',') | bytes.is(b'}') | bytes.is_below(b'!'))?, false)
    };
    let packed = Packed::prefix(text, length);
    if step.remembers() && row.recall(place, step, packed) {
        return Some(length);
    }
    if is_plain_text {
        row.cell(place, Cell::written(text[1..length - 1].trim_ascii()), packed)?;
    } else {
        with_scalar(&text[..length], |cell| row.cell(place, cell, packed))?;
    }
    Some(length)
}

/// Whether a number is written as JSON allows, which is not as `01`, `+1`, `.5` or `1.`.
#[inline(always)]
fn is_json(number: &[u8]) -> bool {
    let digits = number.strip_prefix(b"-").unwrap_or(number);
    let lacks_decimals = |at: usize| !digits.get(at + 1).is_some_and(u8::is_ascii_digit);
    matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.' | b'e' | b'E', ..])
        && !digits.iter().position(|&byte| byte == b'.').is_some_and(lacks_decimals)
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'\\' => at += 2,
            end => return (end == b'"').then_some(at + 1),
        }
    }
}
