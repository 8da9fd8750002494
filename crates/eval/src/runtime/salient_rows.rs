//! A sample of the latest rows that has the rare ones which move the answer far.
//!
//! An even sample of 128 rows seldom has a flag that is set in one row of 200. Here a row's chance
//! grows with its answer's distance from the usual one, and it counts for as much less.

use serde::{Deserialize, Serialize};
use stream_core::{Activity, Row, RowBuf, Section, StateError, StateReader, StateWriter};

use super::recent_rows::{HORIZON, chance};

const SECTION: Section = Section::derived("salient rows", 1);
const MOST_ROWS: usize = 128;
const MOST_VALUES: usize = 8192;
const LEAST_ROWS: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SalientRows {
    /// Each with its weight.
    rows: Vec<(RowBuf, f64)>,
    seen: u64,
    /// The mean answer, and the mean distance from that.
    usual: f64,
    spread: f64,
}

impl SalientRows {
    pub fn rows(&self) -> &[(RowBuf, f64)] {
        &self.rows
    }

    /// Takes a row with its `answer` as one number.
    #[inline]
    pub fn offer(&mut self, row: Row<'_>, answer: f64) {
        let gap = if answer.is_finite() { answer - self.usual } else { 0.0 };
        self.seen += 1;
        let rate = 1.0 / self.seen.min(HORIZON) as f64;
        self.usual += rate * gap;
        self.spread += rate * (gap.abs() - self.spread);
        // Half the sample is even, and half goes by the distance.
        let (count, twice_spread) = (self.rows.len() as f64, 2.0 * self.spread + f64::MIN_POSITIVE);
        let share = rate * count * (self.spread + gap.abs() + f64::MIN_POSITIVE);
        let draw = chance(!self.seen) as f64 / (1_u64 << 32) as f64;
        if draw * twice_spread < share || self.seen <= MOST_ROWS as u64 {
            self.keep(row, rate * count / (share / twice_spread).min(1.0));
        }
    }

    #[cold]
    fn keep(&mut self, row: Row<'_>, weight: f64) {
        if self.seen <= MOST_ROWS as u64 {
            self.rows.push((row.into(), 1.0));
        } else {
            let place = chance(self.seen ^ 1 << 62) as usize % self.rows.len();
            self.rows[place] = (row.into(), weight);
        }
        let mut values: usize = self.rows.iter().map(|(row, _)| row.as_row().size()).sum();
        while values > MOST_VALUES && self.rows.len() > LEAST_ROWS {
            values -= self.rows.pop().map_or(0, |(last, _)| last.as_row().size());
        }
    }

    pub fn save(&self, out: &mut StateWriter) {
        let activity: Vec<_> = self.rows.iter().map(|(row, _)| row.as_row().activity()).collect();
        out.section(SECTION, |out| out.write(&(self, activity)));
    }

    /// No answer depends on the sample, so one that the model cannot take is begun again.
    pub fn restore(input: &mut StateReader<'_>) -> Result<Self, StateError> {
        let saved: Option<(Self, Vec<Vec<Activity>>)> =
            input.section(SECTION, StateReader::read)?;
        let (mut own, activity) = saved.unwrap_or_default();
        for ((row, _), activity) in own.rows.iter_mut().zip(&activity) {
            row.extend(Row::default().with_activity(activity));
        }
        let is_sound = own.rows.iter().all(|(row, _)| input.check_row(row.as_row()).is_ok());
        Ok(if is_sound && own.rows.len() <= MOST_ROWS && own.seen < 1 << 62 {
            own
        } else {
            Self::default()
        })
    }
}
