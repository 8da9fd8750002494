//! The kind of a column, from its first values.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::bind::{Heading, ID_DOUBT};
use crate::cell::Cell;
use crate::date::is_date;
use crate::error::quote;
use crate::schema::Kind;
use crate::time_cell::order_shown_by;

#[derive(Clone, Default)]
pub(crate) struct Survey {
    numbers: Tally,
    texts: Tally,
    /// The texts without their letter case and closing punctuation.
    plain_texts: Tally,
    dates: usize,
    date_order: Option<&'static str>,
    first_text: Option<String>,
    last_number: Option<f64>,
    /// How many numbers were one more than the number before.
    steps_of_one: usize,
    has_fraction: bool,
}

#[derive(Clone, Default)]
struct Tally {
    count: usize,
    distinct: HashSet<u64, FixedState>,
}

impl Tally {
    fn add(&mut self, hash: u64) {
        self.count += 1;
        self.distinct.insert(hash);
    }
}

impl Survey {
    pub(crate) fn add(&mut self, cell: Cell<'_>) {
        let number = match cell {
            Cell::Flag(_) => None,
            // Either mark will do: a number with the wrong one is a bad row and not a category.
            Cell::Written(text, _) => Cell::Written(text, None).as_number(),
            _ => cell.as_number(),
        };
        match number {
            Some(number) if number.is_nan() => {}
            Some(number) => {
                self.numbers.add(number.to_bits());
                self.steps_of_one += usize::from(self.last_number == Some(number - 1.0));
                self.has_fraction |= number.fract() != 0.0;
                self.last_number = Some(number);
            }
            None => {
                let text = cell.category().unwrap_or_default();
                self.texts.add(FixedState::default().hash_one(&text));
                let mut plain = text.to_ascii_lowercase();
                plain.pop_if(|last| *last == b'.');
                self.plain_texts.add(FixedState::default().hash_one(plain));
                // A column that is mostly other text need not be searched any further.
                if self.texts.count <= 2 * self.dates + 8 {
                    self.note_any_date(&text);
                }
                self.first_text.get_or_insert_with(|| quote(text));
            }
        }
    }

    fn note_any_date(&mut self, text: &[u8]) {
        if is_date(text) {
            self.dates += 1;
            if self.date_order.is_none() {
                self.date_order = str::from_utf8(text).ok().and_then(order_shown_by);
            }
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        let Self { numbers, texts, .. } = self;
        // A few words among numbers are faults, to be reported as bad rows. Codes that happen to
        // look like numbers come with more spellings that do not, or with many rows that do not.
        let text_is_stray = match texts.count {
            0 => true,
            1 => numbers.count > 0,
            _ => texts.distinct.len() <= numbers.distinct.len() && 4 * texts.count <= numbers.count,
        };
        if numbers.count + texts.count == 0 {
            Kind::Undecided
        } else if 2 * self.dates > numbers.count + texts.count {
            Kind::Date
        } else if text_is_stray {
            Kind::Numeric
        } else {
            Kind::Categorical
        }
    }

    pub(crate) fn into_heading(self, name: String) -> Heading {
        let doubt = if self.looks_like_id(&name) {
            Some(ID_DOUBT.to_owned())
        } else if self.kind() == Kind::Categorical
            && self.numbers.distinct.len() > self.texts.distinct.len()
        {
            let text = self.first_text.as_deref().unwrap_or_default();
            Some(format!(
                "mixes numbers with text such as {text}, and is read as categories; if that text \
                 stands for a missing number, empty those cells"
            ))
        } else if self.plain_texts.distinct.len() < self.texts.distinct.len() {
            Some("has values that differ only in letter case or a full stop, and are read as different categories".to_owned())
        } else {
            None
        };
        Heading { name, kind: self.kind(), doubt, date_order: self.date_order }
    }

    fn looks_like_id(&self, name: &str) -> bool {
        const ENOUGH_ROWS: usize = 20;
        let count = self.numbers.count + self.texts.count;
        let all_differ = self.numbers.distinct.len() + self.texts.distinct.len() == count;
        let lower = name.to_lowercase();
        let is_called_id = lower == "id"
            || ["_id", " id", ".id", "-id"].iter().any(|end| lower.ends_with(end))
            || ["Id", "ID"].iter().any(|end| name.ends_with(end));
        let counts_rows = 10 * self.steps_of_one >= 9 * count;
        let is_unique_text = self.kind() == Kind::Categorical;
        (all_differ && count > 0 && !self.has_fraction)
            && (is_called_id || (count >= ENOUGH_ROWS && (counts_rows || is_unique_text)))
    }
}
