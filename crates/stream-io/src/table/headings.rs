//! The columns of an input, by name.

use std::collections::HashSet;

use stream_core::{Message, message, suggest};

use crate::error::{list, printable};
use crate::survey::Heading;

/// The names that mark a label column, the surest first.
pub(crate) const LABEL_NAMES: [&str; 5] = ["label", "_label", "class", "target", "y"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// Every row has these columns.
    Fixed,
    /// Rows name their own columns, and later rows may have others.
    Open { first_row_width: usize },
}

pub(super) fn rename_repeats(headings: &mut [Heading], warnings: &mut Vec<Message>) {
    let mut taken = HashSet::new();
    let mut renamed = Vec::new();
    for (position, heading) in headings.iter_mut().enumerate() {
        while !taken.insert(heading.name.clone()) {
            heading.name = format!("{}.{position}", heading.name);
            renamed.push(heading.name.clone());
        }
    }
    if !renamed.is_empty() {
        let names = list(renamed.iter().map(String::as_str));
        warnings.push(message!("some column names are repeated; the later ones are now {}", names));
    }
}

pub(super) fn find(headings: &[Heading], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    let exact = headings.iter().position(|heading| heading.name == name);
    exact.or_else(|| headings.iter().position(|heading| heading.name.to_lowercase() == lower))
}

pub(super) fn choices(headings: &[Heading], name: &str) -> String {
    let names: Vec<String> = headings.iter().map(|h| printable(h.name.as_bytes())).collect();
    suggest(name, names.iter().map(String::as_str))
}
