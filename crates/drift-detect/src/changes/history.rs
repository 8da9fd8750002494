//! The latest rows, by column.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use stream_core::{Row, Time};

use super::step::{BLOCKS, SCALES, Unrest};
use super::{ChangeKind, Finding, Watched};

const LEAST_WINDOW: usize = 384;
const LEAST_KEPT: usize = 1024;
const MOST_COLUMNS: usize = 128;
const ROWS_PER_MARK: usize = 8;

/// Where a kept row was in the stream.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Mark {
    pub row: u64,
    /// The rows that came between it and its label.
    pub lag: u64,
    pub time: Option<Time>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Column {
    pub key: Watched,
    /// Numbers, or the indices of categories. NaN is a missing one.
    pub values: Vec<f32>,
    /// The count of rows at its latest change. No window reaches back past that.
    pub steady_since: u64,
    pub unrest: [Unrest; SCALES.len()],
    /// The same, in whether its values are missing or unheard of.
    pub unrest_of_faults: Unrest,
    /// The least and the most that have been common.
    pub range: Option<[f32; 2]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// In the order of their keys.
    pub columns: Vec<Column>,
    marks: Vec<Mark>,
    kept: usize,
    pub count: u64,
}

fn absent(key: Watched) -> f32 {
    if matches!(key, Watched::Number(_)) { 0.0 } else { f32::NAN }
}

impl Column {
    pub fn is_restless(&self) -> bool {
        self.unrest.iter().any(|own| own.is_restless())
    }
}

impl History {
    /// Whether so many columns are restless that the rows themselves come in runs.
    pub fn is_restless(&self) -> bool {
        3 * self.columns.iter().filter(|column| column.is_restless()).count() > self.columns.len()
    }

    /// Adds a row, and says whether any test is due. About `most_values` are kept.
    pub fn push(
        &mut self,
        row: Row<'_>,
        label: Option<f64>,
        mark: Mark,
        most_values: usize,
    ) -> bool {
        let (longest, stride) = (SCALES[SCALES.len() - 1].0, SCALES[0].1);
        if self.count.is_multiple_of(stride) {
            let wanted = (most_values / self.columns.len().max(1)).clamp(LEAST_KEPT, longest);
            self.make_room(wanted, stride as usize);
        }
        if self.kept.is_multiple_of(ROWS_PER_MARK) {
            self.marks.push(mark);
        }
        (self.kept, self.count) = (self.kept + 1, self.count + 1);
        self.columns.iter_mut().for_each(|column| column.values.push(absent(column.key)));
        label.into_iter().for_each(|label| self.set(Watched::Label, label));
        // The calendar's own indicators move all the time.
        for feature in row.features().iter().filter(|feature| feature.season().is_none()) {
            match feature.category_of() {
                Some(column) => self.set(Watched::Category(column), feature.index().into()),
                None => self.set(Watched::Number(feature.index()), feature.value()),
            }
        }
        row.missing().iter().for_each(|&index| self.set(Watched::Number(index), f64::NAN));
        self.count.is_multiple_of(stride)
    }

    /// Leaves room for `more` rows, with which there are to be no more than `wanted`.
    fn make_room(&mut self, wanted: usize, more: usize) {
        let excess = (self.kept + more).saturating_sub(wanted).next_multiple_of(more);
        self.kept -= excess;
        self.marks.drain(..excess / ROWS_PER_MARK);
        for column in &mut self.columns {
            column.values.drain(..excess);
            column.values.reserve_exact(more);
        }
    }

    #[inline]
    fn set(&mut self, key: Watched, value: f64) {
        let at = match self.columns.binary_search_by_key(&key, |column| column.key) {
            Ok(at) => at,
            Err(_) if self.columns.len() >= MOST_COLUMNS => return,
            Err(at) => {
                let column = Column {
                    key,
                    values: vec![absent(key); self.kept],
                    steady_since: 0,
                    unrest: Default::default(),
                    unrest_of_faults: Unrest::default(),
                    range: None,
                };
                self.columns.insert(at, column);
                at
            }
        };
        self.columns[at].values[self.kept - 1] = (value as f32).clamp(f32::MIN, f32::MAX);
    }

