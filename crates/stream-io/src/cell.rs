//! One value of a row, before its column gives it a meaning.

use std::borrow::Cow;

use crate::error::{InputError, Result, quote};
use crate::{Decimal, number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Missing,
    Number(f64),
    Flag(bool),
    /// Text that its source declares to be text.
    Text(&'a [u8]),
    /// Text that may spell a number or a missing value, with the decimal mark of its file.
    Written(&'a [u8], Option<Decimal>),
}

impl<'a> Cell<'a> {
    pub(crate) fn written(text: &'a [u8]) -> Self {
        Self::Written(text, Some(Decimal::Point))
    }

    /// The cell of a whole number, unless an `f64` would lose some of its digits.
    #[inline]
    pub(crate) fn exact(whole: i128) -> Option<Self> {
        (whole.unsigned_abs() <= 1 << 53).then_some(Self::Number(whole as i64 as f64))
    }

    #[inline]
    pub(crate) fn is_missing(self) -> bool {
        match self {
            Self::Missing => true,
            Self::Number(value) => value.is_nan(),
            Self::Flag(_) => false,
            Self::Text(text) => text.is_empty(),
            Self::Written(text, _) => spells_missing(text),
        }
    }

    /// The value in a numeric column: NaN if it is missing, and nothing if it is text.
    #[inline]
    pub(crate) fn as_number(self) -> Option<f64> {
        let (text, mark) = match self {
            Self::Missing => return Some(f64::NAN),
            Self::Number(value) => return Some(value),
            Self::Flag(flag) => return Some(f64::from(flag)),
            Self::Text(text) => (text.trim_ascii(), Some(Decimal::Point)),
            Self::Written(text, mark) => (text, mark),
        };
        // These stand for no number, but may well be a category.
        let is_placeholder =
            matches!(text, b"None" | b"-" | b"--" | b"." | b"\xe2\x80\x93" | b"\xe2\x80\x94");
        if is_placeholder || spells_missing(text) {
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
        let advice = if is_infinite {
            "a finite number; correct it, or write NaN for a missing value"
        } else if number::written(&text, None).is_some() {
            "a number with the file's decimal mark; correct it, or set the mark with --decimal"
        } else {
            "a number; correct it, or name the column in --categorical or --drop"
        };
        InputError::bad_row(format!("{} is not {advice}", quote(text)))
    }

    #[inline]
    pub(crate) fn text(self) -> Cow<'a, [u8]> {
        match self {
            Self::Missing => Cow::Borrowed(b""),
            Self::Number(value) => Cow::Owned((value + 0.0).to_string().into_bytes()),
            Self::Flag(flag) => Cow::Borrowed(if flag { b"true" } else { b"false" }),
            Self::Text(text) | Self::Written(text, _) => Cow::Borrowed(text),
        }
    }

    /// The category that the cell names, in the spelling that all formats share: programs
    /// disagree on `True` or `true`, and on `7.0` or `7`.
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
            other => other,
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

#[inline]
fn spells_missing(text: &[u8]) -> bool {
    matches!(
        text,
        b"" | b"?"
            | b"NA"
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

/// Whether `text` is a calendar date or a time of day, in any of the common spellings.
pub(crate) fn is_date(text: &[u8]) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    if !(4..=48).contains(&text.len()) {
        return false;
    }
    let text = String::from_utf8_lossy(text).to_ascii_lowercase();
    let numbers: Vec<&str> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let mut names_month = false;
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        if word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(word)) {
            names_month = true;
        } else if !is_date_filler(word) {
            return false;
        }
    }
    let lengths: Vec<usize> = numbers.iter().map(|run| run.len()).collect();
    let count = |mark: char| text.matches(mark).count();
    let within = |at: usize, most: u32| numbers[at].parse().is_ok_and(|n| (1..=most).contains(&n));
    let has_clock = count(':') > 0;
    let day_alone = lengths.len() == 3 && ['-', '/', '.'].iter().any(|&mark| count(mark) >= 2);
    match lengths[..] {
        [1 | 2 | 4, 1 | 2 | 4, ..] if names_month => true,
        [4, 1 | 2, 1 | 2, ..] if day_alone || has_clock => within(1, 12) && within(2, 31),
        [1 | 2, 1 | 2, 2 | 4, ..] if day_alone => within(0, 31) && within(1, 31),
        [1 | 2, 1 | 2, 2 | 4, _, ..] | [1 | 2, 2, ..] => has_clock,
        [8, 4 | 6, ..] => text.as_bytes().get(8) == Some(&b't'),
        _ => false,
    }
}

fn is_date_filler(word: &str) -> bool {
    const DAYS: [&str; 7] =
        ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    const MARKS: &str = "t z am pm st nd rd th of at utc gmt cet cest bst est edt cst cdt mst mdt \
                         pst pdt ist jst 年 月 日";
    MARKS.split(' ').any(|mark| mark == word)
        || (word.len() >= 3 && DAYS.iter().any(|day| day.starts_with(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_told_from_other_text() {
        let dates = "2024-01-31|31/01/2024|1/31/24|31.01.2024|2024-01-31T10:00:00.5+01:00|\
                     Jan 31, 2024|31-Jan-24|Wednesday, 31st January 2024|1/31/2024 9:05 PM|09:05|\
                     20240131T100000Z";
        for text in dates.split('|') {
            assert!(is_date(text.as_bytes()), "{text}");
        }
        for text in "may|mon|10.0.0.12|1.2.3|18-24|555-12-3456|basic.4y|12.5|mar1".split('|') {
            assert!(!is_date(text.as_bytes()), "{text}");
        }
    }
}
