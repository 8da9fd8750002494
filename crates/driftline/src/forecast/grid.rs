//! The periods that the times of a history fall into.

use jiff::SignedDuration;
use jiff::civil::Date;
use report::words::counted;
use stream_core::Time;
use stream_io::Spelling;

use super::history::History;
use super::options::Frequency;

const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const WEEK: i64 = 7 * DAY;
const YEAR: i64 = 8766 * HOUR;
/// From a Monday to the start of 1970.
const FROM_MONDAY: i64 = 3 * DAY;
/// A time may be off its period by this share of a step, as a holiday moves a weekly report by a day.
const LEEWAY: f64 = 0.3;
/// The most periods of a season: a week of five minutes each.
const LONGEST_SEASON: f64 = 2016.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Micros(i64),
    Months(i64),
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    step: Step,
    /// Whether rows are gathered into periods, and need not be on them.
    pub gathers: bool,
    is_count: bool,
    /// The offset from UTC that all times have.
    offset: Option<i32>,
    /// For each period of a week, whether it ever has a row. Empty if all do.
    is_open: Vec<bool>,
}

/// By its own clock, so that a day keeps its hours through summer time.
pub(super) fn local_micros(time: Time) -> i64 {
    time.unix_micros() + i64::from(time.offset_seconds().unwrap_or(0)) * SECOND
}

fn month_of(time: Time) -> i64 {
    i64::from(time.local().year()) * 12 + i64::from(time.local().month() - 1)
}

/// The middle of the shortest `gaps` that are common, as a round length.
fn usual_step(mut gaps: Vec<i64>, is_count: bool) -> Option<Step> {
    gaps.sort_unstable();
    let short = *gaps.get(gaps.len() / 20)?;
    let near = &gaps[gaps.len() / 20..gaps.partition_point(|&gap| gap <= short + short / 2)];
    let usual = near[near.len() / 2];
    let months = (usual as f64 / (YEAR / 12) as f64).round() as i64;
    let is_months = months > 0 && (usual - months * YEAR / 12).abs() <= 3 * DAY;
    // Gaps that never vary, such as four weeks, are no months, however near they come.
    if is_months && !is_count && (near.len() < 4 || near[0] != near[near.len() - 1]) {
        return Some(Step::Months(months));
    }
    let rounded = |unit: i64| {
        Some((usual + unit / 2) / unit * unit).filter(|it| (it - usual).abs() <= usual / 20)
    };
    Some(Step::Micros(
        [DAY, HOUR, MINUTE, SECOND]
            .into_iter()
            .filter(|_| !is_count)
            .find_map(rounded)
            .unwrap_or(usual),
    ))
}

impl Grid {
    /// Nothing if the history has too few times to tell.
    pub fn new(history: &History, frequency: Option<Frequency>) -> Option<Self> {
        let is_count = history.spelling == Some(Spelling::Count);
        let locals: Vec<_> = history.times.iter().copied().map(local_micros).collect();
        let gaps = |times: &mut dyn Iterator<Item = &[u32]>| {
            times
                .flat_map(|it| it.windows(2))
                .map(|pair| locals[pair[1] as usize] - locals[pair[0] as usize])
                .filter(|&gap| gap > 0)
                .collect()
        };
        let step = match frequency {
            Some(Frequency::Hour) => Step::Micros(HOUR),
            Some(Frequency::Day) => Step::Micros(DAY),
            Some(Frequency::Week) => Step::Micros(WEEK),
            Some(Frequency::Month) => Step::Months(1),
            Some(Frequency::Quarter) => Step::Months(3),
            Some(Frequency::Year) => Step::Months(12),
            None => {
                let sample = history.series.iter().step_by(history.series.len() / 2000 + 1);
                let named = match history.spelling? {
                    Spelling::Quarter => Some(Step::Months(3)),
                    Spelling::Month => Some(Step::Months(1)),
                    Spelling::Week => Some(Step::Micros(WEEK)),
                    Spelling::Count => Some(Step::Micros(SECOND)),
                    Spelling::Date | Spelling::Moment => None,
                };
                let found = usual_step(gaps(&mut sample.map(|it| &*it.times)), is_count);
                match (found, named) {
                    // February alone has 28 days, and July and August have 31 each.
                    (Some(Step::Micros(_)), Some(Step::Months(_))) => named?,
                    _ => found.or(named)?,
                }
            }
        };
        let offset = history
            .times
            .first()?
            .offset_seconds()
            .filter(|&first| history.times.iter().all(|it| it.offset_seconds() == Some(first)));
        let mut grid =
            Self { step, gathers: frequency.is_some(), is_count, offset, is_open: Vec::new() };
        grid.is_open = grid.open_periods(&history.times).unwrap_or_default();
        Some(grid)
    }

    /// Weekends and nights are closed if three weeks have had no row in them, and most other periods have.
    fn open_periods(&self, times: &[Time]) -> Option<Vec<bool>> {
        let Step::Micros(step @ MINUTE..=DAY) = self.step else { return None };
        let (last, in_week) = (*times.last()?, WEEK / step);
        let mut periods: Vec<_> = times.iter().map(|&time| self.nearest(time, last).0).collect();
        periods.sort_unstable();
        periods.dedup();
        let mut is_open = vec![false; in_week as usize];
        periods.iter().for_each(|period| is_open[period.rem_euclid(in_week) as usize] = true);
        let (weeks, open) =
            ((periods.last()? - periods[0]) / in_week, is_open.iter().filter(|&&it| it).count());
        let is_regular = !self.is_count
            && WEEK % step == 0
            && weeks >= 3
            && periods.len() as f64 >= 0.7 * (weeks * open as i64) as f64;
        (is_regular && open < is_open.len()).then_some(is_open)
    }

