//! The moment that a cell of a time column stands for.

use jiff::civil::{self, Date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use stream_core::{Time, message};

use crate::cell::Cell;
use crate::error::{InputError, Result, quote};

pub(crate) const DAY_FIRST: &str = "day-first";
pub(crate) const MONTH_FIRST: &str = "month-first";
pub(crate) const UNIX_MILLISECONDS: &str = "unix-ms";
const PACKED_DATE: &str = "%Y%m%d";
/// The units of Unix time, with their microseconds. A number is in the first that puts it before
/// the year 5138.
const UNIX_UNITS: [(&str, f64); 4] =
    [("unix", 1e6), (UNIX_MILLISECONDS, 1e3), ("unix-us", 1.0), ("unix-ns", 1e-3)];
const LATEST_MICROS: f64 = 1e17;

/// Dates that can be read in only one way.
const PLAIN_DATES: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%a, %d %b %Y",
];
const DAY_FIRST_DATES: [&str; 6] =
    ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"];
/// Nobody puts the month first between dots.
const MONTH_FIRST_DATES: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES_OF_DAY: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Refuses a `--date-format` that is neither a known word nor a pattern with a whole date.
pub(crate) fn check_format(format: &str) -> Result<()> {
    let is_word = [DAY_FIRST, MONTH_FIRST].contains(&format) || micros_in(format).is_some();
    let mut sample = BrokenDownTime::from(Date::constant(2024, 3, 13).at(9, 30, 0, 0));
    sample.set_offset(Some(Offset::UTC));
    let written = sample.to_string(format);
    if is_word || written.is_ok_and(|text| by_pattern(format, &text).is_some()) {
        return Ok(());
    }
    Err(InputError::new(message!(
        "{--date-format {}} is not day-first, month-first, unix, unix-ms, unix-us or unix-ns, nor \
         a pattern with a year, month and day, such as \"%d/%m/%Y %H:%M\"",
        quote(format)
    )))
}

/// The commonest spelling, which is tried first unless the `format` is a pattern.
pub(crate) fn iso(text: &[u8], format: Option<&str>) -> Option<Time> {
    let may_be = text.get(4) == Some(&b'-') && !format.is_some_and(|format| format.contains('%'));
    may_be.then(|| Time::from_iso(text))?
}

/// The time in `cell`. Unless `format` is set, the first cell that needs one settles it, so that a
/// column is never read in two ways.
pub(crate) fn read(cell: Cell<'_>, format: &mut Option<String>) -> Result<Option<Time>> {
    if let Cell::Time(time) = cell {
        return Ok(Some(time));
    }
    let bytes = cell.text();
    if let Some(time) = iso(&bytes, format.as_deref()) {
        return Ok(Some(time));
    }
    let pattern = format.as_deref().filter(|format| format.contains('%'));
    let text = String::from_utf8_lossy(bytes.trim_ascii());
    if let Some(time) = pattern.and_then(|pattern| by_pattern(pattern, &text)) {
        return Ok(Some(time));
    }
    let time = match cell.as_number() {
        Some(number) if number.is_nan() => return Ok(None),
        _ if matches!(cell, Cell::Flag(_)) => None,
        Some(number) => from_number(number, &text, format),
        None if text == "NaT" => return Ok(None),
        None => match text.parse().ok().or_else(|| by_dates(&PLAIN_DATES, &text)) {
            None => with_day_and_month(&text, format)?,
            time => time,
        },
    };
    time.map(Some).ok_or_else(|| {
        let expected = format.as_deref().map(|format| format!(" in the format {}", quote(format)));
        InputError::bad_row(message!(
            "{} is not a date or time{}; write it as 2024-03-01 09:30:00 or as Unix seconds, or \
             describe it with {--date-format}",
            quote(&*text),
            expected.unwrap_or_default()
        ))
    })
}

/// The order of day and month, if `text` is a date that can be read in only one.
pub(crate) fn order_shown_by(text: &str) -> Option<&'static str> {
    match (by_dates(&DAY_FIRST_DATES, text), by_dates(&MONTH_FIRST_DATES, text)) {
        (Some(_), None) => Some(DAY_FIRST),
        (None, Some(_)) => Some(MONTH_FIRST),
        _ => None,
    }
}

fn with_day_and_month(text: &str, format: &mut Option<String>) -> Result<Option<Time>> {
    if format.is_none() {
        *format = order_shown_by(text).map(str::to_owned);
    }
    match format.as_deref() {
        Some(DAY_FIRST) => Ok(by_dates(&DAY_FIRST_DATES, text)),
        Some(MONTH_FIRST) => Ok(by_dates(&MONTH_FIRST_DATES, text)),
        None if by_dates(&DAY_FIRST_DATES, text).is_some() => Err(InputError::new(message!(
            "the dates so far, such as {}, could have the day or the month first; say which with \
             {--date-format {}} or {--date-format {}}",
            quote(text),
            DAY_FIRST,
            MONTH_FIRST
        ))),
        _ => Ok(None),
    }
}

fn micros_in(unit: &str) -> Option<f64> {
    UNIX_UNITS.iter().find(|(name, _)| *name == unit).map(|&(_, micros)| micros)
}

