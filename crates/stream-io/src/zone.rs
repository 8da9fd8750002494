//! The time zone of a column, as far as its offsets from UTC have shown it.
//!
//! Hours and weekdays are local. So when a column has had one zone, an instant that is written in
//! another, as an API writes it in UTC, must be shown by the column's own clocks. No database of
//! zones is asked, so that a model reads the same under any release.

use std::ops::RangeInclusive;

use stream_core::Time;

const DAYS: usize = 366;
const DAY: i64 = 86_400_000_000;
const MEAN_YEAR: i64 = 31_556_952_000_000;
const HOUR: i32 = 3600;
/// So many times show whether a column has one zone, or each row its own.
const ENOUGH_TIMES: u8 = 128;
/// These are days of the year. Clocks do not change from May to August, or in the ten weeks from
/// the start of December.
const MIDYEAR: RangeInclusive<usize> = 121..=240;
const AWAY_FROM_NEW_YEAR: RangeInclusive<usize> = 40..=334;
/// When London may be, and surely is, an hour ahead of UTC.
const MAYBE_LONDON_SUMMER: RangeInclusive<usize> = 81..=305;
const SURELY_LONDON_SUMMER: RangeInclusive<usize> = 92..=295;

#[derive(Clone, Debug)]
pub(crate) struct Zone {
    /// The latest offset on each day of the year, in seconds. It changes with summer time.
    pub(crate) offsets: [Option<i32>; DAYS],
    /// How many times it has had, up to `ENOUGH_TIMES`.
    pub(crate) times: u8,
    /// How often a day's offset changed among those.
    pub(crate) changes: u8,
    /// Whether each row has its own zone, and so is read as it is written.
    pub(crate) is_mixed: bool,
}

impl Default for Zone {
    fn default() -> Self {
        Self { offsets: [None; DAYS], times: 0, changes: 0, is_mixed: false }
    }
}

/// To within a day or two, and the same however the time is written.
#[inline]
fn day_of_year(time: Time) -> usize {
    (time.unix_micros().rem_euclid(MEAN_YEAR) / DAY) as usize
}

fn are_in_one_season(days: [usize; 2]) -> bool {
    days.iter().all(|day| MIDYEAR.contains(day))
        || days.iter().all(|day| !AWAY_FROM_NEW_YEAR.contains(day))
}

fn fits_london((day, offset): (usize, i32)) -> bool {
    match offset {
        0 => !SURELY_LONDON_SUMMER.contains(&day),
        HOUR => MAYBE_LONDON_SUMMER.contains(&day),
        _ => false,
    }
}

impl Zone {
    fn seen(&self) -> impl Iterator<Item = (usize, i32)> {
        self.offsets.iter().enumerate().filter_map(|(day, offset)| Some((day, (*offset)?)))
    }

    /// The offset of the nearest day that has had one.
    #[inline]
    fn offset_on(&self, day: usize) -> Option<i32> {
        (0..=DAYS / 2).find_map(|away| {
            self.offsets[(day + DAYS - away) % DAYS].or(self.offsets[(day + away) % DAYS])
        })
    }

    /// Whether one zone can have this offset on this day, as well as all those that it has had.
    /// With UTC among them, that zone can only be London's.
    fn allows(&self, day: usize, offset: i32) -> bool {
        self.seen().all(|(own_day, own)| {
            let is_summer_time = || {
                own.abs_diff(offset) == HOUR.unsigned_abs()
                    && !are_in_one_season([own_day, day])
                    && (own != 0 && offset != 0
                        || fits_london((own_day, own)) && fits_london((day, offset)))
            };
            own == offset || is_summer_time()
        })
    }

    /// Whether [`add`](Self::add) would change it.
    #[inline]
    pub(crate) fn learns_from(&self, time: Time, offset: i32) -> bool {
        let day = day_of_year(time);
        !self.is_mixed
            && (self.times < ENOUGH_TIMES
                || self.offsets[day] != Some(offset) && self.allows(day, offset))
    }

    pub(crate) fn add(&mut self, time: Time, offset: i32) {
        let (day, is_early) = (day_of_year(time), self.times < ENOUGH_TIMES);
        self.times += u8::from(is_early);
        if self.allows(day, offset) {
            let before = self.offsets[day].replace(offset);
            if is_early && before.is_some_and(|before| before != offset) {
                // Rows that go back and forth are from neighbouring zones.
                self.changes = self.changes.saturating_add(1);
                self.is_mixed = self.changes > 2;
            }
        } else if is_early && self.seen().all(|(_, own)| own == 0) {
            // Beside a local zone, UTC is only a way to write an instant.
            self.offsets = [None; DAYS];
            self.offsets[day] = Some(offset);
        } else {
            self.is_mixed = is_early && offset != 0;
        }
    }

    /// The same instant, as the column's clocks show it.
    #[inline]
    pub(crate) fn show(&self, time: Time) -> Option<Time> {
        time.with_offset(self.offset_on(day_of_year(time)).filter(|_| !self.is_mixed)?)
    }
}
