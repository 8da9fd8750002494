//! The columns of dates besides the clock: which count, how they are read, and how far off they are.
//!
//! A date after its row's time is either a plan or the outcome itself, and its values cannot show
//! which. So it counts only where something else says that it was known in time.

use std::ops::{Range, RangeInclusive};

use stream_core::{Message, Time, message};

use super::Schema;
use super::dictionary::{Key, SUFFIX_MARK};
use crate::cell::Cell;
use crate::date_name::DateName;
use crate::error::{Result, list};
use crate::kind::Kind;
use crate::survey::{Chronology, Survey};
use crate::{time_cell, time_number};

/// The suffix of a date's distance from the clock, with its mark.
pub(super) const DAYS: &[u8] = &[SUFFIX_MARK, b':', b'd', b'a', b'y', b's'];
const DAY: i64 = 86_400_000_000;
/// Databases write "none" or "never" as a date beyond these years, such as 1900-01-01.
const REAL_YEARS: RangeInclusive<i16> = 1901..=2098;
/// As seconds these would be beyond the real years.
const MILLISECONDS: Range<f64> = 4.1e9..1e14;

/// Whether `time` is a date at all, and not a placeholder. Unix time 0 is one, in any zone.
fn is_real(time: &Time) -> bool {
    REAL_YEARS.contains(&time.local().year()) && time.unix_micros().abs() >= DAY
}

/// The same for the placeholders that are too early to be read as times.
fn is_placeholder(text: &[u8]) -> bool {
    text.split(|byte| !byte.is_ascii_digit()).any(|run| matches!(run, b"0001" | b"0000"))
}

/// A bare date is a whole number of days from the clock's own date, so that the same day is 0.
fn days_between(clock: Time, date: Time) -> f64 {
    let local =
        |time: Time| time.unix_micros() + 1_000_000 * i64::from(time.offset_seconds().unwrap_or(0));
    if local(date) % DAY == 0 {
        (local(date) / DAY - local(clock).div_euclid(DAY)) as f64
    } else {
        (date.unix_micros() - clock.unix_micros()) as f64 / DAY as f64
    }
}

impl Schema {
    /// Whether it may have columns of dates that are measured from a clock.
    #[inline]
    pub(crate) fn measures_dates(&self) -> bool {
        self.may_have_dates && !self.leaves_out_dates && self.clock_position().is_some()
    }

    /// The columns of dates that give features though no option names them.
    pub fn inferred_date_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.of_kind(Kind::Date).filter(|_| self.measures_dates())
    }

    /// Drops from a new model each column of dates that holds the times of its labels, where those
    /// are given beside a table.
    pub fn drop_label_times(&mut self, holds_them: impl Fn(&str) -> bool) {
        let is_new = self.feature_count() == 0;
        for column in self.columns.iter_mut() {
            if is_new && column.kind == Kind::Date && holds_them(&column.name) {
                (column.kind, column.guess) = (Kind::Dropped, None);
            }
        }
    }

    /// The position of the column whose distance from the clock is the feature of this index.
    pub fn column_of_distance(&self, index: u32) -> Option<usize> {
        let Key::Category(at, DAYS) = self.dictionary.key(index)? else { return None };
        self.columns[at as usize].kind.is_other_date().then_some(at as usize)
    }

    pub(super) fn has_distance(&self, at: usize) -> bool {
        self.find(Key::Category(at as u32, DAYS)).is_some()
    }

    /// Whether the column's dates count even if they are not before the clock.
    pub(super) fn looks_ahead(&self, at: usize) -> bool {
        let column = &self.columns[at];
        column.kind == Kind::Calendar
            || match column.date_name {
                DateName::Plan => true,
                DateName::Neutral => self.has_timed_labels,
                DateName::Outcome => false,
            }
    }

    /// The date in a cell of the column at `at`. Only a column that the user has named can fail.
    pub(crate) fn date_in(&self, at: usize, cell: Cell<'_>) -> Result<Option<Time>> {
        let column = &self.columns[at];
        let mut format = match cell {
            Cell::Number(number)
                if column.kind == Kind::Date && MILLISECONDS.contains(&number.abs()) =>
            {
                Some(time_number::UNIX_MILLISECONDS.to_owned())
            }
            _ => column.date_order.clone(),
        };
        // The clock's format is a last resort, as this column may be written another way.
        let date = time_cell::read(cell, &mut format)
            .or_else(|own| time_cell::read(cell, &mut self.date_format.clone()).map_err(|_| own));
        match date {
            Ok(date) if self.leaves_out_dates => Ok(date),
            Ok(date) => Ok(date.filter(is_real)),
            Err(_) if column.kind == Kind::Date => Ok(None),
            Err(_) if !self.leaves_out_dates && is_placeholder(&cell.text()) => Ok(None),
            Err(error) => Err(error.in_column(&column.name)),
        }
    }

    /// The date if it counts, and its distance if the row is to have one; NaN is a missing one.
    pub(super) fn measure(
        &self,
        at: usize,
        date: Option<Time>,
        clock: Option<Time>,
    ) -> (Option<Time>, Option<f64>) {
        let days = clock.filter(is_real).zip(date);
        let days = days.map_or(f64::NAN, |(clock, date)| days_between(clock, date));
        if days < 0.0 || self.looks_ahead(at) {
            return (date, Some(days));
        }
        // A later date must look just as an empty one does, or its presence would tell the outcome.
        (None, self.has_distance(at).then_some(f64::NAN))
    }

    /// The names of the inferred columns of dates that do or do not look ahead.
    pub(super) fn list_dates(&self, look_ahead: bool) -> Option<String> {
        let places = (0..self.columns.len()).filter(|&at| {
            self.columns[at].kind == Kind::Date && self.looks_ahead(at) == look_ahead
        });
        let names = list(places.map(|at| &*self.columns[at].name));
        (self.measures_dates() && !names.is_empty()).then_some(names)
    }

    /// The names of the columns of dates or times that give nothing.
    pub(super) fn list_unused_dates(&self, has_clock: bool) -> Option<String> {
        let dates =
            self.columns.of_kind(Kind::Date).filter(|_| !has_clock || self.leaves_out_dates);
        Some(list(dates.chain(self.columns.of_kind(Kind::TimeOfDay)))).filter(|all| !all.is_empty())
    }

    pub(super) fn warning_of_unclear_dates<'a>(
        &self,
        columns: impl Iterator<Item = (usize, &'a Survey)>,
    ) -> Option<Message> {
        let is_unclear = |&(at, survey): &(usize, &Survey)| {
            let is_unread = |text: &String| {
                matches!(self.date_in(at, Cell::written(text.as_bytes())), Ok(None))
            };
            self.columns[at].kind == Kind::Date
                && survey.chronology(None) == Chronology::Ambiguous
                && survey.dates.iter().all(is_unread)
        };
        let names = list(columns.filter(is_unclear).map(|(at, _)| &*self.columns[at].name));
        (self.measures_dates() && !names.is_empty()).then(|| {
            message!(
                "dates that could have the day or the month first count as missing in {}; say \
                 which with {--date-format day-first} or month-first",
                names
            )
        })
    }
}
