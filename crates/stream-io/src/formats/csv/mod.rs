//! CSV and its relatives.

mod layout;
mod split;

use stream_core::{Batch, Message, message};

use self::layout::Record;
pub(super) use self::layout::find_decimal;
use self::split::{Dialect, SPACES, Split, split, trim, whole_cell};
use super::cells::Cells;
use super::text::{Parser, Start};
use super::words::line_length;
use crate::cell::MAX_CELLS;
use crate::context::Context;
use crate::error::{InputError, Result, quote, utf8};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::missing::MissingWords;
use crate::partition::Partition;
use crate::survey::{Heading, Survey};
use crate::table::{DelimitedRows, Table};
use crate::{Decimal, Format, Labels, Quotes, Schema, number, scan};

/// A byte that no UTF-8 text has.
const NO_MARK: u8 = 0xff;

pub(super) struct Csv {
    table: Table,
    /// Its columns follow the table's own.
    partition: Partition,
    quick: Option<DelimitedRows>,
    dialect: Dialect,
    /// Whether the user has said how cells are quoted.
    trusts_quotes: bool,
    /// Nothing until a number has shown it.
    decimal: Option<Decimal>,
    missing: MissingWords,
    /// The header's line, which joined files repeat.
    header: Option<Vec<u8>>,
    /// The fewest cells of a row: a delimiter at the end of the header promises no column.
    least_cells: usize,
    cells: Cells,
    /// About all rows from here on, so they wait until no bad row can roll them back.
    warnings: Vec<Message>,
}

impl Csv {
    /// Decides how to read the table that starts with `sample`, unless that takes a row which has
    /// yet to arrive.
    pub(super) fn new(
        sample: &[u8],
        is_all: bool,
        context: &mut Context<'_>,
    ) -> Result<Option<Start<Self>>> {
        context.take_missing_words();
        let (options, missing) = (context.options, context.schema.missing_words.clone());
        let quotes = options.quotes.unwrap_or(Quotes::Double);
        let delimiter = match &options.delimiter {
            Some(text) => layout::parse_delimiter(text)?,
            None if options.format == Some(Format::Tsv) => b'\t',
            None => layout::find_delimiter(sample, quotes),
        };
        let dialect = Dialect { delimiter, quotes };
        let records = layout::records(sample, dialect);
        if records.is_empty() {
            let message = message!("every cell is empty; check the file, or set {--delimiter}");
            return if is_all { Err(InputError::new(message)) } else { Ok(None) };
        }
        let (width, count) = layout::common_width(&records);
        let width = if 8 * count < records.len() && records.len() > 50 { 1 } else { width };
        if width > MAX_CELLS {
            return Err(InputError::new(format!(
                "there are more than {MAX_CELLS} columns; write so wide a table as LIBSVM"
            )));
        }
        let (top, has_header) = layout::find_start(&records, width, context);
        // A line with a stray quote may be a title only if a header follows it.
        let broken = records[..=top].iter().position(|record| record.is_broken);
        let (top, has_header) = match broken {
            Some(broken) if !has_header || records[top].is_broken => (broken, false),
            _ => (top, has_header),
        };
        let header = has_header.then(|| &records[top]);
        let body: Vec<&Record> = records[top + usize::from(has_header)..]
            .iter()
            .filter(|record| !record.is_broken && header.is_none_or(|h| h.cells != record.cells))
            .filter(|record| !record.is_comment() || (record.cells.len() == width && width > 1))
            .collect();
        if body.is_empty() && !is_all {
            return Ok(None);
        }
        let names = match header {
            Some(header) => header_names(header, &body, width)?,
            None => positional_names(&body, width, context),
        };
        if names.len() == 1 && context.partition.is_empty() && options.labels == Labels::Required {
            return Err(InputError::new(message!(
                "there is only one column, starting with {}, and so nothing to learn from; set \
                 {--delimiter} or {--format} if that is not so",
                quote(records[top].value(0))
            )));
        }
        let headings = survey(names, &body, &missing);
        let least_cells =
            headings.iter().rposition(|h| h.kind != Kind::Dropped).map_or(0, |at| at + 1);
        let table = Table::new(headings, context)?;
        let mut warnings = Vec::new();
        let decimal = match options.decimal {
            Some(mark) => Some(mark),
            None => {
                let numeric = numeric_inputs(&table, context.schema);
                let values = numeric.flat_map(|at| body.iter().map(move |row| row.value(at)));
                layout::find_decimal(values, delimiter, &mut warnings)?
            }
        };
        let quick = quick_rows(&table, context.schema, dialect, decimal);
        let parser = Self {
            table,
            partition: context.partition.clone(),
            quick,
            dialect,
            trusts_quotes: options.quotes.is_some(),
            decimal,
            missing,
            header: header.map(|header| sample[header.span.clone()].trim_ascii().to_vec()),
            least_cells,
            cells: Cells::default(),
            warnings,
        };
        let skip = match header {
            Some(header) => header.span.end,
            None => top.checked_sub(1).map_or(0, |title| records[title].span.end),
        };
        Ok(Some(Start { format: parser.describe(top), parser, skip }))
    }

