//! Finds the delimiter, the header and the decimal mark from the first lines.

use std::collections::BTreeMap;

use stream_core::{Message, message};

use super::split::{Dialect, SPACES, Split, split, trim};
use crate::cell::Cell;
use crate::context::Context;
use crate::date::is_date;
use crate::error::{InputError, Result, quote};
use crate::formats::cells::Cells;
use crate::formats::words::line_length;
use crate::kind::Kind;
use crate::survey::Survey;
use crate::table::LABEL_NAMES;
use crate::{Decimal, Quotes, number};

/// A record of the sample that is not blank.
pub(super) struct Record {
    pub(super) cells: Cells,
    /// Its bytes within the sample.
    pub(super) span: std::ops::Range<usize>,
    /// Whether its quotes are wrong, in which case its one cell is its line.
    pub(super) is_broken: bool,
}

impl Record {
    pub(super) fn values(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.cells.iter().map(trim)
    }

    pub(super) fn value(&self, column: usize) -> &[u8] {
        trim(self.cells.get(column))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.value(0).starts_with(b"#")
    }

    fn filled(&self) -> usize {
        self.values().filter(|value| !value.is_empty()).count()
    }
}

pub(super) fn records(sample: &[u8], dialect: Dialect) -> Vec<Record> {
    let (mut records, mut start) = (Vec::new(), 0);
    while let Some(line) = line_length(&sample[start..]) {
        let mut cells = Cells::default();
        let (length, is_broken) = match split(&sample[start..], dialect, &mut cells) {
            Split::Whole(length) => (length, false),
            Split::Unclosed | Split::StrayQuote => {
                cells.clear();
                cells.extend(&sample[start..start + line]);
                cells.close();
                (line, true)
            }
        };
        let record = Record { cells, span: start..start + length, is_broken };
        start += length;
        if record.filled() > 0 {
            records.push(record);
        }
    }
    records
}

/// The commonest number of cells above one, and how many records have it.
pub(super) fn common_width(records: &[Record]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for record in records.iter().filter(|record| record.cells.len() > 1) {
        *counts.entry(record.cells.len()).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((1, 0))
}

pub(super) fn parse_delimiter(text: &str) -> Result<u8> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(SPACES),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.+-".contains(&byte) => Ok(byte),
        _ => Err(InputError::new(message!(
            "{--delimiter {}} cannot separate cells; give one character such as `;`, or `tab` or \
             `space`",
            quote(text)
        ))),
    }
}

/// The delimiter that gives the largest share of records one width.
pub(super) fn find_delimiter(sample: &[u8], quotes: Quotes) -> u8 {
    const LINES: usize = 100;
    let end = memchr::memchr_iter(b'\n', sample).nth(LINES).map_or(sample.len(), |at| at + 1);
    let score = |delimiter: u8| {
        let records = records(&sample[..end], Dialect { delimiter, quotes });
        let (_, count) = common_width(&records);
        let single = records.iter().filter(|r| r.cells.len() == 1 && !r.is_comment()).count();
        // Titles may outnumber the rows of a short table, but they come first.
        let ends_wide = records.last().is_some_and(|record| record.cells.len() > 1);
        let needed = if delimiter == SPACES {
            4 * single
        } else if ends_wide {
            single / 8
        } else {
            single / 2
        };
        if count > needed { 1000 * count / records.len() } else { 0 }
    };
    // The last of equals wins: with decimal commas, a comma too may split every row alike.
    let best = [b'|', b',', b';', b'\t'].map(|delimiter| (delimiter, score(delimiter)));
    match best.into_iter().max_by_key(|&(_, score)| score) {
        Some((delimiter, 1..)) => delimiter,
        _ if score(SPACES) > 0 && !sample[..end].split(|&byte| byte == b'\n').any(is_date) => {
            SPACES
        }
        _ => b',',
    }
}

/// The position of the table's first record, below any title, and whether that is a header.
pub(super) fn find_start(records: &[Record], width: usize, context: &Context<'_>) -> (usize, bool) {
    const MAX_TITLES: usize = 50;
    let is_header = |at: usize| {
        let decided = context.options.header;
        decided.unwrap_or_else(|| looks_like_header(&records[at], &records[at + 1..], context))
    };
    let spans_table = |record: &Record| {
        let is_title = record.filled() == 1 && is_word(record.value(0)) && width > 1;
        // R leaves the column of row names out of the header.
        let fits = (width.max(3) - 1..=width + 1).contains(&record.cells.len())
            || record.cells.len() == width;
        fits && 2 * record.filled() >= width && !is_title
    };
    let is_note = |record: &Record| {
        record.is_comment() || (width > 1 && record.filled() == 1 && is_word(record.value(0)))
    };
    let candidates = 0..records.len().min(MAX_TITLES);
    let first_row = records.iter().position(|record| !is_note(record));
    let top = candidates.clone().find(|&at| spans_table(&records[at]) && !records[at].is_comment());
    if let Some(top) = top.filter(|&top| is_header(top)) {
        // A title with commas in it can be nearly as wide as the header below it.
        let is_displaced = records[top].cells.len() != width
            && records.get(top + 1).is_some_and(|next| next.cells.len() == width)
            && context.options.header.is_none()
            && is_header(top + 1);
        return (top + usize::from(is_displaced), true);
    }
    let Some(first_row) = first_row else {
        return (0, is_header(0));
    };
    // NumPy writes the header as a comment, and a first column may be called `#`.
    match first_row.checked_sub(1) {
        Some(above)
            if records[above].cells.len() == width
                && spans_table(&records[above])
                && is_header(above) =>
        {
            (above, true)
        }
        _ => (first_row, is_header(first_row)),
    }
}

