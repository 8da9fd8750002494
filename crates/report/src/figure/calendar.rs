//! Round moments to mark on an axis of time.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

const DAY: f64 = 86_400.0;
const MONTH: f64 = 30.4 * DAY;
/// Steps of a fixed length, in seconds.
const STEPS: [f64; 16] = [
    1.0,
    5.0,
    15.0,
    60.0,
    300.0,
    900.0,
    1800.0,
    3600.0,
    10_800.0,
    21_600.0,
    43_200.0,
    DAY,
    2.0 * DAY,
    4.0 * DAY,
    7.0 * DAY,
    14.0 * DAY,
];
const MONTH_STEPS: [i32; 9] = [1, 2, 3, 6, 12, 24, 60, 120, 1200];

fn moment(seconds: f64) -> Option<DateTime> {
    Some(Offset::UTC.to_datetime(Timestamp::from_second(seconds as i64).ok()?))
}

/// At most about `wanted` moments from `low` on, in Unix seconds, with their labels.
pub(super) fn ticks(low: f64, high: f64, wanted: f64) -> Vec<(f64, String)> {
    let rough = (high - low) / wanted.max(2.0);
    let Some(step) = STEPS.into_iter().find(|&step| step >= rough) else {
        return month_ticks(low, high, rough).unwrap_or_default();
    };
    let format = match step {
        ..60.0 => "%H:%M:%S",
        ..DAY => "%-d %b %H:%M",
        _ => "%-d %b %Y",
    };
    let seconds = (0..50).map(|count| ((low / step).ceil() + f64::from(count)) * step);
    seconds.filter_map(|at| Some((at, moment(at)?.strftime(format).to_string()))).collect()
}

fn month_ticks(low: f64, high: f64, rough: f64) -> Option<Vec<(f64, String)>> {
    let months = MONTH_STEPS.into_iter().find(|&months| f64::from(months) * MONTH >= rough)?;
    let (year, years) = (moment(low)?.year(), (months / 12).max(1) as i16);
    let first = DateTime::new(year - year % years, 1, 1, 0, 0, 0, 0).ok()?;
    let tick = |at: DateTime| {
        let label = at.strftime(if months < 12 { "%b %Y" } else { "%Y" }).to_string();
        Some((Offset::UTC.to_timestamp(at).ok()?.as_second() as f64, label))
    };
    let ticks = first.series(Span::new().months(months)).map_while(tick);
    Some(ticks.take_while(|(at, _)| *at <= high).collect())
}
