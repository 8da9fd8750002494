//! The times of a series, which may name a month, a quarter or a week, or just count.

use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};
use stream_core::Time;

use crate::cell::Cell;
use crate::error::Result;
use crate::time_cell;

/// A column of whole numbers counts periods if one is below this. Others are packed dates or Unix time.
pub(crate) const COUNTS_BELOW: f64 = 10_000.0;
const MONTHS: [&str; 10] =
    ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%m-%Y", "%b %Y", "%B %Y", "%b-%Y", "%Y %b", "%b-%y"];

/// How the times of a series are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spelling {
    /// `17`, which is held as so many seconds after 1970 began.
    Count,
    /// `2016-Q4`
    Quarter,
    /// `2016-10`
    Month,
    /// `2016-W41`, by ISO 8601.
    Week,
    /// `2016-10-10`
    Date,
    /// `2016-10-10 09:00:00`
    Moment,
}

impl Spelling {
    /// One in which the times of both can be written.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Moment, _) | (_, Self::Moment) => Self::Moment,
            _ => Self::Date,
        }
    }

    /// A time's text.
    pub fn of(self, time: Time) -> String {
        let date = time.local().date();
        match self {
            Self::Count => (time.unix_micros() / 1_000_000).to_string(),
            Self::Quarter => format!("{}-Q{}", date.year(), (date.month() + 2) / 3),
            Self::Month => date.strftime("%Y-%m").to_string(),
            Self::Week => date.strftime("%G-W%V").to_string(),
            Self::Date => date.to_string(),
            Self::Moment => time.to_string(),
        }
    }
}

/// The year and the number in `2016-Q4`, `2016Q4` or `Q4 2016`, if the letter is `mark`.
fn numbered(text: &str, mark: char) -> Option<(i16, i8)> {
    const GAPS: [char; 3] = [' ', '-', '/'];
    let text = text.to_ascii_uppercase();
    let (year, number) = match text.split_once(mark)? {
        ("", rest) => rest.split_once(GAPS).map(|(number, year)| (year, number))?,
        (year, number) => (year.trim_end_matches(GAPS), number),
    };
    Some((year.parse().ok().filter(|&year| year >= 1000)?, number.parse().ok()?))
}

fn named_period(text: &str) -> Option<(Date, Spelling)> {
    if let Some((year, quarter @ 1..=4)) = numbered(text, 'Q') {
        return Some((Date::new(year, 3 * quarter - 2, 1).ok()?, Spelling::Quarter));
    }
    if let Some((year, week)) = numbered(text, 'W') {
        return Some((ISOWeekDate::new(year, week, Weekday::Monday).ok()?.date(), Spelling::Week));
    }
    MONTHS.iter().find_map(|pattern| {
        let parts = BrokenDownTime::parse(pattern, text).ok()?;
        let year = parts.year().filter(|&year| year >= 1000)?;
        Some((Date::new(year, parts.month()?, 1).ok()?, Spelling::Month))
    })
}

/// The whole number in a cell, if it can be a count of periods.
pub(crate) fn count_in(cell: Cell<'_>) -> Option<f64> {
    cell.as_number()
        .filter(|it| it.fract() == 0.0 && it.abs() < 1e9 && !matches!(cell, Cell::Flag(_)))
}

/// The start of the period in a cell, which is read as a clock's is unless it names one.
pub(crate) fn read(
    cell: Cell<'_>,
    format: &mut Option<String>,
) -> Result<Option<(Time, Spelling)>> {
    let has_pattern = format.as_deref().is_some_and(|it| it.contains('%'));
    let named = str::from_utf8(&cell.text())
        .ok()
        .filter(|_| !has_pattern)
        .and_then(|text| named_period(text.trim()));
    if let Some((date, spelling)) = named {
        return Ok(Time::from_local(date.into(), None).map(|time| (time, spelling)));
    }
    let is_date = |time: Time| {
        time.local().time() == jiff::civil::Time::midnight() && time.offset_seconds().is_none()
    };
    Ok(time_cell::read(cell, format)?
        .map(|time| (time, if is_date(time) { Spelling::Date } else { Spelling::Moment })))
}

#[test]
fn a_period_is_read_as_its_start_and_written_as_it_came() {
    for (texts, start, written) in [
        ("2016-10|2016/10|2016M10|10/2016|Oct 2016|October 2016|Oct-16", "2016-10-01", "2016-10"),
        ("2016-Q4|2016Q4|2016 q4|Q4 2016|Q4-2016", "2016-10-01", "2016-Q4"),
        ("2020-W01|2020W1", "2019-12-30", "2020-W01"),
        ("2016-10-31|31/10/2016", "2016-10-31", "2016-10-31"),
        ("2016-10-31T09:00", "2016-10-31 09:00", "2016-10-31 09:00:00"),
    ] {
        for text in texts.split('|') {
            let (time, spelling) =
                read(Cell::written(text.as_bytes()), &mut None).unwrap().unwrap();
            assert_eq!((time, &*spelling.of(time)), (start.parse().unwrap(), written), "{text}");
        }
    }
    for text in ["2016-13", "2016-Q5", "2016-W54", "Total"] {
        assert!(read(Cell::written(text.as_bytes()), &mut None).is_err(), "{text}");
    }
}
