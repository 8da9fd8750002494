//! What a forecaster has answered.

use eval::{Level, Levels};
use forecaster::Distribution;
use stream_core::{Message, Time};
use stream_io::Spelling;

use super::backtest::StepScores;
use super::targets::Wanted;

/// The forecast of one series for one period.
#[derive(Clone, Copy, Debug)]
pub struct ForecastRow<'a> {
    /// The values of the columns that tell its series apart.
    pub keys: &'a [String],
    /// The period's time. Where times are counts, it is so many seconds after 1970 began.
    pub time: Time,
    /// The periods since the series' last label, from 1.
    pub step: u32,
    distribution: &'a Distribution,
}

impl ForecastRow<'_> {
    /// The expected label. Means add up over series and periods, and quantiles do not.
    pub fn mean(&self) -> f64 {
        self.distribution.mean()
    }

    /// The value that the label is at or below, with the probability of `level`.
    pub fn quantile(&self, level: Level) -> f64 {
        self.distribution.quantile(level)
    }
}

/// Values by time.
pub(super) type Points = Vec<(Time, f64)>;

/// What a page shows of the past.
#[derive(Default)]
pub(super) struct Past {
    /// The sum of the labels, and then of the means, of the series that are up to date.
    pub totals: [Points; 2],
    pub series_in_total: usize,
    /// The largest series, by their places, with their latest labels.
    pub shown: Vec<(usize, Points)>,
}

/// The forecasts of one request, with what was decided about the series.
pub struct Forecasts {
    pub(super) key_names: Vec<String>,
    pub(super) time_name: String,
    pub(super) label_name: String,
    pub(super) spelling: Spelling,
    pub(super) frequency: String,
    pub(super) seasons: Vec<usize>,
    pub(super) history_rows: usize,
    pub(super) horizon: usize,
    pub(super) levels: Levels,
    pub(super) series: Vec<(Wanted, Vec<Distribution>)>,
    pub(super) past: Past,
    pub(super) origins: usize,
    pub(super) backtest: Vec<StepScores>,
    pub(super) notes: Vec<(&'static str, Message)>,
    pub(super) warnings: Vec<Message>,
}

/// The lowest and the highest of `levels`, or 0.1 and 0.9 if there are no two.
pub(super) fn band_of(levels: &[Level]) -> [Level; 2] {
    match *levels {
        [low, .., high] => [low, high],
        _ => [0.1, 0.9].map(|share| Level::new(share).expect("it is a share")),
    }
}

impl Forecasts {
    /// By keys, and then by time.
    pub fn rows(&self) -> impl Iterator<Item = ForecastRow<'_>> {
        (0..self.series.len()).flat_map(|place| self.rows_of(place))
    }

    pub(super) fn rows_of(&self, place: usize) -> impl Iterator<Item = ForecastRow<'_>> + Clone {
        let (Wanted { keys, targets, .. }, distributions) = &self.series[place];
        targets.iter().zip(distributions).map(move |(it, distribution)| ForecastRow {
            keys,
            time: it.time,
            step: it.step,
            distribution,
        })
    }

    /// The levels of the quantiles that were asked for.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The backtest's scores for each step, and then for all. Empty if none was asked for.
    pub fn backtest(&self) -> &[StepScores] {
        &self.backtest
    }

    /// What was decided about the periods, the gaps, the series and the columns, each under a heading.
    pub fn notes(&self) -> &[(&'static str, Message)] {
        &self.notes
    }

    /// What the reader had to say of the table of the future.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// A time as the history's were written.
    pub fn text_of(&self, time: Time) -> String {
        self.spelling.of(time)
    }
}