fn is_word(value: &[u8]) -> bool {
    Cell::Written(value, None).as_number().is_none() && !is_date(value)
}

fn looks_like_header(first: &Record, body: &[Record], context: &Context<'_>) -> bool {
    const ROWS: usize = 200;
    let body = body.iter().filter(|record| record.cells != first.cells).take(ROWS);
    let recurs = |column: usize| body.clone().any(|row| row.value(column) == first.value(column));
    let cell = |value| context.schema.missing_words.cell(value, None);
    let has_word = |&at: &usize| is_word(first.value(at)) && !cell(first.value(at)).is_missing();
    let words: Vec<usize> = (0..first.cells.len()).filter(has_word).collect();
    let is_expected_name = |name: &[u8]| {
        context.schema.columns.position(name).is_some()
            || LABEL_NAMES.iter().any(|label| name.eq_ignore_ascii_case(label.as_bytes()))
            || context.options.declared_columns().any(|(declared, _)| declared.as_bytes() == name)
    };
    let heads_numbers = |column: usize| {
        let mut survey = Survey::default();
        body.clone().for_each(|row| survey.add(cell(row.value(column))));
        matches!(survey.kind(), Kind::Numeric | Kind::Date) || survey.spellings.are_codes()
    };
    // Programs name columns 0, 1, 2 or 1, 2, 3 when they have nothing better.
    let numbers: Vec<_> =
        first.values().filter(|v| !v.is_empty() && !is_word(v)).map(number::index).collect();
    let counts_from = |from: u64| (from..).zip(&numbers).all(|(count, n)| *n == Some(count));
    if words.is_empty() {
        return numbers.len() >= 3 && counts_from(0);
    }
    // A lone `y` or `Y` beside numbers is more likely a yes.
    let is_name = |at: usize| {
        is_expected_name(first.value(at)) && !first.value(at).eq_ignore_ascii_case(b"y")
    };
    let is_no_accident = numbers.len() >= 3 || body.clone().count() >= 10;
    let names_are_numbers = is_no_accident && (counts_from(0) || counts_from(1));
    if !context.schema.columns.is_empty()
        && words.iter().all(|&at| {
            let value = first.value(at);
            context.schema.knows_value(at, value)
        })
    {
        return false;
    }
    words.iter().any(|&at| !recurs(at) && (is_name(at) || heads_numbers(at)))
        || ((numbers.is_empty() || names_are_numbers) && !words.iter().any(|&at| recurs(at)))
}

/// The decimal mark of the numbers in `body`; nothing if either may yet turn up.
pub(crate) fn find_decimal<'a>(
    numbers: impl Iterator<Item = &'a [u8]>,
    delimiter: u8,
    warnings: &mut Vec<Message>,
) -> Result<Option<Decimal>> {
    let (mut points, mut commas, mut either) = (0, 0, None);
    for value in numbers.filter(|value| value.iter().any(|byte| b".,".contains(byte))) {
        let reads_with = |mark| number::written(value, Some(mark)).is_some();
        match (reads_with(Decimal::Point), reads_with(Decimal::Comma)) {
            (true, false) => points += 1,
            (false, true) => commas += 1,
            (true, true) if either.is_none() || value.contains(&b',') => either = Some(value),
            _ => {}
        }
    }
    if points + commas > 0 {
        return Ok(Some(if commas > points { Decimal::Comma } else { Decimal::Point }));
    }
    let Some(value) = either else {
        return Ok((!b";\t".contains(&delimiter)).then_some(Decimal::Point));
    };
    if value.contains(&b',') {
        return Err(InputError::new(message!(
            "the comma in {} may mark decimals or thousands; say which with {--decimal comma} or \
             {--decimal point}",
            quote(value)
        )));
    }
    if delimiter == b';' {
        warnings.push(message!(
            "the point in {} is read as a decimal point; if it marks thousands, use \
             {--decimal comma}",
            quote(value)
        ));
    }
    Ok(Some(Decimal::Point))
}
