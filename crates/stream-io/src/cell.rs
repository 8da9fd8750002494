//! One value of a row, before its column gives it a meaning.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use stream_core::{Message, Time, message};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::error::{InputError, Result, quote};
use crate::number::{self, Decimal};

/// The most columns of a table. It keeps a line of nothing but delimiters from filling memory.
pub(crate) const MAX_CELLS: usize = 1 << 20;

/// One value of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A number. NaN is a missing value, and infinity an error.
    Number(f64),
    /// A category; in a numeric column, it must spell a number.
    Text(&'a str),
    /// The category `true` or `false`; in a numeric column, 1 or 0.
    Flag(bool),
    /// A date or time. It is left out, unless the model has a clock.
    Time(Time),
    /// An unknown value, as opposed to zero.
    Missing,
}

impl<'a> From<Value<'a>> for Cell<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Text(text) => Self::Text(text.as_bytes()),
            Value::Flag(flag) => Self::Flag(flag),
            Value::Time(time) => Self::Time(time),
            Value::Missing => Self::Missing,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Cell<'a> {
    Missing,
    Number(f64),
    Flag(bool),
    Time(Time),
    /// Text that its source declares to be text.
    Text(#[serde(with = "serde_bytes", borrow)] &'a [u8]),
    /// Text that may spell a number, with the decimal mark of its file.
    Written(#[serde(with = "serde_bytes", borrow)] &'a [u8], Option<Decimal>),
    /// A word such as `NA` in a format that has no null. It is missing, unless the model knows it
    /// as a category or a class.
    MissingWord(#[serde(with = "serde_bytes", borrow)] &'a [u8]),
}

impl<'a> Cell<'a> {
    pub(crate) fn written(text: &'a [u8]) -> Self {
        Self::Written(text, Some(Decimal::Point))
    }

    /// A word of a line of LIBSVM or Vowpal Wabbit text, where a number is expected.
    #[inline]
    pub(crate) fn of_word(word: &'a [u8]) -> Self {
        if is_usual_missing_word(word) { Self::Missing } else { Self::written(word) }
    }

    /// As it is in CSV if `spells_nulls`, whatever its format.
    #[inline]
    pub(crate) fn spelling_nulls(self, spells_nulls: bool) -> Self {
        match self {
            Self::Written(text, _) if spells_nulls && is_usual_missing_word(text) => {
                Self::MissingWord(text)
            }
            cell => cell,
        }
    }

    /// Lends the cell of a whole number. A long one may be a code, so all its digits are kept.
    #[inline]
    pub(crate) fn with_whole<T>(whole: i128, take: impl FnOnce(Cell<'_>) -> T) -> T {
        if whole.unsigned_abs() <= 1 << 53 {
            take(Cell::Number(whole as i64 as f64))
        } else {
            take(Cell::written(whole.to_string().as_bytes()))
        }
    }

    #[inline]
    pub(crate) fn is_missing(self) -> bool {
        match self {
            Self::Missing | Self::MissingWord(_) => true,
            Self::Number(value) => value.is_nan(),
            Self::Flag(_) | Self::Time(_) => false,
            Self::Text(text) | Self::Written(text, _) => text.is_empty(),
        }
    }

    /// The value in a numeric column: NaN if it is missing, and nothing if it is text.
    #[inline]
    pub(crate) fn as_number(self) -> Option<f64> {
        let (text, mark) = match self {
            Self::Missing | Self::MissingWord(_) => return Some(f64::NAN),
            Self::Number(value) => return Some(value),
            Self::Flag(flag) => return Some(f64::from(flag)),
            Self::Time(_) => return None,
            Self::Text(text) => (text.trim_ascii(), Some(Decimal::Point)),
            Self::Written(text, mark) => (text, mark),
        };
        // These stand for no number, but may well be a category.
        let is_placeholder =
            matches!(text, b"" | b"None" | b"-" | b"--" | b"." | b"\xe2\x80\x93" | b"\xe2\x80\x94");
        if is_placeholder || is_usual_missing_word(text) {
            return Some(f64::NAN);
        }
        number::written(text, mark)
    }

    /// As [`as_number`](Self::as_number), refusing text and infinity.
    #[inline]
    pub(crate) fn finite_or_missing(self) -> Result<f64> {
        match self.as_number() {
            Some(value) if !value.is_infinite() => Ok(value),
            found => Err(self.not_finite(found.is_some())),
        }
    }

    #[cold]
    fn not_finite(self, is_infinite: bool) -> InputError {
        let text = self.text();
        let advice = if is_infinite && number::is_lettered(&text, f64::INFINITY) {
            message!("a finite number; correct it, or name a column of codes in {--categorical}")
        } else if is_infinite {
            message!("a finite number; correct it, or write NaN for a missing value")
        } else if number::written(&text, None).is_some() {
            wrong_mark()
        } else {
            message!(
                "a number; correct it, or start a new model with the column in {--categorical} or {--drop}"
            )
        };
        InputError::bad_row(message!("{} is not {}", quote(text), advice))
    }

    #[inline(always)]
    pub(crate) fn text(self) -> Cow<'a, [u8]> {
        match self {
            Self::Missing => Cow::Borrowed(b""),
            // Whole numbers are the usual codes, and much quicker to write as such.
            Self::Number(value) if value.abs() < 1e15 && value as i64 as f64 == value => {
                Cow::Owned((value as i64).to_string().into_bytes())
            }
            Self::Number(value) => Cow::Owned((value + 0.0).to_string().into_bytes()),
            Self::Flag(flag) => Cow::Borrowed(if flag { b"true" } else { b"false" }),
            Self::Time(time) => Cow::Owned(time.to_string().into_bytes()),
            Self::Text(text) | Self::Written(text, _) | Self::MissingWord(text) => {
                Cow::Borrowed(text)
            }
        }
    }

    /// The category that the cell names, in the spelling that all formats share: programs
    /// disagree on `True` or `true`, on `7.0` or `7`, and on how to compose an accent.
    #[inline]
    pub(crate) fn category(self) -> Option<Cow<'a, [u8]>> {
        if self.is_missing() {
            return None;
        }
        Some(match self.text() {
            Cow::Borrowed(b"True" | b"TRUE") => Cow::Borrowed(b"true"),
            Cow::Borrowed(b"False" | b"FALSE") => Cow::Borrowed(b"false"),
            Cow::Borrowed([whole @ .., b'.', b'0']) if number::index(whole).is_some() => {
                Cow::Borrowed(whole)
            }
            text if text.is_ascii() => text,
            text => match str::from_utf8(&text) {
                Ok(unicode) if is_nfkc_quick(unicode.chars()) != IsNormalized::Yes => {
                    Cow::Owned(unicode.nfkc().collect::<String>().into_bytes())
                }
                _ => text,
            },
        })
    }

    /// The weight of a row; 1 if it is missing.
    pub(crate) fn weight(self) -> Result<f64> {
        match self.as_number() {
            Some(weight) if weight.is_nan() => Ok(1.0),
            Some(weight) if weight >= 0.0 && weight.is_finite() => Ok(weight),
            _ => Err(InputError::bad_row(format!(
                "{} is not a row weight, which is a finite number, 0 or more",
                quote(self.text())
            ))),
        }
    }
}

/// What a number with the other decimal mark is not, and the remedy.
pub(crate) fn wrong_mark() -> Message {
    message!(
        "a number with the file's decimal mark; correct it[, or set the mark with {--decimal}]"
    )
}

/// A cell whose text is kept in a buffer elsewhere.
#[derive(Clone, Debug)]
pub(crate) enum HeldCell {
    Missing,
    Number(f64),
    Flag(bool),
    Time(Time),
    Text(Range<usize>),
    Written(Range<usize>),
}

/// Appends `text` to `buffer` and returns its place there.
#[inline]
pub(crate) fn keep(text: &[u8], buffer: &mut Vec<u8>) -> Range<usize> {
    buffer.extend_from_slice(text);
    buffer.len() - text.len()..buffer.len()
}

impl HeldCell {
    #[inline]
    pub(crate) fn new(cell: Cell<'_>, buffer: &mut Vec<u8>) -> Self {
        match cell {
            Cell::Missing | Cell::MissingWord(_) => Self::Missing,
            Cell::Number(number) => Self::Number(number),
            Cell::Flag(flag) => Self::Flag(flag),
            Cell::Time(time) => Self::Time(time),
            Cell::Text(text) => Self::Text(keep(text, buffer)),
            Cell::Written(text, _) => Self::Written(keep(text, buffer)),
        }
    }

    #[inline]
    pub(crate) fn get<'a>(&self, buffer: &'a [u8]) -> Cell<'a> {
        match self {
            Self::Missing => Cell::Missing,
            Self::Number(number) => Cell::Number(*number),
            Self::Flag(flag) => Cell::Flag(*flag),
            Self::Time(time) => Cell::Time(*time),
            Self::Text(range) => Cell::Text(&buffer[range.clone()]),
            Self::Written(range) => Cell::written(&buffer[range.clone()]),
        }
    }
}

#[inline]
pub(crate) fn is_usual_missing_word(text: &[u8]) -> bool {
    matches!(
        text,
        b"?" | b"NA"
            | b"NaN"
            | b"nan"
            | b"NAN"
            | b"N/A"
            | b"n/a"
            | b"#N/A"
            | b"<NA>"
            | b"null"
            | b"NULL"
            | b"\\N"
    )
}
