//! The task of a stream, from its first labels.

use std::collections::HashMap;

use stream_core::{MAX_CLASSES, Task};

use crate::cell::Cell;
use crate::codes::Spellings;
use crate::schema::{class_key, usual_side};

const ENOUGH_LABELS: usize = 1000;
/// So far into a file are labels looked at: less far, once there are a few.
const MOST_BYTES: usize = 32 << 20;
const FEW_LABELS: usize = 100;
const MOST_BYTES_WITH_A_FEW: usize = 4 << 20;
/// Up to so many whole numbers are classes, or the larger count if they run up from 0 or 1.
const MOST_NUMBERED_CLASSES: usize = 20;
const MOST_CODES: usize = 100;

#[derive(Default)]
pub(crate) struct LabelSurvey {
    labels: usize,
    /// Those from the first that differed from the others.
    varied_labels: usize,
    values: HashMap<Vec<u8>, Seen>,
    spellings: Spellings,
    /// Whether the input declares its labels to be categories.
    pub(crate) is_nominal: bool,
}

struct Seen {
    count: usize,
    /// NaN for a dash or the like, which stands for no number.
    number: Option<f64>,
    side: Option<bool>,
}

impl LabelSurvey {
    pub(crate) fn add(&mut self, cell: Cell<'_>) {
        if cell.is_missing() {
            return;
        }
        self.labels += 1;
        if let Some(number) = cell.as_number().filter(|number| !number.is_nan()) {
            self.spellings.add(cell, number);
        }
        let seen = self.values.entry(class_key(cell).into_owned()).or_insert_with(|| Seen {
            count: 0,
            number: match cell {
                Cell::Flag(_) => None,
                cell => cell.as_number(),
            },
            side: usual_side(cell),
        });
        seen.count += 1;
        self.varied_labels += usize::from(self.values.len() > 1);
    }

    /// Whether it wants more labels, after so many bytes of a file. It looks on while they are
    /// mostly distinct, as they may be identifiers, and past one or two odd values, as the rows may
    /// be sorted by class or begin with zeros.
    pub(crate) fn wants_more(&self, bytes: usize) -> bool {
        let distinct = self.values.len();
        let is_clear = || match distinct {
            ..=2 => [false, true].iter().all(|&side| self.count(|v| v.side == Some(side)) > 0),
            _ => 2 * distinct <= self.labels,
        };
        bytes < if self.labels < FEW_LABELS { MOST_BYTES } else { MOST_BYTES_WITH_A_FEW }
            && !self.has_too_many_classes()
            && (self.varied_labels < ENOUGH_LABELS || !is_clear())
    }

    pub(crate) fn has_too_many_classes(&self) -> bool {
        self.values.len() > MAX_CLASSES
    }

    fn count(&self, test: impl Fn(&Seen) -> bool) -> usize {
        self.values.values().filter(|seen| test(seen)).map(|seen| seen.count).sum()
    }

    /// The task, and the reason for it.
    pub(crate) fn task(&self) -> (Task, &'static str) {
        let has_fraction = self.count(|v| v.number.is_some_and(|n| n.fract().abs() > 0.0)) > 0;
        let words = self.count(|seen| seen.number.is_none());
        let are_names = self.is_nominal || self.spellings.are_codes();
        let are_numbers = !are_names && words < self.labels && words <= 1 + self.labels / 20;
        let spellings: std::collections::HashSet<_> =
            self.values.keys().map(|key| String::from_utf8_lossy(key).to_lowercase()).collect();
        // A slow pipe has shown only a row or two, which is no sign of there being two values.
        let is_too_early = are_numbers && has_fraction && self.labels <= 2;
        if self.labels == 0 {
            (Task::Binary, "no label is among the first rows")
        } else if spellings.len() <= 2 && !is_too_early {
            (Task::Binary, "the first labels have no more than two values")
        } else if self.is_binary() {
            (Task::Binary, "nearly all the first labels are a usual pair, such as 0 and 1")
        } else if are_numbers && has_fraction {
            (Task::Regression, "the first labels are numbers with fractions")
        } else if are_numbers && self.are_quantities() {
            (Task::Regression, "the first labels are numbers with many values")
        } else {
            (Task::Multiclass, "the first labels are more than two classes")
        }
    }

    /// Whether they are a usual pair but for a few strays. Words may be mixed, as `Y` with `yes`,
    /// but -1, 0 and 1 are three classes.
    fn is_binary(&self) -> bool {
        let is_word = |seen: &Seen| seen.number.is_none_or(f64::is_nan);
        let words = self.count(|seen| is_word(seen) && seen.side.is_some());
        let count_of = |number: f64| self.count(|seen| seen.number == Some(number));
        let (ones, partners) = (count_of(1.0), [0.0, -1.0, 2.0].map(count_of));
        let partners = partners.into_iter().max().unwrap_or(0);
        let strays = self.labels - words - ones - partners;
        let stray_numbers = self.count(|seen| !is_word(seen)) - ones - partners;
        let typos = self.count(|seen| seen.count == 1).min(strays);
        let are_few =
            strays <= 1 + self.labels / 50 || (typos == strays && 10 * strays <= self.labels);
        // Among many zeros, a rare 1 is an amount like any other.
        let is_pair = words > 0 || stray_numbers <= ones.min(partners);
        let is_sample_enough = 2 * strays < self.labels;
        are_few && is_pair && is_sample_enough
    }

    /// Whether whole numbers measure something, and are not the codes of classes.
    fn are_quantities(&self) -> bool {
        let numbers = || self.values.values().filter(|v| v.number.is_some_and(|n| !n.is_nan()));
        let (distinct, largest) = (
            numbers().count(),
            numbers().filter_map(|v| v.number).fold(0.0, |m, n| n.abs().max(m)),
        );
        let are_codes = distinct <= MOST_CODES && largest <= 1.15 * distinct as f64 + 1.0;
        // The commonest is left out, as it may be the 0 of rows where nothing was sold.
        let others = self.labels - numbers().map(|seen| seen.count).max().unwrap_or(0);
        let are_mostly_distinct = 2 * distinct.saturating_sub(1) > others;
        !are_codes && (distinct > MOST_NUMBERED_CLASSES || are_mostly_distinct)
    }
}
