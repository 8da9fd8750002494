//! From a feature back to the user's own columns.

use super::Schema;
use super::dictionary::{Key, SUFFIX_MARK};
use crate::kind::Kind;

/// What a feature was made from. A column is given by its position in the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The feature of this index is a column by itself, or a date's distance from the clock.
    Number(u32),
    /// A category of this column, or a part of its calendar.
    Column(usize),
    /// A word of this column, with its index.
    Word(usize, u32),
    /// A cross of two columns.
    Cross(usize, usize),
}

impl Schema {
    /// A feature's name: its column, `column=value` for a category, or its index in the file.
    pub fn feature_name(&self, index: u32) -> String {
        match self.feature_origin(index) {
            (column, Some(category)) => format!("{column}={category}"),
            (name, None) => name,
        }
    }

    /// The parts of a feature's name: its column, and its value if it is a category.
    pub fn feature_origin(&self, index: u32) -> (String, Option<String>) {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match self.dictionary.key(index) {
            None => (format!("feature {index}"), None),
            Some(Key::Number(bucket)) if self.hash_bits.is_some() => {
                (format!("bucket {bucket}"), None)
            }
            Some(Key::Number(number)) => (number.to_string(), None),
            Some(Key::Name(name)) => (text(name), None),
            Some(Key::Category(at, [SUFFIX_MARK, suffix @ ..])) => {
                (format!("{}{}", self.columns[at as usize].name, text(suffix)), None)
            }
            Some(Key::Category(at, value)) => {
                (self.columns[at as usize].name.to_string(), Some(text(value)))
            }
        }
    }

    /// What the feature of this index was made from.
    pub fn origin(&self, index: u32) -> Origin {
        let Some(Key::Category(at, text)) = self.dictionary.key(index) else {
            return Origin::Number(index);
        };
        let (at, suffix) = (at as usize, text.strip_prefix(&[SUFFIX_MARK]));
        match suffix.map(|suffix| self.crossed_with(at, suffix)) {
            Some(Some(second)) => Origin::Cross(at, second),
            Some(None) if self.column_of_distance(index).is_some() => Origin::Number(index),
            Some(None) if self.columns[at].kind == Kind::Text => Origin::Word(at, index),
            _ => Origin::Column(at),
        }
    }

    /// The name of the column that a feature comes from; of a cross, the first.
    pub fn column_of(&self, origin: Origin) -> String {
        match origin {
            Origin::Number(index) => {
                let hashed = self
                    .hash_bits
                    .and_then(|_| self.columns.iter().find(|column| column.index == Some(index)));
                hashed.map_or_else(|| self.feature_origin(index).0, |column| column.name.clone())
            }
            Origin::Column(at) | Origin::Word(at, _) | Origin::Cross(at, _) => {
                self.columns[at].name.clone()
            }
        }
    }

    /// The name of the categorical column that rows call `group`, or of the label's for none.
    pub fn column_of_group(&self, group: Option<u32>) -> Option<&str> {
        let Some(group) = group else { return self.label_column() };
        self.columns.iter().find(|column| column.group == Some(group)).map(|column| &*column.name)
    }

    /// The categorical column that rows call `group`.
    pub fn origin_of_group(&self, group: u32) -> Option<Origin> {
        self.columns.iter().position(|column| column.group == Some(group)).map(Origin::Column)
    }

    /// What a feature says of its column: a category, a word, or such as `weekday=Mon`.
    pub fn value_of(&self, index: u32) -> Option<String> {
        let Some(Key::Category(_, [SUFFIX_MARK, b':' | b'=', text @ ..] | text)) =
            self.dictionary.key(index)
        else {
            return None;
        };
        Some(String::from_utf8_lossy(text).into_owned())
    }
}
