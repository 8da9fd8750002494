//! JSON Lines.

mod quick;

use std::collections::HashMap;

use stream_core::{Batch, message};

use self::quick::FlatObjects;
use super::text::Parser;
use super::words::line_length;
use crate::cell::Cell;
use crate::context::Context;
use crate::encoder::MAX_COLUMNS;
use crate::error::{InputError, Result, quote, utf8};
use crate::json::{flatten, reason_of};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::partition::Partition;
use crate::schema::Key;
use crate::survey::Survey;
use crate::table::{LABEL_NAMES, Shape, bind};
use crate::{Encoder, Labels, Schema};

/// The keys that are the label wherever they first turn up.
const SURE_LABELS: [&str; 2] = ["label", "_label"];

pub(super) struct Jsonl {
    encoder: Encoder,
    partition: Partition,
    is_stamped: bool,
    path: Vec<u8>,
    /// The key that is taken for the label only because it came last.
    guessed_label: Option<String>,
    quick: Option<FlatObjects>,
    /// How many columns there are, and for how many lines that has been so.
    columns: usize,
    steady_lines: usize,
}

fn has_key(text: &[u8], key: &str) -> Option<usize> {
    memchr::memmem::find(text, format!("\"{key}\"").as_bytes())
}

/// The first line of `text` that has a label, which may come long after the sample.
pub(super) fn first_labelled_line(text: &[u8]) -> Option<&[u8]> {
    let at = SURE_LABELS.iter().filter_map(|key| has_key(text, key)).min()?;
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    text[start..].split_inclusive(|&byte| byte == b'\n').next()
}

/// Whether these are the names in a whole table that is one object, as pandas writes by default.
fn is_whole_table(names: &[&str], context: &Context<'_>) -> bool {
    let is_label =
        |name: &str| LABEL_NAMES.contains(&name) || context.options.label.as_deref() == Some(name);
    names.len() > 1
        && names.iter().all(|name| name.contains('.'))
        && !names.iter().any(|name| is_label(name) || context.schema.knows(name))
}

impl Jsonl {
    pub(super) fn new(sample: &[u8], is_all: bool, context: &mut Context<'_>) -> Result<Self> {
        let mut lines = sample.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        if lines.clone().find(|line| !line.is_empty()).is_some_and(|l| l == b"{" || l[0] == b'[') {
            return Err(InputError::new(
                "this is one JSON document, not JSON Lines; write one object a line, as \
                 `jq -c '.[]'` does for an array",
            ));
        }
        let mut surveys: Vec<(String, Survey)> = Vec::new();
        let mut positions: HashMap<Vec<u8>, usize> = HashMap::new();
        let mut first_row_width = 0;
        for line in lines.by_ref().map(without_bare_nan) {
            let mut add = |name: &[u8], cell: Cell<'_>| {
                if !positions.contains_key(name) && surveys.len() < MAX_COLUMNS {
                    positions.insert(name.to_vec(), surveys.len());
                    surveys.push((String::from_utf8_lossy(name).into_owned(), Survey::default()));
                }
                if let Some(&at) = positions.get(name) {
                    surveys[at].1.add(cell);
                }
            };
            // A bad line is reported when its turn comes, and must name no columns.
            if flatten(&line, &mut Vec::new(), &mut |_, _| {}).is_ok() {
                flatten(&line, &mut Vec::new(), &mut add).ok();
            }
            if first_row_width == 0 {
                first_row_width = surveys.len();
            }
        }
        let names: Vec<&str> = surveys.iter().map(|(name, _)| &**name).collect();
        if is_all && !sample.trim_ascii().contains(&b'\n') && is_whole_table(&names, context) {
            return Err(InputError::new(
                "this is a whole table in one JSON object, not JSON Lines; write one object a \
                 line, as pandas does with to_json(orient=\"records\", lines=True)",
            ));
        }
        let was_labelled = context.schema.columns.of_kind(Kind::Label).next().is_some();
        let headings = (surveys.into_iter())
            .map(|(name, survey)| survey.with_dates_in_milliseconds(&name).into_heading(name));
        bind(headings.collect(), Shape::Open { first_row_width }, context)?;
        let is_stamped = context.schema.is_stamped();
        let is_guess = |name: &&str| {
            let is_chosen = was_labelled || context.options.label.is_some();
            !is_chosen
                && context.options.labels == Labels::Required
                && !LABEL_NAMES.iter().any(|sure| sure.eq_ignore_ascii_case(name))
        };
        let guessed_label =
            context.schema.columns.of_kind(Kind::Label).find(is_guess).map(str::to_owned);
        Ok(Self {
            encoder: Encoder::awaiting(context.options),
            partition: context.partition.clone(),
            is_stamped,
            path: Vec::new(),
            guessed_label,
            quick: None,
            columns: 0,
            steady_lines: 0,
        })
    }

    /// Corrects the guess, if the open row has a key that is surely the label.
    fn review_label(&mut self, schema: &mut Schema) {
        let is_new = |key: &&str| self.encoder.has_name(key) && !schema.knows(key);
        let Some(label) = SURE_LABELS.into_iter().find(is_new) else { return };
        schema.replace_kind(Kind::Label, Kind::Undecided);
        schema.labels.forget_guessed();
        schema.columns.add(label, Kind::Label);
        schema.warnings.push(message!(
            "`{}` is the label from here on. The rows before it were learned with {} as theirs; to \
             avoid that, use {--label {}}",
            label,
            quote(self.guessed_label.take().unwrap_or_default()),
            label
        ));
    }

    fn push_values(&mut self, record: &[u8]) -> serde_json::Result<()> {
        self.encoder.begin_record();
        flatten(record, &mut self.path, &mut |name, cell| {
            self.encoder.push_cell(Key::named(name), cell)
        })?;
        for column in &self.partition.columns {
            if !self.encoder.has_name(&column.name) {
                self.encoder.push_cell(Key::named(column.name.as_bytes()), column.value.cell());
            }
        }
        Ok(())
    }
}

