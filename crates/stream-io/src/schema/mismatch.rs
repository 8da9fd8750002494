//! Whether a table, in a file or in memory, has the columns that a model was trained on.

use std::collections::HashSet;

use stream_core::{Message, message};

use super::{Key, Schema};
use crate::error::{list, quote};
use crate::kind::Kind;

impl Schema {
    pub(crate) fn has_feature(&self, name: &str) -> bool {
        match self.columns.position(name.as_bytes()) {
            Some(at) => self.columns[at].kind.is_feature() || self.columns[at].kind.is_clock(),
            None => self.hash_bits.is_none() && self.find(Key::named(name.as_bytes())).is_some(),
        }
    }

    /// What is wrong with a table of these columns, which must have the features and every column
    /// of a kind that `is_needed`.
    pub(crate) fn mismatch(
        &self,
        names: &[&str],
        is_needed: impl Fn(Kind) -> bool,
    ) -> Option<Message> {
        let present: HashSet<&str> = names.iter().copied().collect();
        let needed = self.columns.iter().filter(|c| c.kind.is_feature() || is_needed(c.kind));
        let missing =
            list(needed.map(|column| &*column.name).filter(|name| !present.contains(name)));
        let found = list(names.iter().copied());
        if !missing.is_empty() {
            return Some(message!(
                "the model was trained with columns that are missing here: {}. The columns here \
                 are {}; add or rename them",
                missing,
                found
            ));
        }
        let shares_none = self.hash_bits.is_none()
            && self.feature_count() > 0
            && !names.iter().any(|name| self.has_feature(name));
        shares_none.then(|| {
            let example = quote(self.feature_name(0));
            message!(
                "the model knows none of the columns {}; its features have names like {}",
                found,
                example
            )
        })
    }

    /// Nobody asked for a clock that was found, so its lack is no error.
    pub(crate) fn warning_of_lost_clock(&self, names: &[&str]) -> Option<Message> {
        let clock = self.columns.of_kind(Kind::FoundClock).find(|name| !names.contains(name))?;
        Some(message!(
            "the model's clock, {}, is missing here, so these rows have no hour, weekday or month",
            quote(clock)
        ))
    }

    /// Nor is that of dates that nobody asked for.
    pub(crate) fn warning_of_lost_dates(&self, names: &[&str]) -> Option<Message> {
        let was_used = |name: &&str| {
            self.columns.position(name.as_bytes()).is_some_and(|at| self.has_distance(at))
        };
        let lost = self.inferred_date_columns().filter(|name| !names.contains(name));
        let lost = list(lost.filter(was_used));
        (!lost.is_empty()).then(|| {
            message!(
                "the model was trained with dates that are not here, and count as missing: {}",
                lost
            )
        })
    }

    pub(crate) fn warning_of_untrained<'a>(
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<Message> {
        let names = list(names);
        (!names.is_empty())
            .then(|| message!("left out, as the model was trained without: {}", names))
    }
}
