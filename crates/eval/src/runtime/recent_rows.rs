//! A small sample of the latest rows, which stands for what is usual.

use serde::{Deserialize, Serialize};
use stream_core::{Activity, Row, RowBuf, Section, StateError, StateReader, StateWriter};

/// The sample fills again as rows come.
const RECENT_ROWS: Section = Section::derived("recent rows", 2);

const MOST_ROWS: usize = 256;
/// Wide rows are fewer, down to [`LEAST_ROWS`], so that they hold no more values than this.
const MOST_VALUES: usize = 16_384;
const LEAST_ROWS: usize = 8;
/// The mean age of the sample in a long stream.
pub(super) const HORIZON: u64 = 8192;

/// 32 bits that pass for random.
#[inline]
pub(super) fn chance(number: u64) -> u64 {
    let scattered = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (scattered ^ scattered >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// A reservoir that depends only on the rows and their numbers.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RecentRows {
    rows: Vec<RowBuf>,
    values: usize,
}

impl RecentRows {
    pub fn rows(&self) -> &[RowBuf] {
        &self.rows
    }

    #[inline]
    pub fn offer(&mut self, row: Row<'_>, number: u64) {
        let count = self.rows.len();
        if count < MOST_ROWS && (count < LEAST_ROWS || self.values + row.size() <= MOST_VALUES) {
            return self.keep(row, count);
        }
        let place = ((chance(number) * number.min(HORIZON)) >> 32) as usize;
        if place < count {
            self.keep(row, place);
        }
    }

    #[cold]
    fn keep(&mut self, row: Row<'_>, place: usize) {
        self.values += row.size();
        match self.rows.get_mut(place) {
            Some(old) => {
                self.values -= old.as_row().size();
                // A buffer is reused only for a row of its own size, so that none grows for good.
                if old.as_row().size() == row.size() {
                    old.copy_from(row)
                } else {
                    *old = row.into()
                }
            }
            None => self.rows.push(row.into()),
        }
        while self.values > MOST_VALUES && self.rows.len() > LEAST_ROWS {
            self.values -= self.rows.pop().map_or(0, |last| last.as_row().size());
        }
    }

    pub fn save(&self, out: &mut StateWriter) {
        let activity: Vec<_> = self.rows.iter().map(|row| row.as_row().activity()).collect();
        out.section(RECENT_ROWS, |out| out.write(&(&self.rows, activity)));
    }

    /// No answer depends on the sample, so a row that the model cannot take is only left out.
    pub fn restore(input: &mut StateReader<'_>) -> Result<Self, StateError> {
        let read = |input: &mut StateReader<'_>| {
            let mut rows: Vec<RowBuf> = input.read()?;
            let activity: Vec<Vec<Activity>> =
                if input.version() >= 2 { input.read()? } else { Vec::new() };
            for (row, activity) in rows.iter_mut().zip(&activity) {
                row.extend(Row::default().with_activity(activity));
            }
            Ok(rows)
        };
        let mut rows = input.section(RECENT_ROWS, read)?.unwrap_or_default();
        rows.retain(|row| input.check_row(row.as_row()).is_ok());
        rows.truncate(MOST_ROWS);
        Ok(Self { values: rows.iter().map(|row| row.as_row().size()).sum(), rows })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample_of(rows: u64, width: usize) -> RecentRows {
        let mut sample = RecentRows::default();
        for number in 1..=rows {
            sample.offer(RowBuf::from_dense(&vec![number as f64; width]).as_row(), number);
        }
        sample
    }

    #[test]
    fn it_covers_a_short_stream_evenly_and_follows_a_long_one() {
        for (rows, age) in [(4000, 2000.0), (100_000, HORIZON as f64)] {
            let sample = sample_of(rows, 1);
            let numbers = sample.rows().iter().map(|row| row.as_row().features()[0].value());
            let found = rows as f64 - numbers.sum::<f64>() / MOST_ROWS as f64;
            assert!((found / age - 1.0).abs() < 0.15, "{found}");
        }
    }

    #[test]
    fn wide_rows_are_fewer() {
        assert_eq!([64, 1024, 9000].map(|width| sample_of(300, width).rows().len()), [256, 16, 8]);
    }
}
