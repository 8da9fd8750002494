//! Moments on a stream's clock, and how late a label may be.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::DateTime;
use jiff::fmt::friendly::{Designator, Spacing, SpanPrinter};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, SpanRelativeTo, SpanRound, Timestamp, Unit};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A moment, to the microsecond. One that names no offset from UTC is taken as UTC.
///
/// ```
/// # use stream_core::Time;
/// let paris: Time = "2024-03-01T09:30+01:00".parse()?;
/// let london: Time = "2024-03-01 08:30".parse()?;
/// assert_eq!(paris.unix_micros(), london.unix_micros());
/// assert_eq!(paris.to_string(), "2024-03-01 09:30:00+01:00");
/// # Ok::<(), stream_core::TimeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    micros: i64,
    offset_seconds: Option<i32>,
}

impl Time {
    /// The moment this many microseconds after 1970 began in UTC, if it is within 9,999 years.
    #[inline]
    pub fn from_unix_micros(micros: i64) -> Option<Self> {
        Timestamp::from_microsecond(micros).ok().map(|_| Self { micros, offset_seconds: None })
    }

    /// The same moment, as clocks show it that are `seconds` ahead of UTC; at most 25 hours.
    pub fn with_offset(self, seconds: i32) -> Option<Self> {
        Offset::from_seconds(seconds).ok().map(|_| Self { offset_seconds: Some(seconds), ..self })
    }

    /// Another moment, as the same clock shows it.
    #[inline]
    pub fn moved_to(self, micros: i64) -> Option<Self> {
        Self::from_unix_micros(micros).map(|moment| Self { micros: moment.micros, ..self })
    }

    /// Without its fraction of a second, for people to read.
    pub fn to_the_second(self) -> Self {
        self.moved_to(self.micros - self.micros.rem_euclid(1_000_000)).unwrap_or(self)
    }

    /// The microseconds since 1970 began in UTC.
    #[inline]
    pub fn unix_micros(self) -> i64 {
        self.micros
    }

    /// How far its clock is ahead of UTC, if it says.
    #[inline]
    pub fn offset_seconds(self) -> Option<i32> {
        self.offset_seconds
    }

    /// What its own clock showed. Hidden, so that no release is bound to a version of `jiff`.
    pub fn local(self) -> DateTime {
        let moment = Timestamp::from_microsecond(self.micros).expect("checked when it was made");
        self.offset().to_datetime(moment)
    }

    /// The moment at which a clock with this offset showed `local`.
    pub fn from_local(local: DateTime, offset: Option<Offset>) -> Option<Self> {
        let moment = offset.unwrap_or(Offset::UTC).to_timestamp(local).ok()?;
        Some(Self { micros: moment.as_microsecond(), offset_seconds: offset.map(Offset::seconds) })
    }

    /// As [`from_str`](Self::from_str), for text that may not be UTF-8.
    pub fn from_iso(text: &[u8]) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Self::from_local(local, pieces.to_numeric_offset())
    }

    fn offset(self) -> Offset {
        Offset::from_seconds(self.offset_seconds.unwrap_or(0)).expect("checked when it was made")
    }
}

impl FromStr for Time {
    type Err = TimeError;

    /// Reads an ISO 8601 date, with or without a time and an offset.
    fn from_str(text: &str) -> Result<Self, TimeError> {
        let refusal = || TimeError(format!("`{text}` is not a time such as 2024-03-01 09:30:00"));
        Self::from_iso(text.as_bytes()).ok_or_else(refusal)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.local();
        write!(out, "{} {}", local.date(), local.time())?;
        let Some(seconds) = self.offset_seconds else { return Ok(()) };
        let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
        write!(out, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            out.collect_str(self)
        } else {
            (self.micros, self.offset_seconds).serialize(out)
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            return String::deserialize(input)?.parse().map_err(D::Error::custom);
        }
        let (micros, offset) = <(i64, Option<i32>)>::deserialize(input)?;
        let time = Self::from_unix_micros(micros)
            .and_then(|time| offset.map_or(Some(time), |seconds| time.with_offset(seconds)));
        time.ok_or_else(|| D::Error::custom("a time is out of range"))
    }
}

/// A stretch of a stream: a number of rows, or a time by its clock.
///
/// ```
/// # use std::time::Duration;
/// # use stream_core::Delay;
/// assert_eq!("100".parse(), Ok(Delay::Rows(100)));
/// assert_eq!("1h 30m".parse(), Ok(Delay::Time(Duration::from_secs(5400))));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    /// This many predicted rows.
    Rows(u64),
    /// This long by the clock. A day is 24 hours.
    Time(Duration),
}

impl Delay {
    /// No delay: each label comes before the next row.
    pub const NONE: Self = Self::Rows(0);