    /// The positions of the window of this scale, if its test is due and it has grown well past
    /// that of the scale before.
    pub fn window(&self, scale: usize, steady_since: u64) -> Option<Range<usize>> {
        let (most, stride) = SCALES[scale];
        let steady = self.count.saturating_sub(steady_since).min(most as u64) as usize;
        let rows = steady.min(self.kept) / BLOCKS * BLOCKS;
        let least = scale.checked_sub(1).map_or(LEAST_WINDOW, |finer| SCALES[finer].0 * 3 / 2);
        (self.count.is_multiple_of(stride) && rows >= least).then(|| self.kept - rows..self.kept)
    }

    /// The count of rows from which on a window is clear of a change at `cut`.
    pub fn count_after(&self, window: &Range<usize>, cut: usize) -> u64 {
        self.count - (self.kept - cut - 2 * window.len() / BLOCKS) as u64
    }

    pub fn kept(&self) -> usize {
        self.kept
    }

    fn marks_in(&self, positions: Range<usize>) -> &[Mark] {
        &self.marks[positions.start / ROWS_PER_MARK..positions.end.div_ceil(ROWS_PER_MARK)]
    }

    /// Early in a stream only the quickest labels have come, and the slower ones are no change. Nor
    /// is a backlog of them later.
    pub fn are_waits_settling(&self, window: &Range<usize>, cut: usize) -> bool {
        let [before, after] = [window.start..cut, cut..window.end].map(|side| {
            let marks = self.marks_in(side);
            marks.iter().map(|mark| mark.lag as f64).sum::<f64>() / marks.len() as f64
        });
        let first = self.marks_in(window.clone())[0];
        let is_early = first.row as f64 + (first.lag as f64) < 2.0 * after;
        let [least, most] = [before.min(after), before.max(after)];
        (is_early && after > 1.1 * before) || most > 2.0 * least + LEAST_WINDOW as f64
    }

    /// Whether a column holds one value up to a midnight and another from there, as a month does.
    pub fn is_of_calendar(&self, at: usize, window: &Range<usize>, cut: usize) -> bool {
        let reach = window.len() / BLOCKS;
        let is_constant = |side: Range<usize>| {
            let values = &self.columns[at].values[side];
            values.iter().all(|value| *value == values[0])
        };
        let days = self.marks_in(cut - reach..cut + reach + 1).iter();
        let days: Vec<_> = days.filter_map(|mark| Some(mark.time?.local().date())).collect();
        days.first() != days.last()
            && is_constant(window.start..cut - reach)
            && is_constant(cut + reach..window.end)
    }

    /// A finding at `cut`, still to be described.
    pub fn finding(
        &self,
        column: Watched,
        window: &Range<usize>,
        cut: usize,
        surprise: f64,
    ) -> Finding {
        // Late labels come out of order, so the middle of several stands for the cut.
        let median = |around: usize| {
            let reach = 2 * ROWS_PER_MARK;
            let around = around.clamp(reach, self.kept - reach - 1);
            let mut marks = self.marks_in(around - reach..around + reach + 1).to_vec();
            marks.sort_by_key(|mark| mark.row);
            marks[marks.len() / 2]
        };
        let Mark { row, time, .. } = median(cut);
        Finding {
            number: 0,
            column,
            kind: ChangeKind::Mix,
            category: None,
            before: 0.0,
            after: 0.0,
            row,
            latest_row: row,
            time,
            found_at: 0,
            span: median(window.end).row.abs_diff(median(window.start).row),
            surprise,
            is_upward: false,
            evidence: Default::default(),
        }
    }

    pub fn is_sound(&self) -> bool {
        let stride = SCALES[0].1;
        self.columns.len() <= MOST_COLUMNS
            && self.columns.iter().all(|column| column.values.len() == self.kept)
            && self.marks.len() == self.kept.div_ceil(ROWS_PER_MARK)
            && (self.kept as u64..1 << 62).contains(&self.count)
            && self.count % stride == self.kept as u64 % stride
    }
}