fn from_number(number: f64, text: &str, format: &mut Option<String>) -> Option<Time> {
    if format.is_none() {
        if (19e6..22e6).contains(&number)
            && let Some(time) = by_pattern(PACKED_DATE, text)
        {
            *format = Some(PACKED_DATE.to_owned());
            return Some(time);
        }
        let fits = UNIX_UNITS.iter().find(|(_, micros)| (number * micros).abs() < LATEST_MICROS);
        *format = Some(fits?.0.to_owned());
    }
    let micros = number * micros_in(format.as_deref()?)?;
    Time::from_unix_micros(micros.round() as i64).filter(|_| micros.abs() < LATEST_MICROS)
}

fn by_pattern(pattern: &str, text: &str) -> Option<Time> {
    let parts = BrokenDownTime::parse(pattern, text).ok()?;
    Time::from_local(parts.to_datetime().ok()?, parts.offset())
}

/// Reads a date by the first of `patterns` that fits, and then any time of day and offset.
fn by_dates(patterns: &[&str], text: &str) -> Option<Time> {
    patterns.iter().find_map(|pattern| {
        let (parts, rest) = prefix(pattern, text)?;
        // `%Y` would take the 13 of 1/2/13 for a year of the first century.
        let date = parts.to_date().ok().filter(|date| date.year() >= 1000)?;
        if rest.is_empty() {
            return Time::from_local(date.into(), None);
        }
        let (time, offset) = time_of_day(rest.strip_prefix([' ', ',', 'T', ':'])?.trim_start())?;
        Time::from_local(date.to_datetime(time), offset)
    })
}

fn time_of_day(text: &str) -> Option<(civil::Time, Option<Offset>)> {
    let (parts, zone) = TIMES_OF_DAY.iter().find_map(|pattern| prefix(pattern, text))?;
    let offset = match zone.trim_start() {
        "" => None,
        "Z" | "UTC" | "GMT" => Some(Offset::UTC),
        zone => ["%z", "%:z"].iter().find_map(|f| BrokenDownTime::parse(f, zone).ok())?.offset(),
    };
    Some((parts.to_time().ok()?, offset))
}

fn prefix<'a>(pattern: &str, text: &'a str) -> Option<(BrokenDownTime, &'a str)> {
    let (parts, length) = BrokenDownTime::parse_prefix(pattern, text).ok()?;
    Some((parts, text.get(length..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, format: Option<&str>) -> Result<String> {
        let time = read(Cell::written(text.as_bytes()), &mut format.map(str::to_owned))?;
        Ok(time.map(|time| time.to_string()).unwrap_or_default())
    }

    #[test]
    fn every_usual_spelling_gives_the_same_moment() {
        let naive = [
            "2024-03-13 21:05:00",
            "2024-03-13T21:05",
            "2024-3-13 21:05",
            "2024/03/13 21:05:00.000",
            "13/03/2024 21:05",
            "13.03.24 21:05",
            "3/13/2024 9:05 PM",
            "3/13/24 9:05:00 pm",
            "13-Mar-2024 21:05",
            "March 13, 2024, 9:05 PM",
            "1710363900",
            "1710363900.0",
            "1710363900000",
            "1710363900000000000",
        ];
        for text in naive {
            assert_eq!(shown(text, None).unwrap(), "2024-03-13 21:05:00", "{text}");
        }
        for text in ["2024-03-13 21:05:00 UTC", "Wed, 13 Mar 2024 21:05:00 +0000"] {
            assert_eq!(shown(text, None).unwrap(), "2024-03-13 21:05:00+00:00", "{text}");
        }
        assert_eq!(shown("20240313", None).unwrap(), "2024-03-13 00:00:00");
        assert_eq!(shown("24031321", Some("%y%m%d%H")).unwrap(), "2024-03-13 21:00:00");
        assert_eq!(shown("NaT", None).unwrap(), "");
    }

    #[test]
    fn a_column_is_never_read_in_two_ways() {
        assert!(shown("03/04/2024", None).unwrap_err().to_string().contains("day-first"));
        assert_eq!(shown("03/04/2024", Some(DAY_FIRST)).unwrap(), "2024-04-03 00:00:00");
        assert_eq!(shown("03/04/2024", Some(MONTH_FIRST)).unwrap(), "2024-03-04 00:00:00");
        assert_eq!(shown("20240313", Some("unix")).unwrap(), "1970-08-23 06:18:33");
        for (text, format) in
            [("3/13/2024", DAY_FIRST), ("1710363900000", "unix"), ("20240230", PACKED_DATE)]
        {
            assert!(shown(text, Some(format)).unwrap_err().is_bad_row(), "{text}");
        }
    }

    #[test]
    fn a_format_must_hold_a_whole_date() {
        assert!(["%d/%m/%Y %H:%M", "unix-ms", DAY_FIRST].iter().all(|f| check_format(f).is_ok()));
        assert!(["%H:%M", "DD/MM/YYYY", "%", ""].iter().all(|f| check_format(f).is_err()));
    }
}
