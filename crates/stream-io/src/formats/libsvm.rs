//! LIBSVM: `label index:value index:value ...`.

use stream_core::{Batch, Message, message};

use super::numbered::NumberedRows;
use super::text::Parser;
use super::words::{split_once, words};
use crate::cell::Cell;
use crate::context::Context;
use crate::error::{InputError, Result, list, quote};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::number::{self, MAX_INDEX_DIGITS};
use crate::schema::Key;
use crate::{Encoder, Format, Labels, Schema};

pub(super) struct Libsvm {
    quick: NumberedRows,
    pairs: Vec<(u64, f64)>,
    encoder: Encoder,
    label_is_feature: bool,
    /// Whether every index is simply a number, with nothing to drop, hash or treat as a code.
    is_plain: bool,
}

impl Libsvm {
    pub(super) fn new(context: &mut Context<'_>) -> Result<Self> {
        context.refuse_times_and_joins(Format::Libsvm)?;
        let Context { options, schema, .. } = context;
        if options.label.is_some() {
            let message = message!(
                "LIBSVM has no named columns, and its label comes first; leave out {--label}"
            );
            return Err(InputError::new(message));
        }
        let is_named = |name: &&str| number::index(name.as_bytes()).is_none();
        let features = schema.columns.iter().filter(|column| column.kind.is_feature());
        let named = list(features.map(|column| &*column.name).filter(is_named));
        if !named.is_empty() {
            return Err(InputError::new(format!(
                "LIBSVM has numbered features, but the model was trained on the columns {named}; \
                 give it a table with those columns"
            )));
        }
        let label_is_feature = options.labels == Labels::None;
        for (name, kind) in options.declared_columns() {
            if is_named(&name) && !(label_is_feature && name == "label") {
                return Err(InputError::new(format!(
                    "there is no column {}: LIBSVM's features go by their index, such as 3",
                    quote(name)
                )));
            }
            schema.declare(name, kind)?;
        }
        schema.add_crossed_numbers();
        if let Some(fault) = schema.fault_in_crosses(&options.cross) {
            return Err(InputError::new(fault));
        }
        let mut numbered = schema.columns.iter().filter(|column| !is_named(&&*column.name));
        let is_plain = numbered.all(|column| column.kind == Kind::Numeric)
            && schema.hash_bits.is_none()
            && !schema.may_derive
            && !label_is_feature;
        let (quick, pairs, encoder) = Default::default();
        Ok(Self { quick, pairs, encoder, label_is_feature, is_plain })
    }
}

impl Parser for Libsvm {
    #[inline]
    fn quick_row(&mut self, text: &[u8], schema: &mut Schema, batch: &mut Batch) -> Option<usize> {
        let at = text.iter().position(|&byte| byte <= b' ').filter(|_| self.is_plain)?;
        self.quick.row::<false>((&text[..at], text, at), schema, batch)
    }

    fn survey_label(&mut self, record: &[u8], _schema: &Schema, survey: &mut LabelSurvey) {
        survey.add(label_among(record));
    }

    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        let content = split_once(record, b'#').map_or(record, |(content, _comment)| content);
        let mut words = words(content).peekable();
        if words.peek().is_none() {
            return Ok(());
        }
        let mut label =
            words.next_if(|word| !word.contains(&b':')).map_or(Cell::Missing, Cell::of_word);
        if let Cell::Written(text, _) = label
            && text.contains(&b',')
            && let Some(positive) = schema.labels.chosen_among(text.split(|&byte| byte == b','))
        {
            label = Cell::of_word(positive);
        }
        self.pairs.clear();
        for word in words.filter(|word| !word.starts_with(b"qid:")) {
            self.pairs.push(pair(word)?);
        }
        self.pairs.sort_unstable_by_key(|&(index, _)| index);
        if let Some(pairs) = self.pairs.windows(2).find(|pairs| pairs[0].0 == pairs[1].0) {
            return Err(InputError::repeated(pairs[0].0.to_string()));
        }
        if self.is_plain {
            for &(index, value) in self.pairs.iter().filter(|(_, value)| *value != 0.0) {
                batch.push_number(schema.dictionary.intern_number(index)?, value);
            }
            return schema.label_in(label).map(|label| batch.finish_row(label, 1.0));
        }
        self.encoder.clear();
        if self.label_is_feature {
            self.encoder
                .push_cell(Key::Name(b"label"), std::mem::replace(&mut label, Cell::Missing));
        }
        for &(index, value) in &self.pairs {
            self.encoder.push_cell(Key::Number(index), Cell::Number(value));
        }
        self.encoder.push_zero_codes(schema);
        self.encoder.finish_row(label, schema, batch)
    }
}

/// The label at the start of a line.
#[inline]
fn label_among(line: &[u8]) -> Cell<'_> {
    let first = words(line).next().filter(|word| !word.contains(&b':'));
    first.map_or(Cell::Missing, |word| Cell::of_word(split_once(word, b'#').map_or(word, |w| w.0)))
}

fn pair(word: &[u8]) -> Result<(u64, f64)> {
    let fault = |what: Message| InputError::bad_row(message!("{} {}", quote(word), what));
    let Some((index, value)) = split_once(word, b':') else {
        return Err(fault(message!(
            "is not index:value; correct it, or set {--format} if this is not LIBSVM"
        )));
    };
    let (number, length) = number::whole(index, 0);
    if length != index.len() || !(1..=MAX_INDEX_DIGITS).contains(&length) {
        return Err(fault(
            "does not start with an index, a whole number of at most 18 digits".into(),
        ));
    }
    let is_missing = !value.is_empty() && Cell::of_word(value).is_missing();
    match number::plain(value) {
        _ if is_missing => Ok((number, f64::NAN)),
        Some(value) if !value.is_infinite() => Ok((number, value)),
        _ => Err(fault(
            "has no finite number as its value; correct it, or write NaN if it is missing".into(),
        )),
    }
}
