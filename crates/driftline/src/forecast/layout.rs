//! A history laid out on its grid, with a value for every period of every series.

use forecaster::{Panel, Series};
use rayon::prelude::*;
use stream_core::{Message, Time, message};
use stream_io::{Spelling, is_code};
use xxhash_rust::xxh3::xxh3_64;

use super::grid::{Grid, local_micros};
use super::history::{History, Rows, combined, combined_column};
use super::options::{Gaps, Repeats, Settings};

/// The most values, which are labels and columns, of all periods of all series.
const MOST_VALUES: i64 = 400_000_000;
const MOST_PERIODS: i64 = 10_000_000;

pub(super) struct Layout<'a> {
    pub history: &'a History,
    pub grid: Grid,
    pub panel: Panel,
    /// The history's rows for each series of the panel. One that has no label is in neither.
    pub rows: Vec<&'a Rows>,
    /// The history's columns that the panel has.
    pub columns: Vec<usize>,
    pub gaps: Gaps,
    /// How many periods within the series have no row.
    pub gap_count: usize,
    /// Whether the last period was left out, as its sum is still growing.
    pub is_cut_short: bool,
    /// The period after the last label of any series.
    pub end: i64,
}

/// An export of sales has no row for a day without any, and then small counts are common but 0 is not.
fn guess_gaps(history: &History, is_summed: bool) -> Gaps {
    let labels = || history.series.iter().flat_map(|it| &it.labels).filter(|it| !it.is_nan());
    let are_counts = || {
        labels().all(|&it| it >= 1.0 && it.fract() == 0.0)
            && 20 * labels().filter(|&&it| it == 1.0).count() >= labels().count()
    };
    if is_summed || are_counts() { Gaps::Zero } else { Gaps::Missing }
}

/// The last period, if its rows stop earlier within it than those of the eight before it did.
fn unfinished_period(history: &History, grid: &Grid) -> Option<i64> {
    let mut latest: Vec<(i64, f64)> = Vec::new();
    let mut is_labelled = vec![false; history.times.len()];
    for rows in &history.series {
        rows.times
            .iter()
            .zip(&rows.labels)
            .filter(|(_, it)| !it.is_nan())
            .for_each(|(&time, _)| is_labelled[time as usize] = true);
    }
    for (&time, _) in history.times.iter().zip(is_labelled).rev().filter(|it| it.1) {
        let period = grid.nearest(time, time).0;
        match latest.last() {
            Some(it) if it.0 <= period => {}
            _ if latest.len() > 8 => break,
            _ => latest.push((period, grid.progress(time))),
        }
    }
    let (&(period, progress), earlier) = latest.split_first()?;
    (progress < 0.9 * earlier.iter().map(|it| it.1).reduce(f64::min)?).then_some(period)
}

/// A first or last time that is further from the next than all the others are from each other.
fn stray_time(times: &[Time]) -> Option<Time> {
    let micros = |at: usize| times[at].unix_micros();
    let last = times.len().checked_sub(1).filter(|&last| last >= 8)?;
    let is_stray = |gap: i64| 2 * gap > micros(last) - micros(0);
    let ends = [(0, micros(1) - micros(0)), (last, micros(last) - micros(last - 1))];
    ends.into_iter().find(|it| is_stray(it.1)).map(|it| times[it.0])
}