    fn describe(&self, titles: usize) -> String {
        let mut text = match self.dialect.delimiter {
            b',' => "CSV".to_owned(),
            b'\t' => "TSV".to_owned(),
            SPACES => "CSV separated by spaces".to_owned(),
            other => format!("CSV separated by {}", quote([other])),
        };
        if self.decimal == Some(Decimal::Comma) {
            text.push_str(", with decimal commas");
        }
        if self.header.is_none() {
            text.push_str(", with no header");
        }
        match titles {
            0 => text,
            1 => text + ", below a title",
            _ => format!("{text}, below {titles} lines of titles"),
        }
    }

    /// Whether the current cells are as many as the columns.
    #[inline]
    fn fits(&self) -> bool {
        let mut extra = self.cells.iter().skip(self.table.positions.len());
        self.cells.len() >= self.least_cells && extra.all(|cell| trim(cell).is_empty())
    }

    /// Whether the current cells are the sums that a spreadsheet has below its rows.
    fn is_total(&self, schema: &Schema) -> bool {
        let kind = |at: usize| schema.columns[at].kind;
        let mut links = self.table.used.iter();
        says_total(trim(self.cells.get(0)))
            && (matches!(
                self.table.positions[0].map(kind),
                Some(Kind::Numeric | Kind::Date | Kind::TimeOfDay | Kind::Time | Kind::FoundClock)
            ) || links.any(|link| {
                kind(link.schema) == Kind::Label && trim(self.cells.get(link.input)).is_empty()
            }))
    }

    /// A quoted cell whose lines each look like a whole row has probably swallowed them. Databases
    /// write tab-separated text with no quoting at all; with commas it may be chance.
    fn check_line_breaks(&mut self, record: &[u8]) -> Result<()> {
        let width = self.table.positions.len();
        let mut lines = record.split(|&byte| byte == b'\n');
        let is_row =
            |line: &[u8]| memchr::memchr_iter(self.dialect.delimiter, line).count() + 1 == width;
        if self.trusts_quotes
            || width < 2
            || memchr::memchr(b'\n', record).is_none()
            || !lines.all(is_row)
        {
            return Ok(());
        }
        let doubt = message!(
            "a quote in {} runs over lines that look like rows of their own; if quotes are plain \
             text here, use {--quotes none}, and if this is one row, {--quotes double}",
            quote(record)
        );
        if self.dialect.delimiter == b'\t' {
            return Err(InputError::new(doubt));
        }
        self.warnings.push(doubt);
        self.trusts_quotes = true;
        Ok(())
    }

    fn wrong_width(&self, record: &[u8]) -> InputError {
        let (found, expected) = (self.cells.len(), self.least_cells);
        let remedy = if found > expected {
            "put quotes around a cell that contains the delimiter"
        } else {
            "give every column a cell, even an empty one"
        };
        let cells = if found == 1 { "cell" } else { "cells" };
        let record = quote(record);
        InputError::bad_row(format!(
            "{record} has {found} {cells} and the table has {expected} columns; {remedy}"
        ))
    }
}

