//! The loop that all text formats share: lines in, rows out, faults with their line.

use memchr::{memchr, memchr_iter};
use stream_core::Batch;

use super::libsvm::Libsvm;
use super::{Context, Opened, Rows, Stop, is_full};
use crate::Schema;
use crate::error::Result;
use crate::source::Lines;

pub(super) trait Parser: Send + 'static {
    /// Adds the first line of `text` as a row, if it is of the commonest sort, and returns its
    /// length. Anything unusual is left to [`row`](Self::row), which defines the format.
    #[inline]
    fn quick_row(
        &mut self,
        _text: &[u8],
        _schema: &mut Schema,
        _batch: &mut Batch,
    ) -> Option<usize> {
        None
    }

    /// The length of the first record among whole lines, unless it goes on beyond them.
    #[inline]
    fn record_length(&self, text: &[u8], _is_all: bool) -> Option<usize> {
        line_length(text)
    }

    /// Adds the row, if any, of a record that is trimmed at its end and not empty.
    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()>;

    fn take_warning(&mut self) -> Option<String> {
        None
    }
}

#[inline]
pub(super) fn line_length(text: &[u8]) -> Option<usize> {
    memchr(b'\n', text).map(|at| at + 1)
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub(super) fn split_once(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}

pub(super) fn open(lines: Lines, _name: &str, context: &mut Context<'_>) -> Result<Opened> {
    let parser = Libsvm::new(context)?;
    let rows = Box::new(TextRows { lines, parser, line: 1 });
    Ok(Opened { rows, format: "LIBSVM".to_owned(), total: None })
}

struct TextRows<P> {
    lines: Lines,
    parser: P,
    /// The number of the next line.
    line: u64,
}

impl<P: Parser> Rows for TextRows<P> {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        let longest = self.lines.max_row_bytes.saturating_add(1);
        while !is_full(batch) {
            let text = self.lines.text();
            let mark = schema.mark();
            if let Some(length) =
                self.parser.quick_row(&text[..text.len().min(longest)], schema, batch)
            {
                self.lines.consume(length);
                self.line += 1;
                continue;
            }
            batch.discard_row();
            schema.roll_back(mark);
            let Some(length) = self.parser.record_length(text, self.lines.has_ended()) else {
                return Ok(if self.lines.has_ended() { Stop::Ended } else { Stop::Paused });
            };
            let (record, line) = (&text[..length], self.line);
            // Some Windows programs end a file with Ctrl-Z, and joined files keep their marks.
            let trimmed = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record);
            let result = match trimmed.trim_ascii() {
                _ if length > longest => Err(self.lines.too_long()),
                b"" | b"\x1a" => Ok(()),
                _ => self.parser.row(without_line_end(trimmed), schema, batch),
            };
            self.line += memchr_iter(b'\n', record).count() as u64;
            self.lines.consume(length);
            if let Err(error) = result {
                batch.discard_row();
                schema.roll_back(mark);
                return Err(error.at("line", line));
            }
        }
        Ok(Stop::Paused)
    }

    fn wait(&mut self) -> Result<()> {
        self.lines.wait().map_err(|error| error.at("line", self.line))
    }

    fn take_warning(&mut self) -> Option<String> {
        self.parser.take_warning()
    }
}

pub(super) fn without_line_end(mut record: &[u8]) -> &[u8] {
    while let [rest @ .., b'\n' | b'\r'] = record {
        record = rest;
    }
    record
}
