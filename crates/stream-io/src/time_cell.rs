//! The moment that a cell of a time column stands for.

use jiff::civil::{self, Date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use stream_core::{Time, message};

use crate::cell::Cell;
use crate::date::is_no_date;
use crate::date_spelling::{self, with_plain_spaces};
use crate::error::{InputError, Result, quote};
use crate::time_number;

pub(crate) const DAY_FIRST: &str = "day-first";
pub(crate) const MONTH_FIRST: &str = "month-first";
/// In Unix microseconds.
const START_OF_9999: i64 = 253_370_764_800_000_000;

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
    "%B %d %Y",
];
const DAY_FIRST_DATES: [&str; 6] =
    ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"];
/// Nobody puts the month first between dots.
const MONTH_FIRST_DATES: [&str; 4] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES_OF_DAY: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Refuses a `--date-format` that is neither a known word nor a pattern with a date.
pub(crate) fn check_format(format: &str) -> Result<()> {
    let is_word = [DAY_FIRST, MONTH_FIRST].contains(&format) || time_number::is_unit(format);
    let mut sample = BrokenDownTime::from(Date::constant(2024, 3, 13).at(9, 30, 0, 0));
    sample.set_offset(Some(Offset::UTC));
    let written = sample.to_string(format);
    if is_word || written.is_ok_and(|text| by_pattern(format, &text).is_some()) {
        return Ok(());
    }
    Err(InputError::new(message!(
        "{--date-format {}} is not day-first, month-first, excel, unix, unix-ms, unix-us or \
         unix-ns, nor a pattern with a year, month and day, such as \"%d/%m/%Y %H:%M\"",
        quote(format)
    )))
}

/// The commonest spelling, which is tried first unless the `format` is a pattern.
pub(crate) fn iso(text: &[u8], format: Option<&str>) -> Option<Time> {
    let may_be = text.get(4) == Some(&b'-')
        && !text.starts_with(b"9999")
        && !format.is_some_and(|format| format.contains('%'));
    may_be.then(|| Time::from_iso(text))?
}

/// The time in `cell`; nothing if it is missing, or in the year 9999, which says "not yet". Unless
/// `format` is set, the first cell that needs one settles it, so that a column is never read in two
/// ways.
pub(crate) fn read(cell: Cell<'_>, format: &mut Option<String>) -> Result<Option<Time>> {
    Ok(read_any_year(cell, format)?.filter(|time| time.unix_micros() < START_OF_9999))
}

