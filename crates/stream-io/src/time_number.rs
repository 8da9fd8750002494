//! Times that are written as numbers: Unix time, a spreadsheet's days, or a date's digits.

use std::ops::Range;

use stream_core::{Time, message};

use crate::error::{InputError, Result, quote};

pub(crate) const UNIX_MILLISECONDS: &str = "unix-ms";
const SPREADSHEET_DAYS: &str = "excel";
/// The units of Unix time, with their microseconds. A number is in the first that puts it before
/// the year 5138.
const UNIX_UNITS: [(&str, f64); 4] =
    [("unix", 1e6), (UNIX_MILLISECONDS, 1e3), ("unix-us", 1.0), ("unix-ns", 1e-3)];
const LATEST_MICROS: f64 = 1e17;
/// 9999-12-31 in any zone.
const LAST_DAY_MICROS: Range<f64> = 2.534_021e17..2.534_024e17;
/// A spreadsheet's numbers for 1970-01-01, for 9999-12-31, and for the years 1927 to 2119.
const DAY_OF_1970: f64 = 25_569.0;
const LAST_DAY: f64 = 2_958_465.0;
const LIKELY_DAYS: Range<f64> = 10_000.0..80_000.0;

/// The pattern of a date that is packed into so many digits, and whether that is surely what such
/// a number is. As Unix time the sure ones would be before 1977 or after 2500, and the others may
/// be of the 2030s, or seconds from some start.
const PACKED: [(usize, &str, bool); 8] = [
    (8, "%Y%m%d", true),
    (12, "%Y%m%d%H%M", true),
    (14, "%Y%m%d%H%M%S%.f", true),
    (17, "%Y%m%d%H%M%S%f", true),
    (6, "%Y%m", false),
    (6, "%y%m%d", false),
    (8, "%y%m%d%H", false),
    (10, "%Y%m%d%H", false),
];

fn micros_in(unit: &str) -> Option<f64> {
    UNIX_UNITS.iter().find(|(name, _)| *name == unit).map(|&(_, micros)| micros)
}

pub(crate) fn is_unix(format: &str) -> bool {
    micros_in(format).is_some()
}

pub(crate) fn is_unit(format: &str) -> bool {
    is_unix(format) || format == SPREADSHEET_DAYS
}

/// Whether `number` is 9999-12-31 in `format`, or in any if there is none yet.
pub(crate) fn is_last_day(number: f64, format: Option<&str>) -> bool {
    let may_be = |name: &str| format.is_none_or(|format| format == name);
    let is_in = |&(unit, micros): &(&str, f64)| {
        LAST_DAY_MICROS.contains(&(number * micros)) && may_be(unit)
    };
    UNIX_UNITS.iter().any(is_in) || (number.floor() == LAST_DAY && may_be(SPREADSHEET_DAYS))
}

/// The format of a column whose first time is `number`, which is written as `digits`. `year_by`
/// reads those by a pattern.
pub(crate) fn format_of(
    number: f64,
    digits: &str,
    year_by: impl Fn(&str) -> Option<i16>,
) -> Result<Option<&'static str>> {
    let length = digits.find('.').unwrap_or(digits.len());
    let fits = |&&(own_length, pattern, _): &&(usize, &str, bool)| {
        own_length == length && year_by(pattern).is_some_and(|year| (1900..2200).contains(&year))
    };
    let (other, format) = match PACKED.iter().find(fits) {
        Some(&(_, pattern, true)) => return Ok(Some(pattern)),
        Some(&(_, pattern, false)) => ("the digits of a date", pattern),
        None if LIKELY_DAYS.contains(&number) => {
            ("a spreadsheet's count of days", SPREADSHEET_DAYS)
        }
        None => {
            let fits = |(_, micros): &&(&str, f64)| (number * micros).abs() < LATEST_MICROS;
            return Ok(UNIX_UNITS.iter().find(fits).map(|&(unit, _)| unit));
        }
    };
    Err(InputError::new(message!(
        "the time {} could be {} or a count of seconds; say which with {--date-format {}} or \
         {--date-format unix}",
        quote(digits),
        other,
        format
    )))
}

/// The time that `number` is, if `format` is a unit.
pub(crate) fn counted_in(format: &str, number: f64) -> Option<Time> {
    let micros = match format {
        // A spreadsheet shows too few decimals for less than a second, and 02:00 would be 01:59.
        SPREADSHEET_DAYS => ((number - DAY_OF_1970) * 86_400.0).round() * 1e6,
        unit => number * micros_in(unit)?,
    };
    Time::from_unix_micros(micros.round() as i64).filter(|_| micros.abs() < LATEST_MICROS)
}
