//! Vowpal Wabbit text: `label weight initial 'tag|namespace:scale feature:value ...`.

use stream_core::Batch;

use super::Context;
use super::text::{Parser, split_once, words};
use crate::cell::Cell;
use crate::error::{InputError, Result, quote, utf8};
use crate::label_survey::LabelSurvey;
use crate::schema::{Key, Kind};
use crate::sink::{Merger, Sink};
use crate::{Encoder, Format, Labels, Schema, number};

const TAG: &str = "tag";

pub(super) struct Vw {
    merger: Merger,
    /// The name of the current feature: `namespace^feature`.
    name: Vec<u8>,
    /// For a model that was trained on a table: matches `age:41 job=nurse` to its columns.
    by_column: Option<Encoder>,
    label_is_feature: bool,
    /// Each warning is given once.
    warned: Vec<&'static str>,
    warnings_taken: usize,
}

/// What stands before the first bar.
struct Head<'a> {
    label: Cell<'a>,
    weight: f64,
    tag: Option<&'a str>,
}

impl Vw {
    pub(super) fn new(context: &mut Context<'_>) -> Result<Self> {
        context.refuse_times_and_joins(Format::Vw)?;
        let Context { options, schema, .. } = context;
        if options.label.is_some() || options.weight.is_some() || !options.categorical.is_empty() {
            return Err(InputError::new(
                "Vowpal Wabbit text has its label and weight at the start of a line, and its \
                 categories as bare features; leave out --label, --weight and --categorical",
            ));
        }
        if !options.cross.is_empty() {
            return Err(InputError::new(
                "Vowpal Wabbit text has no columns for --cross; convert it to CSV, JSON Lines or Parquet",
            ));
        }
        match options.id.as_deref() {
            Some(id) if schema.id_column() == Some(id) => {}
            Some(TAG) => {
                schema.replace_kind(Kind::Id, Kind::Dropped);
                schema.declare(TAG, Kind::Id)?;
            }
            Some(id) => {
                let message = format!(
                    "there is no column {}; for each line's tag, use --id {TAG}",
                    quote(id)
                );
                return Err(InputError::new(message));
            }
            None => {}
        }
        options.drop.iter().try_for_each(|name| schema.declare(name.trim(), Kind::Dropped))?;
        let has_columns = schema.columns.iter().any(|column| column.kind.is_feature());
        Ok(Self {
            merger: Merger::default(),
            name: Vec::new(),
            by_column: has_columns.then(Encoder::default),
            label_is_feature: options.labels == Labels::None,
            warned: Vec::new(),
            warnings_taken: 0,
        })
    }

    fn warn(&mut self, warning: &'static str) {
        if !self.warned.contains(&warning) {
            self.warned.push(warning);
        }
    }

