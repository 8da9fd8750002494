//! What a program with its rows in memory asks of a schema, to check them before it learns any.

use super::{Key, Kind, Schema};
use crate::ReadOptions;

impl Schema {
    /// A schema with these labels and nothing else, on which to try out labels.
    pub fn labels_only(&self) -> Self {
        Self { labels: self.labels.clone(), ..Self::default() }
    }

    /// Whether there are columns of any kind. Arrays and LIBSVM files have only numbered features.
    pub fn has_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    /// Whether `name` is a column of any kind, or a feature.
    pub fn knows(&self, name: &str) -> bool {
        self.columns.position(name.as_bytes()).is_some()
            || (self.hash_bits.is_none() && self.find(Key::named(name.as_bytes())).is_some())
    }

    /// Whether `name` has been learned as a number, in which a zero is the same as no value at all.
    pub fn is_numeric(&self, name: &str) -> bool {
        let at = self.columns.position(name.as_bytes());
        at.map_or_else(|| self.knows(name), |at| self.columns[at].kind == Kind::Numeric)
    }

    /// The `positive`, `drop`, `categorical` and `hash_bits` that this schema stands for.
    pub fn options(&self) -> ReadOptions {
        let names = |kind| self.columns.of_kind(kind).map(str::to_owned).collect();
        let positive = self.class_name(true).filter(|_| self.labels.one_against_rest);
        ReadOptions {
            positive: positive.map(str::to_owned),
            drop: names(Kind::Dropped),
            categorical: names(Kind::Categorical),
            hash_bits: self.hash_bits,
            ..ReadOptions::default()
        }
    }
}
