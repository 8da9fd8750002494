//! The formats, and the choice among them.

mod arff;
mod cells;
mod csv;
pub(crate) mod frame;
mod jsonl;
mod libsvm;
mod numbered;
#[cfg(feature = "parquet")]
mod parquet;
mod rows;
mod sniff;
mod text;
mod vw;
mod words;
mod xlsx;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use memchr::memchr_iter;
use stream_core::{Batch, message};

use self::arff::Arff;
use self::csv::Csv;
use self::jsonl::{Jsonl, first_labelled_line};
use self::libsvm::Libsvm;
pub(crate) use self::rows::{Opened, Rows, Stop, is_full};
use self::text::{Parser, Start};
use self::vw::Vw;
use crate::context::Context;
use crate::error::{InputError, Result};
use crate::label_survey::LabelSurvey;
use crate::source::{Content, Lines, Source};
use crate::{Format, Labels, Schema};

/// How far into a file of JSON Lines its first label is looked for.
const LABEL_SEARCH_BYTES: usize = 32 << 20;

pub(crate) fn open(
    source: Source,
    name: &str,
    context: &mut Context<'_>,
    done: &Arc<AtomicU64>,
) -> Result<Opened> {
    let total = source.size();
    match source.decode(context.options, Arc::clone(done))? {
        Content::Text(lines) => Ok(Opened { total, ..open_text(lines, name, context)? }),
        Content::Workbook(bytes, file) => {
            let open_csv = |lines, context: &mut Context<'_>| open_text(lines, name, context);
            xlsx::open((bytes, file), context, Arc::clone(done), open_csv)
        }
        #[cfg(feature = "parquet")]
        Content::Parquet(file) => parquet::open(file, context, Arc::clone(done)),
        #[cfg(not(feature = "parquet"))]
        Content::Parquet(_file) => Err(InputError::new(
            "this build leaves Parquet out; use one with the default features, or convert the file to CSV",
        )),
    }
}

/// Decides how to read text from as little of it as will do.
fn open_text(mut lines: Lines, name: &str, context: &mut Context<'_>) -> Result<Opened> {
    let mut line = 1;
    loop {
        let (sample, is_all) = lines.sample();
        sniff::check_is_text(sample)?;
        let found = sniff::by_content(sample, context.options.labels == Labels::Required);
        let options = context.options;
        let is_table = options.delimiter.is_some() || options.header.is_some();
        let named = options.format.or(Format::by_name(name)).or(is_table.then_some(Format::Csv));
        let is_blank = sample.trim_ascii().is_empty();
        let format = named.or(found).filter(|_| !is_blank);
        if matches!(format, Some(Format::Libsvm | Format::Vw | Format::Arff)) {
            context.partition.leave_out(context.schema);
        }
        match format {
            Some(format @ Format::Libsvm) => {
                return Ok(Start::at_once(Libsvm::new(context)?, format).into_rows(lines, line));
            }
            Some(format @ Format::Vw) => {
                return Ok(Start::at_once(Vw::new(context)?, format).into_rows(lines, line));
            }
            Some(format @ Format::Jsonl) => {
                let mut sample = sample.to_vec();
                let needs_label = options.labels == Labels::Required && options.label.is_none();
                if needs_label && first_labelled_line(&sample).is_none() {
                    sample.extend(
                        first_labelled_line(lines.look_ahead(LABEL_SEARCH_BYTES))
                            .unwrap_or_default(),
                    );
                }
                let parser = Jsonl::new(&sample, is_all, context)?;
                return Ok(Start::at_once(parser, format).into_rows(lines, line));
            }
            Some(format @ Format::Arff) => {
                let parser = Arff::new(&mut lines, &mut line, context)?;
                lines.sample();
                return Ok(Start::at_once(parser, format).into_rows(lines, line));
            }
            Some(Format::Csv | Format::Tsv) => {
                if let Some(start) = Csv::new(sample, is_all, context)? {
                    return Ok(start.into_rows(lines, line));
                }
            }
            Some(Format::Parquet) => {
                let message =
                    message!("this is not Parquet, whatever its name says; set {--format}");
                return Err(InputError::new(message));
            }
            Some(Format::Xlsx) => {
                let message = message!(
                    "this is text and not a workbook, whatever its name says; set {--format}"
                );
                return Err(InputError::new(message));
            }
            None if is_all => {
                // Nothing but blank lines and comments: pass over them and look again.
                let skip = sample.len();
                line += memchr_iter(b'\n', sample).count() as u64;
                lines.consume(skip);
                if lines.has_ended() && lines.text().is_empty() {
                    let start = Start {
                        parser: NoRows,
                        skip: 0,
                        format: "none, as there are no rows".into(),
                    };
                    return Ok(start.into_rows(lines, line));
                }
                continue;
            }
            None => {}
        }
        lines.wait_for_line().map_err(|error| error.at("line", line))?;
    }
}

struct NoRows;

impl Parser for NoRows {
    fn row(&mut self, _record: &[u8], _schema: &mut Schema, _batch: &mut Batch) -> Result<()> {
        Ok(())
    }

    fn survey_label(&mut self, _record: &[u8], _schema: &Schema, _survey: &mut LabelSurvey) {}
}
