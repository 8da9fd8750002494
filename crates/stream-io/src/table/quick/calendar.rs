//! The features of a clock, by the indices that its hours and its latest day have had.

use stream_core::{Cycle, Season, Time};

use crate::Schema;
use crate::error::Result;
use crate::schema::{Mark, Terms};
use crate::sink::Sink;

const MINUTE: i64 = 60_000_000;
const DAY: i64 = 24 * 60 * MINUTE;

pub(super) struct Calendar {
    pub(super) column: usize,
    hours: [Option<u32>; 24],
    /// The latest day's number, if its weekday and any month are in `of_day`.
    day: Option<i64>,
    of_day: Vec<(u32, Season)>,
    terms: Terms,
}

impl Calendar {
    pub(super) fn new(column: usize) -> Self {
        Self { column, hours: [None; _], day: None, of_day: Vec::new(), terms: Terms::default() }
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        time: Time,
        mark: Mark,
        schema: &mut Schema,
        sink: &mut impl Sink,
    ) -> Result<()> {
        let local = time.unix_micros() + 1_000_000 * i64::from(time.offset_seconds().unwrap_or(0));
        let (day, micros) = (local.div_euclid(DAY), local.rem_euclid(DAY));
        let minutes = (micros / MINUTE) as u16;
        if self.day != Some(day) {
            return self.add_by_name(time, day, mark, schema, sink);
        }
        // A bare date has no hour, and features that share a bucket have to be merged.
        if micros > 0 {
            let is_apart = |hour: &u32| self.of_day.iter().all(|(index, _)| index != hour);
            let hour = self.hours[usize::from(minutes / 60)].filter(is_apart);
            match hour.zip(Season::new(self.column as u32, Cycle::Day, minutes)) {
                Some((index, season)) => sink.season(index, season),
                None => return self.add_by_name(time, day, mark, schema, sink),
            }
        }
        self.of_day.iter().for_each(|&(index, season)| sink.season(index, season));
        Ok(())
    }

    #[inline(never)]
    fn add_by_name(
        &mut self,
        time: Time,
        day: i64,
        mark: Mark,
        schema: &mut Schema,
        sink: &mut impl Sink,
    ) -> Result<()> {
        self.terms.clear();
        schema.derive_calendar(self.column, time, &mut self.terms);
        self.terms.grow(schema, sink)?;
        let is_settled = |index| schema.had(mark, index, self.column);
        self.of_day.clear();
        for &(index, season) in self.terms.seasons() {
            if season.cycle() == Cycle::Day {
                self.hours[usize::from(season.position() / 60)] =
                    is_settled(index).then_some(index);
            } else {
                self.of_day.push((index, season));
            }
        }
        let is_usable = match self.of_day[..] {
            [(weekday, _)] => is_settled(weekday),
            [(weekday, _), (month, _)] => {
                weekday != month && is_settled(weekday) && is_settled(month)
            }
            _ => false,
        };
        self.day = is_usable.then_some(day);
        Ok(())
    }
}