    fn head<'a>(&mut self, text: &'a [u8], has_bar: bool) -> Result<Head<'a>> {
        // As in Vowpal Wabbit, what precedes a tab is no part of the line, unless it is all there is.
        let after_tab = split_once(text, b'\t').map(|(_, rest)| rest);
        let text = after_tab.filter(|rest| !rest.trim_ascii().is_empty()).unwrap_or(text);
        let touches_bar = has_bar && text.last().is_some_and(|byte| !byte.is_ascii_whitespace());
        let mut fields = words(text);
        let last = fields.clone().next_back();
        let tag = last.filter(|word| touches_bar || word.starts_with(b"'"));
        if tag.is_some() {
            fields.next_back();
        }
        let (label, weight, initial) = (fields.next(), fields.next(), fields.next());
        let is_number = |word: &[u8]| number::plain(word).is_some();
        if fields.next().is_some()
            || !initial.is_none_or(is_number)
            || !(has_bar || label.is_none_or(is_number))
        {
            return Err(InputError::bad_row(format!(
                "{} is not a label, weight and 'tag; put a | before the features",
                quote(text.trim_ascii())
            )));
        }
        if initial.is_some() {
            self.warn("initial predictions, the third number before the |, are ignored");
        }
        if label.is_none() && tag.is_some_and(is_number) {
            self.warn(
                "a number that touches the | is a tag and not a label; put a space after a label",
            );
        }
        Ok(Head {
            label: label.map_or(Cell::Missing, Cell::written),
            weight: weight.map_or(Ok(1.0), |word| Cell::written(word).weight())?,
            tag: tag.map(|tag| utf8(tag.strip_prefix(b"'").unwrap_or(tag))).transpose()?,
        })
    }

    fn namespace(&mut self, text: &[u8], schema: &mut Schema) -> Result<()> {
        let mut words = words(text);
        let is_named = text.first().is_some_and(|byte| !byte.is_ascii_whitespace());
        let (space, scale) =
            if is_named { words.next().map(feature) } else { None }.unwrap_or(Ok((b"", 1.0)))?;
        if is_dropped(space, schema) {
            return Ok(());
        }
        self.name.clear();
        self.name.extend_from_slice(space);
        self.name.extend((!space.is_empty()).then_some(b'^'));
        let prefix = self.name.len();
        let mut unnamed = 0..;
        for word in words {
            self.name.truncate(prefix);
            let value = match (feature(word), split_once(word, b':')) {
                (Ok((b"", value)), _) => {
                    self.name.extend(unnamed.next().unwrap_or(0_u64).to_string().bytes());
                    value
                }
                (Ok((name, value)), _) => {
                    self.name.extend_from_slice(name);
                    value
                }
                (Err(_), Some((name, text)))
                    if !text.is_empty() && number::plain(text).is_none() =>
                {
                    self.name.extend([name, b"=", text].concat());
                    1.0
                }
                (Err(error), _) => return Err(error),
            };
            self.add((value * scale).clamp(f64::MIN, f64::MAX), schema)?;
        }
        Ok(())
    }

    /// Adds the feature called `self.name`.
    #[inline]
    fn add(&mut self, value: f64, schema: &mut Schema) -> Result<()> {
        if value == 0.0 || is_dropped(&self.name, schema) {
            return Ok(());
        }
        let Some(encoder) = &mut self.by_column else {
            self.merger.number(schema.intern(Key::named(&self.name))?, value);
            return Ok(());
        };
        match split_once(&self.name, b'=') {
            Some((column, category)) if schema.columns.position(column).is_some() => {
                encoder.push_cell(Key::named(column), Cell::Text(category));
            }
            _ => encoder.push_cell(Key::named(&self.name), Cell::Number(value)),
        }
        Ok(())
    }
}

#[inline]
fn is_dropped(name: &[u8], schema: &Schema) -> bool {
    let columns = &schema.columns;
    !columns.is_empty()
        && columns.position(name).is_some_and(|at| columns[at].kind == Kind::Dropped)
}

#[inline]
fn feature(word: &[u8]) -> Result<(&[u8], f64)> {
    let Some((name, value)) = split_once(word, b':') else {
        return Ok((word, 1.0));
    };
    match number::plain(value) {
        Some(value) if !value.is_infinite() => Ok((name, value)),
        None if !value.is_empty() && Cell::written(value).is_missing() => Ok((name, f64::NAN)),
        _ => Err(InputError::bad_row(format!(
            "{} has no finite number after its colon; correct it, or write NaN if it is missing",
            quote(word)
        ))),
    }
}

impl Parser for Vw {
    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        if record.trim_ascii_start().starts_with(b"#") {
            return Ok(());
        }
        let parts = split_once(record, b'|');
        let (head, body) = parts.unwrap_or((record, b""));
        let mut head = self.head(head, parts.is_some())?;
        self.merger.clear();
        self.by_column.iter_mut().for_each(Encoder::clear);
        if self.label_is_feature {
            b"label"[..].clone_into(&mut self.name);
            self.add(
                std::mem::replace(&mut head.label, Cell::Missing).finite_or_missing()?,
                schema,
            )?;
        }
        body.split(|&byte| byte == b'|').try_for_each(|text| self.namespace(text, schema))?;
        if let Some(encoder) = &mut self.by_column {
            encoder.grow(schema, batch)?;
        }
        self.merger.pour_into(batch);
        schema.close_row(head.label, head.weight, batch)?;
        if let Some(tag) = head.tag {
            batch.name_last_row(tag);
        }
        Ok(())
    }

    fn survey_label(&mut self, record: &[u8], _schema: &Schema, survey: &mut LabelSurvey) {
        let head = split_once(record, b'|').map(|(head, _)| head);
        let is_comment = record.trim_ascii_start().starts_with(b"#");
        if !is_comment && let Ok(head) = self.head(head.unwrap_or(record), head.is_some()) {
            survey.add(head.label);
        }
    }

    fn take_warning(&mut self) -> Option<String> {
        let warning = self.warned.get(self.warnings_taken)?;
        self.warnings_taken += 1;
        Some((*warning).to_owned())
    }
}