impl Parser for Jsonl {
    #[inline]
    fn before_row(&mut self, text: &[u8], schema: &mut Schema) {
        let Some(line) = self.guessed_label.as_ref().and_then(|_| line_length(text)) else {
            return;
        };
        let record = &text[..line];
        if memchr::memmem::find(record, b"label\"").is_some()
            && self.push_values(&without_bare_nan(record)).is_ok()
        {
            self.review_label(schema);
        }
    }

    #[inline]
    fn quick_row(&mut self, text: &[u8], schema: &mut Schema, batch: &mut Batch) -> Option<usize> {
        if schema.columns.len() != self.columns {
            (self.quick, self.columns, self.steady_lines) = (None, schema.columns.len(), 0);
        }
        self.steady_lines += 1;
        // Setting it up takes time in the number of columns, so that must first stop growing.
        if self.steady_lines == 64 + self.columns && schema.is_stamped() == self.is_stamped {
            self.quick = FlatObjects::new(schema).filter(|_| self.partition.is_empty());
        }
        self.quick.as_mut()?.row(text, schema, batch)
    }

    fn survey_label(&mut self, record: &[u8], schema: &Schema, survey: &mut LabelSurvey) {
        let Some(label) = schema.label_column() else { return };
        let mut add = |name: &[u8], cell: Cell<'_>| {
            if name == label.as_bytes() {
                survey.add(cell);
            }
        };
        flatten(&without_bare_nan(record), &mut self.path, &mut add).ok();
    }

    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        let pushed =
            self.push_values(record).or_else(|_| self.push_values(&without_bare_nan(record)));
        if let Err(cause) = pushed {
            utf8(record)?;
            let column = cause.column();
            return Err(InputError::bad_row(format!(
                "{} is not a JSON object ({} at byte {column}); write one whole object a line",
                quote(record),
                reason_of(&cause)
            )));
        }
        if schema.raw_rows.is_taking() {
            return self.encoder.set_aside(schema);
        }
        if self.is_stamped {
            return self.encoder.finish_stamped_row(schema, batch);
        }
        self.encoder.finish_row(Cell::Missing, schema, batch)
    }
}

/// Python writes `NaN` and `Infinity`, which JSON does not have. This makes them null and text.
fn without_bare_nan(line: &[u8]) -> Vec<u8> {
    const WORDS: [(&str, &str); 3] =
        [("NaN", "null"), ("Infinity", "\"Infinity\""), ("-Infinity", "\"-Infinity\"")];
    let (mut mended, mut rest) = (Vec::with_capacity(line.len()), line);
    let mut in_string = false;
    while let Some(&byte) = rest.first() {
        let is_next = |(word, _): &(&str, _)| !in_string && rest.starts_with(word.as_bytes());
        let length = match WORDS.into_iter().find(is_next) {
            Some((word, json)) => {
                mended.extend(json.as_bytes());
                word.len()
            }
            None => {
                in_string ^= byte == b'"';
                let length = if byte == b'\\' { rest.len().min(2) } else { 1 };
                mended.extend_from_slice(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    mended
}