impl<'a> Layout<'a> {
    /// With those of the history's `columns` that are known ahead.
    pub fn new(
        history: &'a History,
        grid: Grid,
        settings: &Settings,
        columns: Vec<usize>,
    ) -> Result<Self, Message> {
        if grid.gathers && history.spelling == Some(Spelling::Count) {
            return Err(message!(
                "{--frequency} needs dates, and the times are counts; leave it out"
            ));
        }
        if let Some(time) = stray_time(&history.times).filter(|_| settings.gaps.is_none()) {
            return Err(message!(
                "the time {} is far from all the others; correct it, or if it is right, say what the periods \
                 between mean with {--gaps missing} or {--gaps zero}",
                history.text_of(time)
            ));
        }
        let is_summed = settings.repeats == Some(Repeats::Sum);
        let unfinished =
            (is_summed && grid.gathers).then(|| unfinished_period(history, &grid)).flatten();
        let panel = Panel {
            series: Vec::new(),
            is_categorical: columns.iter().map(|&it| history.is_categorical(it)).collect(),
            calendar: grid.calendar(),
        };
        let gaps = settings.gaps.unwrap_or_else(|| guess_gaps(history, is_summed));
        let mut own = Self {
            history,
            grid,
            panel,
            rows: Vec::new(),
            columns,
            gaps,
            gap_count: 0,
            is_cut_short: unfinished.is_some(),
            end: 0,
        };
        let span_of = |rows: &'a Rows| {
            let known = rows.times.iter().zip(&rows.labels).filter(|(_, it)| !it.is_nan());
            let mut periods = known
                .map(|(&time, _)| own.nearest(rows, history.times[time as usize]).0)
                .filter(|&it| Some(it) != unfinished);
            let start = periods.next()?;
            Some((rows, start..periods.next_back().unwrap_or(start).max(start) + 1))
        };
        let mut spans: Vec<_> = history.series.iter().filter_map(span_of).collect();
        own.end = spans.iter().map(|it| it.1.end).max().unwrap_or(0);
        spans.iter_mut().filter(|_| gaps == Gaps::Zero).for_each(|it| it.1.end = own.end);
        let periods = spans.iter().map(|(_, span)| span.end - span.start);
        if periods.clone().any(|it| it > MOST_PERIODS)
            || periods.sum::<i64>() * (1 + own.columns.len() as i64) > MOST_VALUES
        {
            return Err(message!(
                "with periods of {}, from {} to {}, the series are too long to hold; check the first and last times, or gather the rows with {--frequency}",
                own.grid.name(),
                history.text_of(history.times[0]),
                history.text_of(history.times[history.times.len() - 1])
            ));
        }
        let laid: Vec<_> = spans
            .par_iter()
            .map(|(rows, span)| own.lay(rows, span.clone(), settings.repeats))
            .collect();
        for ((rows, _), laid) in spans.into_iter().zip(laid) {
            let (series, gaps) = laid?;
            own.gap_count += gaps;
            if !series.labels.is_empty() {
                own.panel.series.push(series);
                own.rows.push(rows);
            }
        }
        Ok(own)
    }

    fn last_time(&self, rows: &Rows) -> Time {
        self.history.times[rows.times[rows.times.len() - 1] as usize]
    }

    /// The period of a time of a series, and whether it is on the grid.
    pub fn nearest(&self, rows: &Rows, time: Time) -> (i64, bool) {
        self.grid.nearest(time, self.last_time(rows))
    }

    /// The time of each period of a series.
    pub fn clock(&self, rows: &Rows) -> impl Fn(i64) -> Option<Time> + use<'_> {
        let dates = rows
            .times
            .iter()
            .rev()
            .take(3)
            .map(|&it| self.history.times[it as usize].local().date());
        let (last, is_month_end) =
            (self.last_time(rows), dates.into_iter().all(|it| it == it.last_of_month()));
        move |period| self.grid.time_of(period, last, is_month_end)
    }

    pub fn off_grid(&self, rows: &Rows, time: Time) -> Message {
        message!(
            "{} has a row at {}, between its periods, which are {} apart; correct it, or gather the rows with {--frequency} and {--repeats}",
            rows.name(),
            self.history.text_of(time),
            self.grid.name()
        )
    }

    /// A value of one of the panel's columns, among whose quantities a stray word is missing.
    pub fn value(&self, place: usize, value: f32) -> f32 {
        if is_code(value) && !self.panel.is_categorical[place] { f32::NAN } else { value }
    }

    /// One series, and how many of its periods have no row.
    fn lay(
        &self,
        rows: &Rows,
        span: std::ops::Range<i64>,
        repeats: Option<Repeats>,
    ) -> Result<(Series, usize), Message> {
        let time = |row: usize| self.history.times[rows.times[row] as usize];
        let mut placed = Vec::with_capacity(rows.times.len());
        for row in 0..rows.times.len() {
            match self.nearest(rows, time(row)) {
                (_, false) => return Err(self.off_grid(rows, time(row))),
                (period, _) => placed.extend(span.contains(&period).then_some((period, row))),
            }
        }
        placed.sort_unstable();
        let keys = rows.keys.iter().map(|key| xxh3_64(key.as_bytes())).collect();
        let (length, width) = ((span.end - span.start) as usize, self.columns.len());
        let mut series = Series {
            keys,
            start: span.start,
            labels: Vec::with_capacity(length),
            columns: Vec::with_capacity(length * width),
        };
        let (mut groups, mut gaps) = (placed.chunk_by(|a, b| a.0 == b.0).peekable(), 0);
        for period in span {
            match groups.next_if(|it| it[0].0 == period) {
                Some(&[(_, row)]) => {
                    series.labels.push(rows.labels[row]);
                    series.columns.extend(
                        self.columns
                            .iter()
                            .enumerate()
                            .map(|(place, &column)| self.value(place, rows.column(row, column))),
                    );
                }
                Some(same) => {
                    // The hour that comes twice as summer time ends.
                    let is_clock_change = same
                        .iter()
                        .all(|it| local_micros(time(it.1)) == local_micros(time(same[0].1)));
                    let repeats = repeats.or(is_clock_change.then_some(Repeats::Mean));
                    let repeats = repeats.ok_or_else(|| {
                        self.history.repeated(rows, same.len(), rows.times[same[0].1])
                    })?;
                    series.labels.push(combined(same.iter().map(|it| rows.labels[it.1]), repeats));
                    let of_column = |(place, &column)| {
                        combined_column(
                            same.iter().map(|it| self.value(place, rows.column(it.1, column))),
                            repeats,
                        )
                    };
                    series.columns.extend(self.columns.iter().enumerate().map(of_column));
                }
                None => {
                    let is_open = self.grid.is_open(period);
                    gaps += usize::from(is_open);
                    series.labels.push(if is_open && self.gaps == Gaps::Zero {
                        0.0
                    } else {
                        f64::NAN
                    });
                    // A price that was missing only where nothing was sold would give the label away.
                    series.columns.extend_from_within(series.columns.len() - width..);
                }
            }
        }
        series.end_at(i64::MAX / 2);
        Ok((series, gaps))
    }
}
