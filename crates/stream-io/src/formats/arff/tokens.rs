//! The words of an ARFF line.

use crate::error::{InputError, Result, quote};
use crate::formats::cells::Cells;

/// Besides a comma, what ends a word for Weka.
pub(super) fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'{'
}

/// What a percent sign is within a word. After a space it always starts a comment.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Percent {
    /// As it is for Weka.
    Comment,
    Text,
}

pub(super) struct Tokens<'a> {
    pub(super) rest: &'a [u8],
    percent: Percent,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(line: &'a [u8], percent: Percent) -> Self {
        Self { rest: line, percent }
    }

    /// For Weka, a comma is one more space.
    pub(super) fn peek_past_commas(&mut self) -> Option<u8> {
        while self.take(b',') {}
        self.peek()
    }

    /// The next byte that is not a space, unless the line or a comment comes first.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied().filter(|&byte| byte != b'%')
    }

    pub(super) fn take(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Adds the next value to `cells`: a quoted one, or the text up to a byte that `ends` it. A
    /// bare `?` is added as an empty cell.
    pub(super) fn value(&mut self, ends: impl Fn(u8) -> bool, cells: &mut Cells) -> Result<()> {
        match self.peek() {
            Some(mark @ (b'\'' | b'"')) => self.quoted(mark, cells)?,
            Some(_) => {
                let text = self.rest;
                // A brace within a word starts no weight.
                let is_end = |&at: &usize| {
                    ends(text[at])
                        || (text[at] == b'%' && self.percent == Percent::Comment)
                        || (matches!(text[at], b'%' | b'{')
                            && text[..at].last().is_some_and(u8::is_ascii_whitespace))
                };
                let value;
                (value, self.rest) =
                    text.split_at((0..text.len()).find(is_end).unwrap_or(text.len()));
                cells
                    .extend(Some(value.trim_ascii()).filter(|&value| value != b"?").unwrap_or(b""));
            }
            None => {}
        }
        cells.close();
        Ok(())
    }

    fn quoted(&mut self, mark: u8, cells: &mut Cells) -> Result<()> {
        let mut rest = &self.rest[1..];
        while let Some(at) = memchr::memchr2(mark, b'\\', rest) {
            cells.extend(&rest[..at]);
            if rest[at] == mark {
                self.rest = &rest[at + 1..];
                return Ok(());
            }
            cells.extend(&[match rest.get(at + 1) {
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                Some(b't') => b'\t',
                Some(&other) => other,
                None => break,
            }]);
            rest = &rest[at + 2..];
        }
        Err(InputError::bad_row(format!(
            "the quote in {} is never closed; close it",
            quote(self.rest)
        )))
    }

    /// The fault of a line that goes on with something other than what is `expected`.
    pub(super) fn unexpected(&self, expected: &str) -> InputError {
        let found =
            if self.rest.is_empty() { "the end of the line".to_owned() } else { quote(self.rest) };
        InputError::bad_row(format!("expected {expected} and found {found}; correct the line"))
    }
}
