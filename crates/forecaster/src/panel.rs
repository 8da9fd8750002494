//! Series on one grid of periods.

/// One series. Its periods follow each other, with NaN for what is unknown.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// A hash of each of its keys.
    pub keys: Vec<u64>,
    /// The period of its first label.
    pub start: i64,
    /// The first and the last are known.
    pub labels: Vec<f64>,
    /// The columns that are known ahead, period after period. They may go on past the labels.
    pub columns: Vec<f32>,
}

impl Series {
    /// The period after its last label.
    pub fn end(&self) -> i64 {
        self.start + self.labels.len() as i64
    }

    /// Drops its labels from `period` on, and the unknown ones that are then last. It may be left with none.
    pub fn end_at(&mut self, period: i64) {
        let kept = &self.labels[..self.length_before(period)];
        self.labels.truncate(kept.iter().rposition(|it| !it.is_nan()).map_or(0, |last| last + 1));
    }

    /// How many of its periods are before `period`.
    pub(crate) fn length_before(&self, period: i64) -> usize {
        (period - self.start).clamp(0, self.labels.len() as i64) as usize
    }

    pub(crate) fn seed(&self) -> u32 {
        (self.keys.iter().copied().fold(1, stream_core::math::mix) >> 32) as u32
    }

    #[inline]
    pub(crate) fn column(&self, at: usize, (column, width): (usize, usize)) -> f32 {
        self.columns.get(at * width + column).copied().unwrap_or(f32::NAN)
    }
}

/// Series that are forecast together.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// They have as many keys each.
    pub series: Vec<Series>,
    /// Whether each column holds codes of categories, and not quantities.
    pub is_categorical: Vec<bool>,
    /// The calendar's cycles in periods, the shortest first: 7 and 365.25 for days.
    pub calendar: Vec<f64>,
}
