//! The words that stand for a missing value in a format that has no null.

use crate::cell::{Cell, is_usual_missing_word};
use crate::number::{self, Decimal};

/// The usual words, or those of `--missing`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MissingWords {
    chosen: Option<Vec<String>>,
    /// Those that are numbers, so that `-999` stands for `-999.0` too.
    numbers: Vec<f64>,
}

impl MissingWords {
    pub(crate) fn new(chosen: Option<&[String]>) -> Self {
        let words = || chosen.into_iter().flatten().map(|word| word.trim());
        let numbers = words().filter_map(|word| number::plain(word.as_bytes()));
        Self {
            chosen: chosen
                .map(|_| words().filter(|word| !word.is_empty()).map(str::to_owned).collect()),
            numbers: numbers.filter(|number| !number.is_nan()).collect(),
        }
    }

    pub(crate) fn chosen(&self) -> Option<&[String]> {
        self.chosen.as_deref()
    }

    /// Whether a cell that reads as a number may be one of them.
    pub(crate) fn may_be_numbers(&self) -> bool {
        let is_number = |word: &String| number::written(word.as_bytes(), None);
        self.chosen.iter().flatten().filter_map(is_number).any(f64::is_finite)
    }

    #[inline]
    pub(crate) fn cell<'a>(&self, text: &'a [u8], mark: Option<Decimal>) -> Cell<'a> {
        let is_missing = match &self.chosen {
            None => is_usual_missing_word(text),
            Some(words) => {
                words.iter().any(|word| word.as_bytes() == text)
                    || self.numbers.iter().any(|&n| number::written(text, mark) == Some(n))
            }
        };
        if is_missing { Cell::MissingWord(text) } else { Cell::Written(text, mark) }
    }
}
