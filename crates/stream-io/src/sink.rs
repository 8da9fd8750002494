//! Where the features of a row go.

use stream_core::{Batch, RowBuf, Season};

pub(crate) trait Sink {
    /// Adds a number; NaN is a missing one.
    fn number(&mut self, index: u32, value: f64);
    fn category(&mut self, index: u32, group: u32);

    /// Adds the indicator of a season.
    fn season(&mut self, index: u32, _season: Season) {
        self.number(index, 1.0);
    }
}

macro_rules! sink_by_pushing {
    ($rows:ty) => {
        impl Sink for $rows {
            #[inline]
            fn number(&mut self, index: u32, value: f64) {
                self.push_number(index, value);
            }

            #[inline]
            fn category(&mut self, index: u32, group: u32) {
                self.push_category(index, group);
            }

            #[inline]
            fn season(&mut self, index: u32, season: Season) {
                self.push_season(index, season);
            }
        }
    };
}

sink_by_pushing!(Batch);
sink_by_pushing!(RowBuf);

/// Sums the values of a feature that occurs more than once in a row, in the place of the first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Merger {
    sums: Vec<(u32, f64)>,
    /// Where each feature last stood in `sums`. Never cleared, as a stale place is seen to be so.
    places: Vec<u32>,
    /// These go out as seasons, unless they share their index with something.
    pub(crate) seasons: Vec<(u32, Season)>,
}

impl Merger {
    pub(crate) fn clear(&mut self) {
        self.sums.clear();
        self.seasons.clear();
    }

    pub(crate) fn pour_into(&self, sink: &mut impl Sink) {
        for &(index, sum) in &self.sums {
            match self.seasons.iter().find(|(known, _)| *known == index && sum == 1.0) {
                Some(&(_, season)) => sink.season(index, season),
                None => sink.number(index, sum),
            }
        }
    }
}

impl Sink for Merger {
    #[inline]
    fn number(&mut self, index: u32, value: f64) {
        if self.places.len() <= index as usize {
            self.places.resize(index as usize + 1, 0);
        }
        let place = &mut self.places[index as usize];
        match self.sums.get_mut(*place as usize) {
            Some((found, sum)) if *found == index => {
                if sum.is_nan() {
                    *sum = value;
                } else if !value.is_nan() {
                    *sum = (*sum + value).clamp(f64::MIN, f64::MAX);
                }
            }
            _ => {
                *place = self.sums.len() as u32;
                self.sums.push((index, value));
            }
        }
    }

    /// A bucket may serve several columns, so a hashed category is a plain 1.
    #[inline]
    fn category(&mut self, index: u32, _group: u32) {
        self.number(index, 1.0);
    }
}
