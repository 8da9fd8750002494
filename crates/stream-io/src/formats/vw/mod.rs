//! Vowpal Wabbit text: `label weight initial 'tag|namespace:scale feature:value ...`.

mod head;

use stream_core::{Batch, message};

use self::head::Head;
use super::numbered::NumberedRows;
use super::text::Parser;
use super::words::{split_once, without_line_end};
use crate::cell::Cell;
use crate::context::Context;
use crate::error::{InputError, Result, quote};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::recent::{Packed, Recent};
use crate::schema::Key;
use crate::sink::{Merger, Sink};
use crate::{Encoder, Format, Labels, Schema, number, scan};

const TAG: &str = "tag";
/// The place in `recent` of the namespaces themselves. The unnamed one has place 0.
const NAMESPACES: usize = 1;

pub(super) struct Vw {
    /// Unless a number may be dropped, hashed or matched to a column.
    numbered: Option<NumberedRows>,
    merger: Merger,
    /// The name of the current feature: `namespace^feature`.
    name: Vec<u8>,
    /// For a model that was trained on a table: matches `age:41 job=nurse` to its columns.
    by_column: Option<Encoder>,
    label_is_feature: bool,
    /// The indices of names within each namespace, and the place that each namespace has there.
    recent: Recent,
    last_place: u32,
    /// How many features there were before this row.
    settled_features: usize,
    /// Each warning is given once.
    warned: Vec<&'static str>,
}

impl Vw {
    pub(super) fn new(context: &mut Context<'_>) -> Result<Self> {
        context.refuse_times_and_joins(Format::Vw)?;
        let Context { options, schema, .. } = context;
        if options.label.is_some() || options.weight.is_some() || !options.categorical.is_empty() {
            return Err(InputError::new(message!(
                "Vowpal Wabbit text has its label and weight at the start of a line, and its \
                 categories as bare features; leave out {--label}, {--weight} and {--categorical}"
            )));
        }
        if !options.cross.is_empty() {
            return Err(InputError::new(message!(
                "Vowpal Wabbit text has no columns for {--cross}; convert it to CSV, JSON Lines or \
                 Parquet"
            )));
        }
        match options.id.as_deref() {
            Some(id) if schema.id_column() == Some(id) => {}
            Some(TAG) => {
                schema.replace_kind(Kind::Id, Kind::Dropped);
                schema.declare(TAG, Kind::Id)?;
            }
            Some(id) => {
                let message = message!(
                    "there is no column {}; for each line's tag, use {--id {}}",
                    quote(id),
                    TAG
                );
                return Err(InputError::new(message));
            }
            None => {}
        }
        options.drop.iter().try_for_each(|name| schema.declare(name.trim(), Kind::Dropped))?;
        let has_columns = schema.columns.iter().any(|column| column.kind.is_feature());
        let is_plain = schema.columns.iter().all(|column| column.kind == Kind::Id)
            && schema.hash_bits.is_none()
            && options.labels != Labels::None;
        Ok(Self {
            numbered: is_plain.then(NumberedRows::default),
            merger: Merger::default(),
            name: Vec::new(),
            by_column: has_columns.then(Encoder::default),
            label_is_feature: options.labels == Labels::None,
            recent: Recent::default(),
            last_place: NAMESPACES as u32,
            settled_features: 0,
            warned: Vec::new(),
        })
    }

