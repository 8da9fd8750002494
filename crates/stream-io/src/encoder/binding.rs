//! Matches a whole table in memory to a schema, before any of its rows is encoded.

use std::collections::HashSet;

use stream_core::Message;

use super::Encoder;
use crate::error::{InputError, Result, list};
use crate::kind::Kind;
use crate::{Schema, number};

impl Encoder {
    /// Refuses a frame that lacks a column, as a file would be refused. Returns whether each column
    /// is to be pushed, and a warning. `has_times` says that times are given beside the frame.
    pub fn bind_named(
        &self,
        names: &[&str],
        has_times: bool,
        schema: &Schema,
    ) -> Result<(Vec<bool>, Option<Message>)> {
        let mut present = HashSet::new();
        let repeated = list(names.iter().copied().filter(|name| !present.insert(*name)));
        if !repeated.is_empty() {
            return Err(InputError::new(format!("more than one column is named {repeated}")));
        }
        let absent = list(self.awaited(schema).filter(|name| !present.contains(name)));
        if !absent.is_empty() {
            let found = list(names.iter().copied());
            return Err(InputError::new(format!("there is no column {absent}; there are {found}")));
        }
        if let Some(fault) = schema.mismatch(names, |kind| kind == Kind::Time && !has_times) {
            return Err(InputError::new(fault));
        }
        let is_trained = schema.feature_columns().next().is_some();
        let is_wanted = |name: &str| {
            !is_trained
                || schema.knows(name)
                || number::index(name.as_bytes()).is_some()
                || self.declared.iter().any(|(declared, _)| declared == name)
        };
        let warning = Schema::warning_of_untrained(names.iter().copied().filter(|n| !is_wanted(n)));
        let warning =
            warning.or_else(|| schema.warning_of_lost_clock(names).filter(|_| !has_times));
        let warning = warning.or_else(|| schema.warning_of_lost_dates(names));
        Ok((names.iter().map(|name| is_wanted(name)).collect(), warning))
    }

    /// Refuses an array of `width` numbered columns, unless they can be the model's. If it
    /// `may_be_wider`, as a sparse matrix may, the features' numbers are not looked at.
    pub fn bind_numbered(&self, width: u64, may_be_wider: bool, schema: &Schema) -> Result<()> {
        let number = |name: &str| number::index(name.as_bytes());
        let named = if schema.hash_bits.is_none() { schema.feature_count() as u32 } else { 0 };
        let mut features = (0..named).map(|index| schema.feature_name(index));
        let first = features.clone().next().filter(|name| number(name).is_none());
        let first = first.filter(|_| schema.feature_columns().next().is_none());
        let wanted = schema.feature_columns().chain(first.as_deref()).chain(self.awaited(schema));
        let missing = list(wanted.filter(|name| number(name).is_none_or(|index| index >= width)));
        if !missing.is_empty() {
            return Err(InputError::new(format!(
                "the model needs the columns {missing}, and these {width} are numbered from 0; \
                 give it a table that has them"
            )));
        }
        let is_beyond = |name: &String| number(name) >= Some(width) && schema.has_feature(name);
        match (!may_be_wider).then(|| features.find(is_beyond)).flatten() {
            Some(name) => Err(InputError::new(format!(
                "there are {width} columns, and the model was trained with one at index {name}"
            ))),
            None => Ok(()),
        }
    }

    /// A copy of `schema` with the columns that the options name and no row has had, if there are
    /// any. A model that is saved with it keeps those options.
    pub fn schema_with_awaited(&self, schema: &Schema) -> Option<Schema> {
        self.awaited(schema).next()?;
        let mut whole = schema.clone();
        for (name, kind) in &self.declared {
            if whole.columns.position(name.as_bytes()).is_none() {
                whole.declare(name, *kind).ok()?;
            }
        }
        Some(whole)
    }

    fn awaited<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a str> {
        self.declared.iter().map(|(name, _)| &**name).filter(|name| !schema.knows(name))
    }
}
