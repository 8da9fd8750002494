//! The features of a clock, by the indices that its hours, weekdays and months have had.

use stream_core::{Cycle, Season, Time};

use crate::Schema;
use crate::error::Result;
use crate::schema::{Mark, Terms};
use crate::sink::Sink;

pub(super) struct Calendar {
    column: usize,
    indices: [Option<u32>; 24 + 7 + 12],
    terms: Terms,
}

fn slot(season: Season) -> usize {
    usize::from(match season.cycle() {
        Cycle::Day => season.position() / 60,
        Cycle::Week => 24 + season.position(),
        _ => 24 + 7 + season.position(),
    })
}

impl Calendar {
    pub(super) fn new(column: usize) -> Self {
        Self { column, indices: [None; _], terms: Terms::default() }
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        time: Time,
        mark: Mark,
        schema: &mut Schema,
        sink: &mut impl Sink,
    ) -> Result<()> {
        let seasons = schema.seasons_of_clock(self.column, time);
        let [hour, weekday, month] = seasons.map(|season| self.indices[slot(season?)]);
        // Those that share a bucket have to be merged.
        let are_known = hour.is_some() == seasons[0].is_some()
            && weekday.is_some()
            && month.is_some() == seasons[2].is_some()
            && hour != weekday
            && weekday != month
            && (hour != month || hour.is_none());
        if are_known {
            for (index, season) in [hour, weekday, month].into_iter().zip(seasons) {
                index
                    .zip(season)
                    .into_iter()
                    .for_each(|(index, season)| sink.season(index, season));
            }
            return Ok(());
        }
        schema.derive(std::iter::empty(), Some(time), &mut self.terms)?;
        self.terms.grow(schema, sink)?;
        for &(index, season) in self.terms.seasons() {
            self.indices[slot(season)] =
                Some(index).filter(|_| schema.had(mark, index, self.column));
        }
        Ok(())
    }
}