    /// The period of a time of a series whose `last` time is given, and whether it is on the grid.
    pub fn nearest(&self, time: Time, last: Time) -> (i64, bool) {
        match self.step {
            Step::Months(months) => (
                month_of(time).div_euclid(months),
                self.gathers || (month_of(time) - month_of(last)) % months == 0,
            ),
            Step::Micros(step) => {
                let floor = |time| (local_micros(time) + FROM_MONDAY).div_euclid(step);
                if self.gathers {
                    return (floor(time), true);
                }
                let steps = (local_micros(time) - local_micros(last)) as f64 / step as f64;
                (floor(last) + steps.round() as i64, (steps - steps.round()).abs() <= LEEWAY)
            }
        }
    }

    /// The time of a period of that series, unless it is past the year 9999. With `is_month_end`,
    /// its months go by their last days.
    pub fn time_of(&self, period: i64, last: Time, is_month_end: bool) -> Option<Time> {
        let (steps, from) = (period - self.nearest(last, last).0, last.local());
        let local = match self.step {
            Step::Micros(step) => {
                let past_start = if self.gathers {
                    (local_micros(last) + FROM_MONDAY).rem_euclid(step)
                } else {
                    0
                };
                from.checked_add(SignedDuration::from_micros(steps.checked_mul(step)? - past_start))
                    .ok()?
            }
            Step::Months(months) if self.gathers => {
                let month = period * months;
                Date::new(month.div_euclid(12).try_into().ok()?, month.rem_euclid(12) as i8 + 1, 1)
                    .ok()?
                    .into()
            }
            Step::Months(months) => {
                let moved =
                    from.checked_add(jiff::Span::new().try_months(steps * months).ok()?).ok()?;
                if is_month_end { moved.last_of_month() } else { moved }
            }
        };
        Time::from_local(local, self.offset.and_then(|it| jiff::tz::Offset::from_seconds(it).ok()))
    }

    /// How far into its period a time is, from 0 to 1.
    pub fn progress(&self, time: Time) -> f64 {
        let start =
            |period| self.time_of(period, time, false).map_or(0.0, |it| local_micros(it) as f64);
        let period = self.nearest(time, time).0;
        (local_micros(time) as f64 - start(period)) / (start(period + 1) - start(period))
    }

    pub fn is_open(&self, period: i64) -> bool {
        self.is_open.is_empty()
            || self.is_open[period.rem_euclid(self.is_open.len() as i64) as usize]
    }

    /// How many of a week's periods never have a row, and how many it has.
    pub fn closed_periods(&self) -> [usize; 2] {
        [self.is_open.iter().filter(|&&it| !it).count(), self.is_open.len()]
    }

    /// The most periods that so many open ones can take, from an open one.
    pub fn reach(&self, open: usize) -> usize {
        let from = |start: i64| {
            (start + 1..).filter(|&it| self.is_open(it)).nth(open - 1).map_or(0, |it| it - start)
        };
        (0..self.is_open.len().max(1) as i64)
            .filter(|&it| self.is_open(it))
            .map(from)
            .max()
            .unwrap_or(0) as usize
    }

    /// The cycles of the calendar, in periods.
    pub fn calendar(&self) -> Vec<f64> {
        let lengths = match self.step {
            _ if self.is_count => Vec::new(),
            Step::Months(months) => vec![12.0 / months as f64],
            Step::Micros(step) => [if step < MINUTE { HOUR } else { 0 }, DAY, WEEK, YEAR]
                .map(|cycle| cycle as f64 / step as f64)
                .to_vec(),
        };
        lengths
            .into_iter()
            .filter(|it| (2.0..=LONGEST_SEASON).contains(it) && (it - it.round()).abs() < 0.01 * it)
            .collect()
    }

    /// How its times are written, if those of the history are `written` so.
    pub fn spelling(&self, written: Spelling) -> Spelling {
        match (self.step, written) {
            _ if !self.gathers => written,
            (Step::Months(3), Spelling::Quarter) | (Step::Micros(WEEK), Spelling::Week) => written,
            (Step::Months(_), Spelling::Month | Spelling::Quarter) => Spelling::Month,
            (Step::Micros(HOUR), _) => Spelling::Moment,
            _ => Spelling::Date,
        }
    }

    /// Such as `1 week`, or `15 minutes`.
    pub fn name(&self) -> String {
        let (length, units): (_, &[_]) = match self.step {
            Step::Micros(step) if self.is_count => return (step / SECOND).to_string(),
            Step::Months(months) => (months, &[(12, "year"), (3, "quarter"), (1, "month")]),
            Step::Micros(step) => (
                step,
                &[
                    (WEEK, "week"),
                    (DAY, "day"),
                    (HOUR, "hour"),
                    (MINUTE, "minute"),
                    (SECOND, "second"),
                ],
            ),
        };
        let (unit, noun) = units
            .iter()
            .find(|(unit, _)| length % unit == 0)
            .copied()
            .unwrap_or((1, "microsecond"));
        counted((length / unit) as u64, noun)
    }
}
