//! A schema as it is stored. These types are part of the model file format.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use stream_core::Task;

use super::classes::{Classes, Spelling};
use super::guess::Guess;
use super::labels::Class;
use super::{HASH_BITS, Key, Kind, Schema};
use crate::cell::Cell;
use crate::options::MAX_FEATURES;

#[derive(Serialize, Deserialize)]
struct Saved {
    columns: Vec<SavedColumn>,
    negative: Option<String>,
    positive: Option<String>,
    one_against_rest: bool,
    hash_bits: Option<u8>,
    /// For each feature, twice its number, or one more than twice the length of its text.
    features: Vec<u64>,
    /// For each feature with a text: 0 for a name, or one more than a category's column.
    owners: Vec<u32>,
    /// The texts, end to end.
    texts: String,
}

#[derive(Serialize, Deserialize)]
struct SavedColumn {
    name: String,
    /// A position in `KINDS`.
    kind: u8,
    group: Option<u32>,
}

/// In place of a kind, marks a last entry that is no column: its name is the [`Extras`] as JSON.
const EXTRAS: u8 = u8::MAX;

/// What model format 1 lacks. It goes by name, so it can grow.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extras {
    date_format: Option<String>,
    crosses: Vec<String>,
    is_format_1: bool,
    has_month: Option<bool>,
    /// These two are by the position of their column.
    guesses: BTreeMap<usize, Box<Guess>>,
    date_orders: BTreeMap<usize, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Task>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    classes: Vec<Spelling>,
}

impl Extras {
    fn of(schema: &Schema) -> Self {
        let columns = || schema.columns.iter().enumerate();
        Self {
            date_format: schema.date_format.clone(),
            crosses: schema.crosses.clone(),
            is_format_1: schema.is_format_1,
            has_month: schema.has_month,
            task: Some(schema.task).filter(|&task| task != Task::Binary),
            classes: schema.classes.spellings.clone(),
            guesses: columns()
                .filter_map(|(at, column)| Some((at, column.guess.clone()?)))
                .collect(),
            date_orders: columns()
                .filter_map(|(at, c)| Some((at, c.date_order.clone()?)))
                .collect(),
        }
    }

    fn restore(self, schema: &mut Schema) -> Option<()> {
        (schema.date_format, schema.crosses) = (self.date_format, self.crosses);
        (schema.is_format_1, schema.has_month) = (self.is_format_1, self.has_month);
        (schema.task, schema.classes) =
            (self.task.unwrap_or_default(), Classes::restore(self.classes)?);
        for (at, guess) in self.guesses {
            schema.columns.get_mut(at)?.guess = Some(guess);
        }
        for (at, order) in self.date_orders {
            schema.columns.get_mut(at)?.date_order = Some(order);
        }
        schema.may_derive = !schema.crosses.is_empty()
            || schema.columns.iter().any(|column| column.kind.has_derived_features());
        Some(())
    }
}

const KINDS: [Kind; 15] = [
    Kind::Numeric,
    Kind::Categorical,
    Kind::Undecided,
    Kind::Label,
    Kind::Weight,
    Kind::Id,
    Kind::Dropped,
    Kind::Date,
    Kind::Time,
    Kind::LabelTime,
    Kind::JoinId,
    Kind::Calendar,
    Kind::Text,
    Kind::FoundClock,
    Kind::MostlyNumeric,
];

impl Saved {
    fn of(schema: &Schema) -> Self {
        let columns = schema.columns.iter().map(|column| SavedColumn {
            name: column.name.clone(),
            kind: KINDS.iter().position(|&kind| kind == column.kind).expect("listed") as u8,
            group: column.group,
        });
        let extras = serde_json::to_string(&Extras::of(schema)).expect("they have no odd keys");
        let mut saved = Self {
            columns: columns
                .chain([SavedColumn { name: extras, kind: EXTRAS, group: None }])
                .collect(),
            negative: schema.class_name(false).map(str::to_owned),
            positive: schema.class_name(true).map(str::to_owned),
            one_against_rest: schema.labels.one_against_rest,
            hash_bits: schema.hash_bits,
            features: Vec::with_capacity(schema.feature_count()),
            owners: Vec::new(),
            texts: String::new(),
        };
        for index in 0..schema.feature_count() as u32 {
            let (owner, text) = match schema.dictionary.key(index) {
                Key::Number(number) => {
                    saved.features.push(2 * number);
                    continue;
                }
                Key::Name(text) => (0, text),
                Key::Category(column, text) => (column + 1, text),
            };
            saved.features.push(2 * text.len() as u64 + 1);
            saved.owners.push(owner);
            saved.texts.push_str(&String::from_utf8_lossy(text));
        }
        saved
    }

    /// The schema, unless any part contradicts another.
    fn check(mut self) -> Option<Schema> {
        let extras = match self.columns.pop_if(|last| last.kind == EXTRAS) {
            Some(last) => serde_json::from_str(&last.name).ok()?,
            None => Extras { is_format_1: true, ..Extras::default() },
        };
        let mut schema = Schema { hash_bits: self.hash_bits, ..Schema::default() };
        self.restore_columns(&mut schema)?;
        extras.restore(&mut schema)?;
        self.restore_features(&mut schema)?;
        let class = |text: &String| Class::new(Cell::Text(text.as_bytes())).ok();
        schema.labels.classes =
            [&self.negative, &self.positive].map(|t| t.as_ref().and_then(class));
        schema.labels.one_against_rest = self.one_against_rest;
        let sound = self.hash_bits.is_none_or(|bits| HASH_BITS.contains(&bits))
            && (self.positive.is_some() || !self.one_against_rest);
        sound.then_some(schema)
    }

    fn restore_columns(&self, schema: &mut Schema) -> Option<()> {
        for SavedColumn { name, kind, group } in &self.columns {
            if schema.columns.position(name.as_bytes()).is_some() {
                return None;
            }
            let at = schema.columns.add(name, *KINDS.get(usize::from(*kind))?);
            schema.columns[at].group = *group;
        }
        let mut groups: Vec<u32> = self.columns.iter().filter_map(|column| column.group).collect();
        groups.sort_unstable();
        schema.group_count = groups.len() as u32;
        groups.into_iter().eq(0..schema.group_count).then_some(())
    }

    fn restore_features(&self, schema: &mut Schema) -> Option<()> {
        let (mut owners, mut texts) = (self.owners.iter(), self.texts.as_str());
        schema.dictionary.set_limit(self.features.len().max(MAX_FEATURES));
        for (expected, &code) in (0..).zip(&self.features) {
            let key = if code % 2 == 0 {
                Key::Number(code / 2)
            } else {
                let text;
                (text, texts) = texts.split_at_checked(usize::try_from(code / 2).ok()?)?;
                match owners.next()?.checked_sub(1) {
                    None => Key::Name(text.as_bytes()),
                    Some(at) if (at as usize) < self.columns.len() => {
                        Key::Category(at, text.as_bytes())
                    }
                    Some(_) => return None,
                }
            };
            if schema.dictionary.intern(key).ok()? != expected {
                return None;
            }
        }
        (owners.len() == 0 && texts.is_empty()).then_some(())
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let schema = Saved::deserialize(deserializer)?.check();
        schema.ok_or_else(|| serde::de::Error::custom("the record of columns is inconsistent"))
    }
}
