//! What a program with its rows in memory asks of a schema, to check them before it learns any.

use super::{Key, Kind, Schema};
use crate::cell::Cell;
use crate::error::Result;
use crate::{ReadOptions, Value};

impl Schema {
    /// A schema with these labels and nothing else, on which to try out labels.
    pub fn labels_only(&self) -> Self {
        let (labels, classes) = (self.labels.clone(), self.classes.clone());
        Self { task: self.task, labels, classes, ..Self::default() }
    }

    /// As [`label`](Self::label), with two rules for values that a program gives: true is the same
    /// as 1, and a bool names a class as a prediction does, whatever the classes are called.
    #[doc(hidden)]
    #[inline]
    pub fn label_in_memory(&mut self, value: Value<'_>) -> Result<Option<bool>> {
        let bit = match value {
            Value::Flag(flag) => flag,
            Value::Number(number) if number == 0.0 || number == 1.0 => number == 1.0,
            _ => return self.label(value),
        };
        let is_called =
            |side, word| self.class_name(side).is_some_and(|name| name.eq_ignore_ascii_case(word));
        if is_called(true, "false") {
            return Ok(Some(!bit));
        }
        let is_flag = matches!(value, Value::Flag(_));
        let names_a_class = is_flag && self.class_name(bit).is_some();
        if names_a_class || is_called(true, "true") || is_called(false, "false") {
            return Ok(Some(bit));
        }
        let side = self.label(Value::Number(f64::from(bit)))?;
        Ok(if is_flag { Some(bit) } else { side })
    }

    /// A row's weight, by the rules for a file's column of weights.
    #[doc(hidden)]
    #[inline]
    pub fn weight(given: f64) -> Result<f64> {
        Cell::Number(given).weight()
    }

    /// What has turned out about the columns and the labels since the last call.
    #[doc(hidden)]
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The columns of dates, besides the clock, that give features.
    #[doc(hidden)]
    pub fn calendar_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.of_kind(Kind::Calendar)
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

    /// The options about labels, columns and hashing that this schema stands for.
    pub fn options(&self) -> ReadOptions {
        let settled = |kind| {
            let columns = self.columns.iter().filter(|c| c.kind == kind && c.guess.is_none());
            columns.map(|column| column.name.clone()).collect()
        };
        let positive = self.class_name(true).filter(|_| self.labels.one_against_rest);
        ReadOptions {
            positive: positive.map(str::to_owned),
            drop: settled(Kind::Dropped),
            categorical: settled(Kind::Categorical),
            text: settled(Kind::Text),
            calendar: settled(Kind::Calendar),
            cross: self.crosses.clone(),
            time: self.named_clock().map(str::to_owned),
            date_format: self.date_format.clone(),
            hash_bits: self.hash_bits,
            ..ReadOptions::default()
        }
    }
}