fn read_any_year(cell: Cell<'_>, format: &mut Option<String>) -> Result<Option<Time>> {
    match cell {
        Cell::Time(time) => return Ok(Some(time)),
        _ if cell.is_missing() => return Ok(None),
        _ => {}
    }
    let bytes = cell.text();
    if let Some(time) = iso(&bytes, format.as_deref()) {
        return Ok(Some(time));
    }
    let pattern = format.as_deref().filter(|format| format.contains('%'));
    let text = String::from_utf8_lossy(bytes.trim_ascii());
    let by_own = |pattern| {
        by_pattern(pattern, &text).or_else(|| by_pattern(pattern, &with_plain_spaces(&text)))
    };
    if let Some(time) = pattern.and_then(by_own) {
        return Ok(Some(time));
    }
    let year = pattern.and_then(|pattern| BrokenDownTime::parse(pattern, &*text).ok()?.year());
    let time = match cell.as_number() {
        _ if year == Some(9999) => return Ok(None),
        Some(number) if number.is_nan() => return Ok(None),
        _ if matches!(cell, Cell::Flag(_)) => None,
        Some(number) if is_no_date_number(number, &text, format.as_deref()) => return Ok(None),
        Some(number) if number.is_finite() => from_number(number, cell, format)?,
        _ if text == "NaT" || is_no_date(text.as_bytes()) => return Ok(None),
        _ => {
            let plain = date_spelling::plain(&text);
            match plain.parse().ok().or_else(|| by_dates(&PLAIN_DATES, &plain)) {
                None => with_day_and_month(&plain, format)?,
                time => time,
            }
        }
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
    if text.as_bytes().get(..4).is_some_and(crate::number::is_digits) {
        return None;
    }
    let text = &date_spelling::plain(text);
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

/// A pattern with no day gives the first of the month.
fn by_pattern(pattern: &str, text: &str) -> Option<Time> {
    let mut parts = BrokenDownTime::parse(pattern, text).ok()?;
    if parts.month().is_some() && parts.day().is_none() {
        parts.set_day(Some(1)).ok()?;
    }
    Time::from_local(parts.to_datetime().ok()?, parts.offset())
}

fn from_number(number: f64, cell: Cell<'_>, format: &mut Option<String>) -> Result<Option<Time>> {
    if let Some(time) = format.as_deref().and_then(|unit| time_number::counted_in(unit, number)) {
        return Ok(Some(time));
    }
    // As a category, it has no `.0` from a column of floats.
    let digits = cell.category().unwrap_or_default();
    let digits = String::from_utf8_lossy(digits.trim_ascii());
    if format.is_none() {
        let year_by = |pattern: &str| Some(by_pattern(pattern, &digits)?.local().year());
        *format = time_number::format_of(number, &digits, year_by)?.map(str::to_owned);
    }
    Ok(format.as_deref().and_then(|format| {
        time_number::counted_in(format, number).or_else(|| by_pattern(format, &digits))
    }))
}

/// Whether a number stands for no date: 9999-12-31 in any form, or a packed date of zeros.
fn is_no_date_number(number: f64, text: &str, format: Option<&str>) -> bool {
    let may_be_packed = || !format.is_some_and(time_number::is_unit);
    let is_zeros = || format.is_some() || text == "00000000";
    ((text.starts_with("99991231") || (number == 0.0 && is_zeros())) && may_be_packed())
        || time_number::is_last_day(number, format)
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
        zone => Some(offset_in(zone)?),
    };
    Some((parts.to_time().ok()?, offset))
}

/// Reads `+0100`, `+01:00` or `+1`, after any `GMT` or before a name, as Go writes `+0100 CET`.
fn offset_in(zone: &str) -> Option<Offset> {
    let zone = ["GMT", "UTC"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let zone = match zone.split_once(' ') {
        Some((offset, name)) if name.bytes().all(|byte| byte.is_ascii_uppercase()) => offset,
        _ => zone,
    };
    if zone.len() <= 3 && zone.starts_with(['+', '-']) {
        return Offset::from_hours(zone.parse().ok()?).ok();
    }
    ["%z", "%:z"].iter().find_map(|pattern| BrokenDownTime::parse(pattern, zone).ok())?.offset()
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
            "3/13/2024, 9:05:00\u{202f}PM",
            "Mar 13, 2024, 9:05\u{a0}PM",
            "Wednesday, March 13, 2024 at 9:05 PM",
            "Wed Mar 13 21:05:00 2024",
            "202403132105",
            "202403132105.0",
            "20240313210500",
            "20240313210500000",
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
        for text in [
            "Wed Mar 13 2024 21:05:00 GMT+0100 (Central European Standard Time)",
            "Wed Mar 13 2024 21:05:00 GMT+0100 (heure normale d’Europe centrale)",
            "Wed Mar 13 2024 21:05:00 GMT+0100",
            "Wed Mar 13 21:05:00 +0100 2024",
            "Wed, 13 Mar 2024 21:05:00 +0100 (CET)",
            "2024-03-13 21:05:00 +0100 CET",
            "3/13/2024, 9:05:00 PM GMT+1",
        ] {
            assert!(crate::date::is_date(text.as_bytes()), "{text}");
            assert_eq!(shown(text, None).unwrap(), "2024-03-13 21:05:00+01:00", "{text}");
        }
        assert_eq!(shown("20240313", None).unwrap(), "2024-03-13 00:00:00");
        assert_eq!(shown("24031321", Some("%y%m%d%H")).unwrap(), "2024-03-13 21:00:00");
        assert_eq!(shown("NaT", None).unwrap(), "");
    }

    #[test]
    fn a_number_that_could_be_two_times_is_asked_about() {
        for (text, format, time) in [
            ("45364.08333", "excel", "2024-03-13 02:00:00"),
            ("45364", "excel", "2024-03-13 00:00:00"),
            ("2024031321", "%Y%m%d%H", "2024-03-13 21:00:00"),
            ("24031321", "%y%m%d%H", "2024-03-13 21:00:00"),
            ("240313", "%y%m%d", "2024-03-13 00:00:00"),
            ("202403", "%Y%m", "2024-03-01 00:00:00"),
        ] {
            let question = shown(text, None).unwrap_err().to_string();
            assert!(question.contains(&format!("format {format} or")), "{question}");
            check_format(format).unwrap();
            assert_eq!(shown(text, Some(format)).unwrap(), time);
        }
        assert_eq!(shown("45364", Some("unix")).unwrap(), "1970-01-01 12:36:04");
        assert_eq!(shown("0", None).unwrap(), "1970-01-01 00:00:00");
        assert_eq!(shown("86400", None).unwrap(), "1970-01-02 00:00:00");
    }

    #[test]
    fn not_yet_and_no_date_are_missing_and_settle_no_format() {
        let texts = "9999-12-31|9999-12-31 23:59:59.9999999|9999-12-31T23:59:59Z|9999-01-01|\
                     31.12.9999|12/31/9999 11:59 PM|Dec 31, 9999|+10000-01-01T00:59:59+01:00|\
                     99991231|99991231235959|99991231T235959Z|253402214400|253402300799999|2958465|\
                     infinity|0000-00-00|0000-00-00 00:00:00|00/00/0000|00000000";
        for text in texts.split('|') {
            let mut format = None;
            let time = read(Cell::Text(text.as_bytes()), &mut format).unwrap();
            assert_eq!((time, format), (None, None), "{text}");
        }
        for (text, format) in [
            ("0", "%Y%m%d"),
            ("31129999", "%d%m%Y"),
            ("2958465", "excel"),
            ("253402214400", "unix"),
        ] {
            assert_eq!(shown(text, Some(format)).unwrap(), "", "{text}");
        }
        assert_eq!(shown("2958465", Some("unix")).unwrap(), "1970-02-04 05:47:45");
        assert_eq!(shown("2024/3/1 0:00:00.9999", None).unwrap(), "2024-03-01 00:00:00.9999");
    }

    #[test]
    fn a_column_is_never_read_in_two_ways() {
        assert!(shown("03/04/2024", None).unwrap_err().to_string().contains("day-first"));
        assert_eq!(shown("03/04/2024", Some(DAY_FIRST)).unwrap(), "2024-04-03 00:00:00");
        assert_eq!(shown("03/04/2024", Some(MONTH_FIRST)).unwrap(), "2024-03-04 00:00:00");
        assert_eq!(shown("20240313", Some("unix")).unwrap(), "1970-08-23 06:18:33");
        for (text, format) in
            [("3/13/2024", DAY_FIRST), ("1710363900000", "unix"), ("20240230", "%Y%m%d")]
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
