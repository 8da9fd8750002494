//! The words of an ARFF line.

use crate::error::{InputError, Result, quote};
use crate::formats::cells::Cells;

/// Besides a comma, what ends a word for Weka.
pub(super) fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'{'
}

pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl Tokens<'_> {
    /// The next byte that is not a space, unless the line or a comment comes first.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.0 = self.0.trim_ascii_start();
        self.0.first().copied().filter(|&byte| byte != b'%')
    }

    pub(super) fn take(&mut self, mark: u8) -> bool {
        let found = self.peek() == Some(mark);
        self.0 = &self.0[usize::from(found)..];
        found
    }

    /// Adds the next value to `cells`: a quoted one, or the text up to a byte that `ends` it. A
    /// bare `?` is added as an empty cell.
    pub(super) fn value(&mut self, ends: impl Fn(u8) -> bool, cells: &mut Cells) -> Result<()> {
        match self.peek() {
            Some(mark @ (b'\'' | b'"')) => self.quoted(mark, cells)?,
            Some(_) => {
                let text = self.0;
                // A percent sign within a word, as in `50%`, starts no comment, nor a brace a weight.
                let is_end = |&at: &usize| {
                    ends(text[at])
                        || (matches!(text[at], b'%' | b'{')
                            && text[..at].last().is_some_and(u8::is_ascii_whitespace))
                };
                let value;
                (value, self.0) = text.split_at((0..text.len()).find(is_end).unwrap_or(text.len()));
                cells
                    .extend(Some(value.trim_ascii()).filter(|&value| value != b"?").unwrap_or(b""));
            }
            None => {}
        }
        cells.close();
        Ok(())
    }

    fn quoted(&mut self, mark: u8, cells: &mut Cells) -> Result<()> {
        let mut rest = &self.0[1..];
        while let Some(at) = memchr::memchr2(mark, b'\\', rest) {
            cells.extend(&rest[..at]);
            if rest[at] == mark {
                self.0 = &rest[at + 1..];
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
            quote(self.0)
        )))
    }

    /// The fault of a line that goes on with something other than what is `expected`.
    pub(super) fn unexpected(&self, expected: &str) -> InputError {
        let found =
            if self.0.is_empty() { "the end of the line".to_owned() } else { quote(self.0) };
        InputError::bad_row(format!("expected {expected} and found {found}; correct the line"))
    }
}