    /// Whether it needs a clock.
    pub fn is_time(self) -> bool {
        matches!(self, Self::Time(_))
    }
}

impl Default for Delay {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<u64> for Delay {
    fn from(rows: u64) -> Self {
        Self::Rows(rows)
    }
}

impl From<Duration> for Delay {
    fn from(time: Duration) -> Self {
        Self::Time(time)
    }
}

impl FromStr for Delay {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let text = text.trim();
        if let Ok(rows) = text.parse() {
            return Ok(Self::Rows(rows));
        }
        let refuse = |why: &str| TimeError(format!("`{text}` {why}"));
        // Lowered, `1M` would be a minute to us and a month to whoever typed it.
        if text.ends_with('M') && !text.starts_with('P') {
            return Err(refuse(
                "could be minutes or months; write 30m for minutes or 30d for days",
            ));
        }
        let span: Span = text.to_lowercase().parse().map_err(|_| {
            refuse("is neither a number of rows, such as 100, nor a time, such as 90s, 6h or 2d")
        })?;
        let time = span
            .to_duration(SpanRelativeTo::days_are_24_hours())
            .map_err(|_| refuse("has no fixed length; give it in days, such as 30d"))?;
        Duration::try_from(time).map(Self::Time).map_err(|_| refuse("is negative"))
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = match *self {
            Self::Rows(rows) => return write!(out, "{rows}"),
            Self::Time(time) => time,
        };
        let in_days = SpanRound::new().largest(Unit::Day).days_are_24_hours();
        let span = SignedDuration::try_from(time)
            .and_then(Span::try_from)
            .and_then(|span| span.round(in_days));
        let printer = SpanPrinter::new().designator(Designator::Compact).spacing(Spacing::None);
        match span {
            Ok(span) => out.write_str(&printer.span_to_string(&span)),
            Err(_) => write!(out, "{}s", time.as_secs()),
        }
    }
}

/// As it is typed: rows are a number, and a time is text.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number of rows, or a time such as \"6h\"")]
enum TypedDelay {
    Rows(u64),
    Text(String),
}

impl Serialize for Delay {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match (*self, out.is_human_readable()) {
            (Self::Rows(rows), true) => TypedDelay::Rows(rows).serialize(out),
            (Self::Time(_), true) => TypedDelay::Text(self.to_string()).serialize(out),
            (Self::Rows(rows), false) => Ok::<u64, Duration>(rows).serialize(out),
            (Self::Time(time), false) => Err::<u64, Duration>(time).serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Delay {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if !input.is_human_readable() {
            let saved = Result::<u64, Duration>::deserialize(input)?;
            return Ok(saved.map_or_else(Self::Time, Self::Rows));
        }
        match TypedDelay::deserialize(input)? {
            TypedDelay::Rows(rows) => Ok(Self::Rows(rows)),
            TypedDelay::Text(text) => text.parse().map_err(D::Error::custom),
        }
    }
}

/// Text that is not a [`Time`] or a [`Delay`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TimeError(String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_reads_back_from_its_text_and_its_bytes() {
        for (text, shown) in [
            ("2013-01-01", "2013-01-01 00:00:00"),
            ("2013-01-01T05:15", "2013-01-01 05:15:00"),
            ("2013-01-01 05:15:02.25Z", "2013-01-01 05:15:02.25+00:00"),
            ("1969-07-20 16:47:00-03:30", "1969-07-20 16:47:00-03:30"),
        ] {
            let time: Time = text.parse().unwrap();
            assert_eq!(time.to_string(), shown);
            assert_eq!(shown.parse(), Ok(time));
            assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&time).unwrap()), Ok(time));
        }
        assert!("2013-02-30".parse::<Time>().is_err());
        let too_late = postcard::to_stdvec(&(i64::MAX, None::<i32>)).unwrap();
        assert!(postcard::from_bytes::<Time>(&too_late).is_err());
    }

    #[test]
    fn a_delay_is_read_as_people_type_it() {
        for (text, seconds, shown) in [
            ("6h", 21_600, "6h"),
            ("6H", 21_600, "6h"),
            ("1.5h", 5400, "1h30m"),
            ("2 days", 172_800, "2d"),
            ("1w", 604_800, "7d"),
            ("PT90S", 90, "1m30s"),
            ("0s", 0, "0s"),
        ] {
            let delay: Delay = text.parse().unwrap();
            assert_eq!(delay, Delay::Time(Duration::from_secs(seconds)));
            assert_eq!(delay.to_string(), shown);
            assert_eq!(shown.parse(), Ok(delay));
        }
        for (text, why) in
            [("1mo", "fixed"), ("1M", "months"), ("-2h", "negative"), ("-2", "rows"), ("", "rows")]
        {
            assert!(text.parse::<Delay>().unwrap_err().to_string().contains(why), "{text}");
        }
    }
}
