//! From a feature back to the user's own columns.

use stream_core::RowBuf;

use super::derived::SUFFIX_MARK;
use super::{Key, Kind, Schema};
use crate::Encoder;
use crate::error::Result;

/// What a feature was made from. A column is given by its position in the schema.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The feature of this index is a column by itself.
    Number(u32),
    /// A category of this column, or a part of its calendar.
    Column(usize),
    /// A word of this column, with its index.
    Word(usize, u32),
    /// A cross of two columns.
    Cross(usize, usize),
}

impl Schema {
    /// What the feature of this index was made from.
    #[doc(hidden)]
    pub fn origin(&self, index: u32) -> Origin {
        let key = ((index as usize) < self.feature_count()).then(|| self.dictionary.key(index));
        let Some(Key::Category(at, text)) = key else { return Origin::Number(index) };
        let (at, suffix) = (at as usize, text.strip_prefix(&[SUFFIX_MARK]));
        match suffix.map(|suffix| self.crossed_with(at, suffix)) {
            Some(Some(second)) => Origin::Cross(at, second),
            Some(None) if self.columns[at].kind == Kind::Text => Origin::Word(at, index),
            _ => Origin::Column(at),
        }
    }

    /// The name of the column that a feature comes from; of a cross, the first.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn column_of_group(&self, group: Option<u32>) -> Option<&str> {
        let Some(group) = group else { return self.columns.of_kind(Kind::Label).last() };
        self.columns.iter().find(|column| column.group == Some(group)).map(|column| &*column.name)
    }

    /// What a feature says of its column: a category, a word, or such as `weekday=Mon`.
    #[doc(hidden)]
    pub fn value_of(&self, index: u32) -> Option<String> {
        let key = ((index as usize) < self.feature_count()).then(|| self.dictionary.key(index));
        let Some(Key::Category(_, [SUFFIX_MARK, b':' | b'=', text @ ..] | text)) = key else {
            return None;
        };
        Some(String::from_utf8_lossy(text).into_owned())
    }
}

impl Encoder {
    /// As [`preview`](Self::preview), and shows the row to `look` while the schema can still name
    /// what is new in it.
    #[doc(hidden)]
    pub fn preview_with<T>(
        &mut self,
        schema: &mut Schema,
        look: impl FnOnce(&Schema, &RowBuf) -> T,
    ) -> Result<T> {
        let (mark, mut row) = (schema.mark(), RowBuf::default());
        let seen = self.grow(schema, &mut row).map(|()| look(schema, &row));
        schema.roll_back(mark);
        self.clear();
        seen
    }
}
