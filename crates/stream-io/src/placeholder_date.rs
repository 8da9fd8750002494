//! The dates at the two ends of the calendar, by which databases mean "not yet" and "always".

const DAY: i64 = 86_400_000_000;
/// 0001-01-03 and 9999-12-30, which leave room for any time zone.
const FIRST: i64 = -719_160 * DAY;
const LAST: i64 = 2_932_895 * DAY;

pub(crate) const NOT_YET: &str = "9999-12-31";

/// What a text file has for a stored moment at or beyond an end of the calendar, such as `infinity`.
/// A [`Time`](stream_core::Time) cannot hold all of them.
#[inline]
pub fn placeholder_date(unix_micros: i64) -> Option<&'static str> {
    match unix_micros {
        ..FIRST => Some("0001-01-01"),
        FIRST..LAST => None,
        LAST.. => Some(NOT_YET),
    }
}
