//! The one feature that a number or a category gives.

use std::borrow::Cow;

use stream_core::Feature;

use super::{Key, Schema};
use crate::cell::Cell;
use crate::error::Result;
use crate::kind::Kind;
use crate::sink::Sink;

impl Schema {
    /// Adds the feature, if any, that `cell` gives the column at `at`.
    #[inline]
    pub(crate) fn encode(&mut self, at: usize, cell: Cell<'_>, sink: &mut impl Sink) -> Result<()> {
        self.observe(at, cell);
        self.encode_observed(at, cell, sink)
    }

    /// The same, for a cell that has already been given to [`observe`](Self::observe).
    #[inline]
    pub(crate) fn encode_observed(
        &mut self,
        at: usize,
        cell: Cell<'_>,
        sink: &mut impl Sink,
    ) -> Result<()> {
        self.encode_unnamed(at, cell, sink).map_err(|error| error.in_column(&self.columns[at].name))
    }

    #[inline]
    fn encode_unnamed(&mut self, at: usize, cell: Cell<'_>, sink: &mut impl Sink) -> Result<()> {
        match self.columns[at].kind {
            Kind::Numeric | Kind::MostlyNumeric | Kind::Undecided => {
                let value = self.number_in(at, cell)?;
                if value != 0.0 {
                    let index = self.columns[at].index.map_or_else(|| self.index_column(at), Ok)?;
                    sink.number(index, value);
                }
            }
            Kind::Categorical => {
                if let Some(value) = self.category_in(at, cell) {
                    let (index, tag) = self.intern_or_share(Key::Category(at as u32, &value))?;
                    let group = *self.columns[at].group.get_or_insert_with(|| {
                        self.just_numbered.push(at);
                        self.group_count += 1;
                        self.group_count - 1
                    });
                    sink.category(index, Feature::tagged(group, tag));
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn number_in(&self, at: usize, cell: Cell<'_>) -> Result<f64> {
        cell.finite_or_missing().or_else(|error| match cell.category().as_deref() {
            Some(b"true") => Ok(1.0),
            Some(b"false") => Ok(0.0),
            _ if self.columns[at].kind == Kind::MostlyNumeric => Ok(f64::NAN),
            _ => Err(error),
        })
    }

    /// The category that `cell` names, in the spelling that the column knows it by. Programs
    /// disagree on whether a bool is `true` or `1`, and on whether `NA` is a value.
    #[inline]
    pub(crate) fn category_in<'a>(&self, at: usize, cell: Cell<'a>) -> Option<Cow<'a, [u8]>> {
        let knows = |value: &[u8]| self.find(Key::Category(at as u32, value)).is_some();
        let Some(value) = cell.category() else {
            let Cell::MissingWord(word) = cell else { return None };
            let may_be_known = self.missing_words.chosen().is_none() && self.hash_bits.is_none();
            return (may_be_known && knows(word)).then_some(Cow::Borrowed(word));
        };
        let other_spelling: &[u8] = match &*value {
            b"1" => b"true",
            b"0" => b"false",
            b"true" => b"1",
            b"false" => b"0",
            _ => return Some(value),
        };
        Some(if !knows(&value) && knows(other_spelling) {
            Cow::Borrowed(other_spelling)
        } else {
            value
        })
    }

    #[cold]
    fn index_column(&mut self, at: usize) -> Result<u32> {
        let key = self.stored(Key::named(self.columns[at].name.as_bytes()));
        let index = self.dictionary.intern(key)?;
        self.columns[at].index = Some(index);
        self.just_numbered.push(at);
        Ok(index)
    }
}
