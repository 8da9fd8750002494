//! Splits a record into cells.
//!
//! Unlike general CSV readers, this allows padding around quotes and refuses a quote that closes
//! in the middle of a cell, since that is how one stray quote silently swallows many rows.

use memchr::memchr2;

use crate::Quotes;
use crate::formats::cells::Cells;

/// As a delimiter, this stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    pub(super) quotes: Quotes,
}

#[derive(Debug, PartialEq)]
pub(super) enum Split {
    /// The record has this length, with its line feed if it has one.
    Whole(usize),
    /// The text ends within quotes.
    Unclosed,
    /// Text follows a closing quote.
    StrayQuote,
}

pub(super) fn split(
    text: &[u8],
    Dialect { delimiter, quotes }: Dialect,
    cells: &mut Cells,
) -> Split {
    let is_padding = |byte: &&u8| match **byte {
        b'\t' => delimiter != b'\t',
        byte => byte == b' ' || byte == b'\r',
    };
    let past_padding = |at: usize| at + text[at..].iter().take_while(is_padding).count();
    cells.clear();
    let mut at = 0;
    loop {
        at = past_padding(at);
        let end = if text.get(at) == Some(&b'"') && quotes != Quotes::None {
            match unquote(text, at + 1, quotes, cells) {
                Some(end) => end,
                None => return Split::Unclosed,
            }
        } else {
            let rest = &text[at..];
            let length = match delimiter {
                SPACES => rest.iter().position(|byte| *byte == b'\n' || is_padding(&byte)),
                _ => memchr2(delimiter, b'\n', rest),
            };
            let length = length.unwrap_or(rest.len());
            cells.extend(&rest[..length]);
            at + length
        };
        cells.close();
        at = past_padding(end);
        match text.get(at) {
            None => return Split::Whole(at),
            Some(b'\n') => return Split::Whole(at + 1),
            Some(&byte) if byte == delimiter => at += 1,
            Some(_) if delimiter == SPACES && at > end => {}
            Some(_) => return Split::StrayQuote,
        }
    }
}

/// Adds the quoted text that starts at `at`, and returns the position after its closing quote.
fn unquote(text: &[u8], mut at: usize, quotes: Quotes, cells: &mut Cells) -> Option<usize> {
    let escape = if quotes == Quotes::Backslash { b'\\' } else { b'"' };
    loop {
        let quote = at + memchr2(b'"', escape, &text[at..])?;
        if text[quote] == b'\\' {
            let is_escape = matches!(text.get(quote + 1), Some(b'"' | b'\\'));
            cells.extend(&text[at..quote]);
            at = quote + 1 + usize::from(is_escape);
            cells.extend(&text[at - 1..at]);
            continue;
        }
        let is_doubled = text.get(quote + 1) == Some(&b'"');
        cells.extend(&text[at..quote + usize::from(is_doubled)]);
        if !is_doubled {
            return Some(quote + 1);
        }
        at = quote + 2;
    }
}

/// Takes off the padding, including the no-break spaces that come with text from web pages.
#[inline]
pub(super) fn trim(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    match cell {
        [0xc2, ..] | [.., 0xa0] => str::from_utf8(cell).map_or(cell, |text| text.trim().as_bytes()),
        _ => cell,
    }
}

/// The cell that is all of `raw`, the text between two delimiters, unless its quotes need
/// [`split`].
#[inline]
pub(super) fn whole_cell(raw: &[u8]) -> Option<&[u8]> {
    let inner = match raw.strip_suffix(b"\r").unwrap_or(raw) {
        [b'"', inner @ .., b'"'] => inner,
        bare => bare,
    };
    inner.iter().all(|&byte| byte != b'"').then(|| trim(inner))
}
