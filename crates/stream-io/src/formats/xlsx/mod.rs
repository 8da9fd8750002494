//! Excel workbooks. A sheet is turned into CSV as it is read, so that titles, headers, totals and
//! the kinds of columns have one set of rules.

mod choice;
mod csv_text;
mod outline;
mod package;
mod spelling;

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use stream_core::Batch;

use self::csv_text::CsvText;
use self::outline::Outline;
use self::package::guarded;
use self::spelling::Spelling;
use super::csv::find_decimal;
use super::rows::{Opened, Rows, Stop};
use crate::context::Context;
use crate::error::{InputError, Result, quote};
use crate::label_survey::LabelSurvey;
use crate::source::Lines;
use crate::{Decimal, Format, Quotes, ReadOptions, Schema};

/// How many times larger a sheet may be as a table than its workbook may be when unpacked.
const MAX_SPREAD: u64 = 4;

pub(super) fn open(
    (bytes, file): (impl Read, Option<File>),
    context: &mut Context<'_>,
    rows_read: Arc<AtomicU64>,
    open_csv: impl FnOnce(Lines, &mut Context<'_>) -> Result<Opened>,
) -> Result<Opened> {
    let Context { options, schema, partition } = context;
    let (mut workbook, limit) = package::open(bytes, file)?;
    let sheet = guarded(|| choice::sheet(&mut workbook, options.sheet.as_deref()))?;
    let mut outline =
        guarded(|| Outline::of(&mut workbook, &sheet, limit.saturating_mul(MAX_SPREAD)))?;
    schema.warnings.append(&mut outline.warnings);
    let numerals = outline.numerals.iter().map(String::as_bytes);
    let decimal = match options.decimal {
        Some(mark) => mark,
        None => find_decimal(numerals, b',', &mut schema.warnings)?.unwrap_or(Decimal::Point),
    };
    let (name, total) = (format!("{}, sheet {}", Format::Xlsx, quote(&sheet)), Some(outline.rows));
    let numbering = Numbering(std::mem::take(&mut outline.line_breaks));
    let spelling = Spelling { decimal, counts_from_1904: workbook.has_1904_epoch() };
    let text = CsvText::start((workbook, sheet), outline, spelling, rows_read);

    let options = &ReadOptions {
        format: Some(Format::Csv),
        delimiter: Some(",".to_owned()),
        quotes: Some(Quotes::Double),
        decimal: Some(decimal),
        ..options.clone()
    };
    let lines = Lines::new(Box::new(text), false, options.max_row_bytes);
    let csv = open_csv(lines, &mut Context { options, schema, partition: partition.clone() })
        .map_err(|error| numbering.by_row(error))?;
    let format = name + csv.format.strip_prefix("CSV").unwrap_or(", which is empty");
    Ok(Opened { rows: Box::new(Sheet { csv: csv.rows, numbering }), format, total })
}

/// The [`line_breaks`](Outline::line_breaks) of a sheet.
struct Numbering(Vec<(u64, u64)>);

impl Numbering {
    /// Gives the place of a fault as the row that the user sees.
    fn by_row(&self, error: InputError) -> InputError {
        let Some(line) = error.number() else { return error };
        let above = &self.0[..self.0.partition_point(|(row, breaks)| row + breaks < line)];
        error.at("row", line - above.last().map_or(0, |&(_, breaks)| breaks))
    }
}

struct Sheet {
    csv: Box<dyn Rows>,
    numbering: Numbering,
}

impl Rows for Sheet {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        self.csv.parse(schema, batch).map_err(|error| self.numbering.by_row(error))
    }

    fn survey_labels(&mut self, schema: &Schema, survey: &mut LabelSurvey) {
        self.csv.survey_labels(schema, survey);
    }

    fn wait(&mut self) -> Result<()> {
        self.csv.wait().map_err(|error| self.numbering.by_row(error))
    }
}