fn says_total(cell: &[u8]) -> bool {
    const WORDS: [&[u8]; 4] = [b"total", b"totals", b"grand total", b"sum"];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn numeric_inputs<'a>(table: &'a Table, schema: &'a Schema) -> impl Iterator<Item = usize> + 'a {
    let is_numeric =
        |at: usize| matches!(schema.columns[at].kind, Kind::Numeric | Kind::Weight | Kind::Label);
    table.used.iter().filter(move |link| is_numeric(link.schema)).map(|link| link.input)
}

/// Until the decimal mark is known, only whole numbers take the fast path. It never looks for a
/// number among the missing words.
fn quick_rows(
    table: &Table,
    schema: &Schema,
    dialect: Dialect,
    decimal: Option<Decimal>,
) -> Option<DelimitedRows> {
    if table.is_partitioned {
        return None;
    }
    let mark = decimal.map_or(NO_MARK, |mark| if mark == Decimal::Comma { b',' } else { b'.' });
    DelimitedRows::new(table, schema, dialect.delimiter, mark)
        .filter(|_| dialect.delimiter != SPACES && !schema.missing_words.may_be_numbers())
}

fn shows_mark(text: &[u8]) -> bool {
    text.iter().any(|byte| b".,".contains(byte)) && number::written(text, None).is_some()
}

/// The name of each column; empty if it has none.
fn header_names(header: &Record, body: &[&Record], width: usize) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let rows_are_wider =
        body.iter().filter(|row| row.cells.filled_len() == width).count() * 2 > body.len();
    let first_differ = || {
        let firsts: std::collections::BTreeSet<_> = body.iter().map(|row| row.value(0)).collect();
        firsts.len() == body.len() && body.len() > 1
    };
    if header.cells.len() + 1 == width && rows_are_wider && first_differ() {
        names.push(String::new());
    }
    for (position, name) in header.values().enumerate() {
        let name = if position == 0 { name.strip_prefix(b"# ").unwrap_or(name) } else { name };
        let name = utf8(name)?.trim_start_matches('\u{feff}');
        names.push(name.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    Ok(names)
}

/// Names for a table without a header. A later piece of the model's own table takes its names.
fn positional_names(body: &[&Record], width: usize, context: &mut Context<'_>) -> Vec<String> {
    let columns = || context.schema.columns.iter();
    let may_lack_label =
        context.options.labels == Labels::Optional && width + 1 == columns().count();
    let known: Vec<String> = columns()
        .filter(|column| !(may_lack_label && column.kind == Kind::Label))
        .map(|column| column.name.clone())
        .collect();
    if known.len() == width {
        return known;
    }
    // A delimiter at the end of every row adds no column, unless the rows just lack their label.
    let filled = body.iter().map(|row| row.cells.filled_len()).max().unwrap_or(width);
    let width = if body.len() > 1 && filled + 1 == width { filled } else { width };
    (0..width).map(|position| position.to_string()).collect()
}

fn survey(names: Vec<String>, body: &[&Record], missing: &MissingWords) -> Vec<Heading> {
    let last_named = names.iter().rposition(|name| !name.is_empty()).unwrap_or(0);
    let heading = |(position, name): (usize, String)| {
        let mut survey = Survey::default();
        body.iter().for_each(|row| survey.add(missing.cell(row.value(position), None)));
        // pandas and R put row numbers in a first column with no name.
        let is_filler = match name.as_str() {
            "" => position == 0 || (position > last_named && survey.kind() == Kind::Undecided),
            name => name == "Unnamed: 0",
        };
        let name = if name.is_empty() { format!("unnamed {position}") } else { name };
        if is_filler { Heading::declared(name, Kind::Dropped) } else { survey.into_heading(name) }
    };
    names.into_iter().enumerate().map(heading).collect()
}

impl Parser for Csv {
    #[inline]
    fn before_row(&mut self, _text: &[u8], schema: &mut Schema) {
        if !self.warnings.is_empty() {
            schema.warnings.append(&mut self.warnings);
        }
    }

    #[inline]
    fn quick_row<'a>(
        &mut self,
        text: &'a [u8],
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Option<usize> {
        let first = *text.first()?;
        let may_be_header =
            |header: &Vec<u8>| header.first() == Some(&first) && text.starts_with(header);
        if matches!(first, b'#' | 0xef | 0x1a) || self.header.as_ref().is_some_and(may_be_header) {
            return None;
        }
        if matches!(first.to_ascii_lowercase(), b't' | b'g' | b's' | ..=b'"') {
            let ends = |bytes: scan::Window| bytes.is(self.dialect.delimiter) | bytes.is(b'\n');
            whole_cell(&text[..scan::first(text, ends)?]).filter(|cell| !says_total(cell))?;
        }
        let (decimal, quotes, missing) = (self.decimal, self.dialect.quotes, &self.missing);
        let cell = |raw: &'a [u8], is_bare: bool| {
            if is_bare {
                return Some(missing.cell(raw.trim_ascii(), decimal));
            }
            let is_plain = quotes == Quotes::Double || !raw.contains(&b'"');
            let text = whole_cell(raw)
                .filter(|text| is_plain && (decimal.is_some() || !shows_mark(text)))?;
            Some(missing.cell(text, decimal))
        };
        self.quick.as_mut()?.row(text, cell, schema, batch)
    }

    fn record_length(&mut self, text: &[u8], is_all: bool) -> Option<usize> {
        let line = line_length(text)?;
        if memchr::memchr_iter(b'"', &text[..line]).count().is_multiple_of(2)
            && self.dialect.quotes != Quotes::Backslash
        {
            return Some(line);
        }
        match split(text, self.dialect, &mut self.cells) {
            Split::Whole(length) => Some(length),
            Split::Unclosed if !is_all => None,
            // Only this line is at fault: the next may be a good row.
            Split::Unclosed | Split::StrayQuote => Some(line),
        }
    }

    fn survey_label(&mut self, record: &[u8], schema: &Schema, survey: &mut LabelSurvey) {
        let is_row = matches!(split(record, self.dialect, &mut self.cells), Split::Whole(_))
            && self.fits()
            && self.header.as_deref() != Some(record.trim_ascii())
            && !self.is_total(schema);
        if let Some(at) = self.table.label.filter(|_| is_row) {
            survey.add(schema.as_label(self.missing.cell(trim(self.cells.get(at)), self.decimal)));
        }
    }

    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        let is_whole = matches!(split(record, self.dialect, &mut self.cells), Split::Whole(_));
        let (cells, width, fits) = (&self.cells, self.table.positions.len(), self.fits());
        let is_comment = record.starts_with(b"#") && !(is_whole && fits && width > 1);
        if is_comment || self.header.as_deref() == Some(record.trim_ascii()) {
            return Ok(());
        }
        if !is_whole {
            return Err(InputError::bad_row(message!(
                "{} has a quote that does not close at the end of its cell; close it, and write a \
                 quote within quotes as \"\". If this file writes \\\", use {--quotes backslash}, \
                 and if its quotes are plain text, {--quotes none}",
                quote(record)
            )));
        }
        if cells.iter().all(|cell| trim(cell).is_empty()) {
            return Ok(());
        }
        if self.is_total(schema) {
            schema.warnings.push(message!("{} is left out, as a row of totals", quote(record)));
            return Ok(());
        }
        if !fits {
            return Err(self.wrong_width(record));
        }
        self.check_line_breaks(record)?;
        if self.decimal.is_none() {
            let cell = |at| trim(self.cells.get(at));
            let values = numeric_inputs(&self.table, schema).map(cell);
            self.decimal =
                layout::find_decimal(values, self.dialect.delimiter, &mut self.warnings)?;
            if self.decimal.is_some() {
                self.quick = quick_rows(&self.table, schema, self.dialect, self.decimal);
            }
        }
        let cell = |at: usize| match at.checked_sub(width) {
            None => self.missing.cell(trim(self.cells.get(at)), self.decimal),
            Some(further) => self.partition.columns[further].value.cell(),
        };
        self.table.row(None, cell, 1.0, schema, batch)
    }
}