    /// Adds the line that `text` starts with, and returns its length. If it `needs_end` and has no
    /// line feed, it is not finished.
    fn line(
        &mut self,
        text: &[u8],
        needs_end: bool,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<Option<usize>> {
        let mut at =
            scan::first(text, |bytes| bytes.is(b'|') | bytes.is(b'\n')).unwrap_or(text.len());
        let has_bar = text.get(at) == Some(&b'|');
        let mut head = match &text[..at] {
            label @ (b"1 " | b"-1 " | b"0 ") => Head {
                label: Cell::of_word(&label[..label.len() - 1]),
                weight: 1.0,
                tag: None,
                doubt: None,
            },
            head if has_bar => Head::parse(head, true)?,
            head => Head::parse(without_line_end(head), false)?,
        };
        self.settled_features = schema.feature_count();
        self.merger.clear();
        self.by_column.iter_mut().for_each(Encoder::clear);
        if self.label_is_feature {
            b"label"[..].clone_into(&mut self.name);
            let label = std::mem::replace(&mut head.label, Cell::Missing);
            self.add(label.finite_or_missing()?, schema)?;
        }
        while text.get(at) == Some(&b'|') {
            at = self.namespace(text, at + 1, schema)?;
        }
        if needs_end && at == text.len() {
            return Ok(None);
        }
        if let Some(encoder) = &mut self.by_column {
            encoder.grow(schema, batch)?;
        }
        self.merger.pour_into(batch);
        batch.finish_row(schema.label_in(head.label)?, head.weight);
        if let Some(tag) = head.tag {
            batch.name_last_row(tag);
        }
        if let Some(doubt) = head.doubt.filter(|doubt| !self.warned.contains(doubt)) {
            self.warned.push(doubt);
            schema.warnings.push(doubt.into());
        }
        Ok(Some(at + 1))
    }

    /// Adds the namespace that starts at `at`, and returns where it ends.
    fn namespace(&mut self, text: &[u8], mut at: usize, schema: &mut Schema) -> Result<usize> {
        let length = word_length(&text[at..]);
        let (space, scale) = feature(&text[at..at + length])?;
        if is_dropped(space, schema) {
            let rest = &text[at..];
            return Ok(at + memchr::memchr2(b'|', b'\n', rest).unwrap_or(rest.len()));
        }
        let place = self.place_of(space, Packed::prefix(&text[at..], space.len()));
        let mut unnamed = 0..;
        at += length;
        loop {
            if let Some(place) = place {
                at = self.add_known(text, at, place, scale, schema);
            }
            match text.get(at) {
                None | Some(b'|' | b'\n') => return Ok(at),
                Some(byte) if byte.is_ascii_whitespace() => at += 1,
                Some(_) => {}
            }
            let (rest, word) = (&text[at..], &text[at..at + word_length(&text[at..])]);
            at += word.len();
            if word.is_empty() {
                continue;
            }
            self.name.clear();
            self.name.extend_from_slice(space);
            self.name.extend((!space.is_empty()).then_some(b'^'));
            let mut packed = Packed::NONE;
            let value = match (feature(word), split_once(word, b':')) {
                (Ok((b"", value)), _) => {
                    self.name.extend(unnamed.next().unwrap_or(0_u64).to_string().bytes());
                    value
                }
                (Ok((name, value)), _) => {
                    self.name.extend_from_slice(name);
                    packed = Packed::prefix(rest, name.len());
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
            let index = self.add((value * scale).clamp(f64::MIN, f64::MAX), schema)?;
            // What is new in this row may yet be rolled back.
            let is_settled = |&index: &u32| (index as usize) < self.settled_features;
            if let Some((index, place)) = index.filter(is_settled).zip(place) {
                self.recent.put(place, packed, (index, 0));
            }
        }
    }

    /// The number by which the features of a namespace are remembered, if they are.
    #[inline]
    fn place_of(&mut self, space: &[u8], packed: Packed) -> Option<usize> {
        match self.recent.get(NAMESPACES, packed) {
            _ if self.by_column.is_some() => None,
            _ if space.is_empty() => Some(0),
            Some((place, _)) => Some(place as usize),
            None => {
                self.last_place =
                    self.last_place.checked_add(1).filter(|_| packed != Packed::NONE)?;
                self.recent.put(NAMESPACES, packed, (self.last_place, 0));
                Some(self.last_place as usize)
            }
        }
    }

    /// Adds the features from `at` on, as long as each follows one space and has been met before.
    #[inline(never)]
    fn add_known(
        &mut self,
        text: &[u8],
        mut at: usize,
        place: usize,
        scale: f64,
        schema: &Schema,
    ) -> usize {
        // The dictionary finds a numbered feature sooner than any memory of it could.
        let takes_numbers = place == 0 && schema.columns.is_empty() && schema.hash_bits.is_none();
        let mut known = |at: usize| {
            let rest = text.get(at..)?.strip_prefix(b" ")?;
            let stops = |bytes: scan::Window| {
                bytes.is(b':') | bytes.is(b'|') | bytes.is_below(b'!') & !bytes.is_below(0)
            };
            let length = scan::first(rest, stops)?;
            let (number, digits) = number::whole(rest, 0);
            let index = if takes_numbers && digits == length && rest[0] != b'0' && length < 10 {
                schema.dictionary.find(Key::Number(number)).filter(|_| length > 0)?
            } else {
                self.recent.get(place, Packed::prefix(rest, length))?.0
            };
            let (value, end) = match rest[length] {
                b':' => number::leading(rest, length + 1, b'.')?,
                _ => (1.0, length),
            };
            let value = Some(value * scale).filter(|value| value.is_finite())?;
            matches!(rest.get(end)?, b' ' | b'\n' | b'\r' | b'|').then(|| {
                if value != 0.0 {
                    self.merger.number(index, value);
                }
                at + 1 + end
            })
        };
        while let Some(next) = known(at) {
            at = next;
        }
        at
    }

    /// Adds the feature called `self.name`, and returns its index if it has one at once.
    #[inline]
    fn add(&mut self, value: f64, schema: &mut Schema) -> Result<Option<u32>> {
        if value == 0.0 || is_dropped(&self.name, schema) {
            return Ok(None);
        }
        let Some(encoder) = &mut self.by_column else {
            let index = schema.intern(Key::named(&self.name))?;
            self.merger.number(index, value);
            return Ok(Some(index));
        };
        match split_once(&self.name, b'=') {
            Some((column, category)) if schema.columns.position(column).is_some() => {
                encoder.push_cell(Key::named(column), Cell::Text(category));
            }
            _ => encoder.push_cell(Key::named(&self.name), Cell::Number(value)),
        }
        Ok(None)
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
        None if !value.is_empty() && Cell::of_word(value).is_missing() => Ok((name, f64::NAN)),
        _ => Err(InputError::bad_row(format!(
            "{} has no finite number after its colon; correct it, or write NaN if it is missing",
            quote(word)
        ))),
    }
}

/// A word ends at white space or a bar.
#[inline]
fn word_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'|' || byte.is_ascii_whitespace()).unwrap_or(text.len())
}

impl Parser for Vw {
    /// With the lines after it in sight, a line's last features are read as quickly as its first.
    #[inline]
    fn quick_row(&mut self, text: &[u8], schema: &mut Schema, batch: &mut Batch) -> Option<usize> {
        let at = text.iter().position(|&byte| byte <= b' ')?;
        if let (Some(numbered), [b' ', b'|', b' ', b'0'..=b'9', ..]) =
            (&mut self.numbered, &text[at..])
            && let Some(length) = numbered.row::<true>((&text[..at], text, at + 2), schema, batch)
        {
            return Some(length);
        }
        batch.discard_row();
        let is_row = matches!(text.first()?, b'-' | b'+' | b'0'..=b'9' | b'|' | b'\'');
        is_row.then(|| self.line(text, true, schema, batch).ok())??
    }

    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        if record.trim_ascii_start().starts_with(b"#") {
            return Ok(());
        }
        self.line(record, false, schema, batch).map(drop)
    }

    fn survey_label(&mut self, record: &[u8], _schema: &Schema, survey: &mut LabelSurvey) {
        let head = split_once(record, b'|').map(|(head, _)| head);
        let is_comment = record.trim_ascii_start().starts_with(b"#");
        if !is_comment && let Ok(head) = Head::parse(head.unwrap_or(record), head.is_some()) {
            survey.add(head.label);
        }
    }
}
