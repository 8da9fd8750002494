//! What stands before the first bar of a line.

use crate::cell::Cell;
use crate::error::{InputError, Result, quote, utf8};
use crate::formats::words::{split_once, words};
use crate::number;

pub(super) struct Head<'a> {
    pub label: Cell<'a>,
    pub weight: f64,
    pub tag: Option<&'a str>,
    pub doubt: Option<&'static str>,
}

impl<'a> Head<'a> {
    pub(super) fn parse(text: &'a [u8], has_bar: bool) -> Result<Self> {
        // As in Vowpal Wabbit, what precedes a tab is no part of the line, unless it is all there is.
        let after_tab = split_once(text, b'\t').map(|(_, rest)| rest);
        let text = after_tab.filter(|rest| !rest.trim_ascii().is_empty()).unwrap_or(text);
        let touches_bar = has_bar && text.last().is_some_and(|byte| !byte.is_ascii_whitespace());
        let mut fields = words(text);
        let last = fields.clone().next_back();
        let tag = last.filter(|word| touches_bar || word.starts_with(b"'"));
        if tag.is_some() {
            fields.next_back();
        }
        let (label, weight, initial) = (fields.next(), fields.next(), fields.next());
        let is_number = |word: &[u8]| number::plain(word).is_some();
        if fields.next().is_some()
            || !initial.is_none_or(is_number)
            || !(has_bar || label.is_none_or(is_number))
        {
            return Err(InputError::bad_row(format!(
                "{} is not a label, weight and 'tag; put a | before the features",
                quote(text.trim_ascii())
            )));
        }
        let doubt = if label.is_none() && tag.is_some_and(is_number) {
            Some("a number that touches the | is a tag and not a label; put a space after a label")
        } else {
            initial.and(Some("initial predictions, the third number before the |, are ignored"))
        };
        Ok(Self {
            label: label.map_or(Cell::Missing, Cell::of_word),
            weight: weight.map_or(Ok(1.0), |word| Cell::of_word(word).weight())?,
            tag: tag.map(|tag| utf8(tag.strip_prefix(b"'").unwrap_or(tag))).transpose()?,
            doubt,
        })
    }
}
