//! The loop that all text formats share: lines in, rows out, faults with their line.

use memchr::memchr_iter;
use stream_core::Batch;

use super::rows::{Opened, Rows, Stop, is_full};
use super::words::{line_length, without_line_end};
use crate::error::Result;
use crate::label_survey::LabelSurvey;
use crate::raw_rows::Unit;
use crate::source::Lines;
use crate::{Format, Schema};

pub(super) trait Parser: Send + 'static {
    /// Makes the changes to the schema that stand whether or not the first line of `text` is refused.
    #[inline]
    fn before_row(&mut self, _text: &[u8], _schema: &mut Schema) {}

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
    fn record_length(&mut self, text: &[u8], _is_all: bool) -> Option<usize> {
        line_length(text)
    }

    /// Adds the row, if any, of a record that is trimmed at its end and not empty.
    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()>;

    /// Shows `survey` the label of such a record, if it has one and is not at fault.
    fn survey_label(&mut self, record: &[u8], schema: &Schema, survey: &mut LabelSurvey);
}

/// A parser that is ready once the first `skip` bytes, its title and header, are passed over.
pub(super) struct Start<P> {
    pub(super) parser: P,
    pub(super) skip: usize,
    pub(super) format: String,
}

impl<P: Parser> Start<P> {
    pub(super) fn at_once(parser: P, format: Format) -> Self {
        Self { parser, skip: 0, format: format.to_string() }
    }

    pub(super) fn into_rows(self, mut lines: Lines, line: u64) -> Opened {
        let line = line + memchr_iter(b'\n', &lines.text()[..self.skip]).count() as u64;
        lines.consume(self.skip);
        let rows = Box::new(TextRows { lines, parser: self.parser, line });
        Opened { rows, format: self.format, total: None }
    }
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
            self.parser.before_row(text, schema);
            let mark = schema.mark();
            schema.raw_rows.place = (Unit::Line, self.line);
            if !schema.raw_rows.is_taking()
                && let Some(length) =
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
            let result = match content_of(record) {
                _ if length > longest => Err(self.lines.too_long()),
                None => Ok(()),
                Some(content) => self.parser.row(content, schema, batch),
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

    fn survey_labels(&mut self, schema: &Schema, survey: &mut LabelSurvey) {
        let mut start = 0;
        while survey.wants_more(start) {
            let (text, has_ended) = (self.lines.text(), self.lines.has_ended());
            if let Some(length) = self.parser.record_length(&text[start..], has_ended) {
                if let Some(content) = content_of(&text[start..start + length]) {
                    self.parser.survey_label(content, schema, survey);
                }
                start += length;
                continue;
            }
            // Doubling what is unread keeps the rescanning of a row of many lines linear.
            let (at_hand, unread) = (text.len(), text.len() - start);
            if unread > self.lines.max_row_bytes
                || self.lines.look_ahead(at_hand + unread + 1).len() == at_hand
            {
                return;
            }
        }
    }

    fn wait(&mut self) -> Result<()> {
        self.lines.wait().map_err(|error| error.at("line", self.line))
    }
}

/// A record without its line end, unless it is blank.
#[inline]
fn content_of(record: &[u8]) -> Option<&[u8]> {
    // Some Windows programs end a file with Ctrl-Z, and joined files keep their marks.
    let record = record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record);
    (!matches!(record.trim_ascii(), b"" | b"\x1a")).then(|| without_line_end(record))
}
