//! Where a row falls in the day, the week or the year.

use serde::{Deserialize, Serialize};

/// A cycle of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycle {
    /// Counted in minutes from midnight.
    Day,
    /// Counted in days from Monday.
    Week,
    /// Counted in months from January.
    Year,
}

/// The place that a column of times has reached in one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Season {
    column: u16,
    /// The cycle, above the bits of the position.
    place: u16,
}

const POSITION_BITS: u32 = 11;
const WEEKDAY_BITS: u32 = 3;
const PLACE_BITS: u32 = POSITION_BITS + 2;
/// The top bits of a code, which no categorical column's number has.
const MARK: u32 = 0b110 << (16 + PLACE_BITS);

impl Season {
    /// Dates that stand beside a clock have column numbers from this one up, and the clock a lower one.
    pub const FIRST_OTHER_DATE: u32 = 1 << 15;

    /// Nothing if the position is beyond the cycle, or the column's number is above 65,535.
    #[inline]
    pub fn new(column: u32, cycle: Cycle, position: u16) -> Option<Self> {
        let length = [24 * 60, 7, 12][cycle as usize];
        let place = (cycle as u16) << POSITION_BITS | position;
        Some(Self { column: column.try_into().ok()?, place }).filter(|_| position < length)
    }

    /// The number of the column of times.
    #[inline]
    pub fn column(self) -> u32 {
        self.column.into()
    }

    /// The cycle.
    #[inline]
    pub fn cycle(self) -> Cycle {
        match self.place >> POSITION_BITS {
            0 => Cycle::Day,
            1 => Cycle::Week,
            _ => Cycle::Year,
        }
    }

    /// How far into the cycle it is, from 0.
    #[inline]
    pub fn position(self) -> u16 {
        self.place % (1 << if self.cycle() == Cycle::Week { WEEKDAY_BITS } else { POSITION_BITS })
    }

    /// A weekday that also tells its month, from 0. A learner can so have the month where that is
    /// no feature of the row. Any other season stays as it is.
    #[inline]
    pub fn in_month(self, month: u16) -> Self {
        let is_weekday = self.cycle() == Cycle::Week;
        Self {
            place: self.place | if is_weekday { (month % 12 + 1) << WEEKDAY_BITS } else { 0 },
            ..self
        }
    }

    /// The month of a weekday that tells it.
    #[inline]
    pub fn month(self) -> Option<u16> {
        let told = (self.place % (1 << POSITION_BITS)) >> WEEKDAY_BITS;
        told.checked_sub(1).filter(|_| self.cycle() == Cycle::Week)
    }

    #[inline]
    pub(crate) fn code(self) -> u32 {
        MARK | (self.column() << PLACE_BITS) | (u32::from(self.place) % (1 << PLACE_BITS))
    }

    #[inline]
    pub(crate) fn from_code(code: u32) -> Option<Self> {
        let (column, place) = ((code >> PLACE_BITS) as u16, code as u16 % (1 << PLACE_BITS));
        ((code ^ MARK) >> (16 + PLACE_BITS) == 0).then_some(Self { column, place })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RowBuf;

    #[test]
    fn a_row_gives_a_season_back_and_does_not_take_it_for_a_category() {
        for (column, cycle, position) in [(0, Cycle::Day, 1439), (65_535, Cycle::Year, 11)] {
            let mut row = RowBuf::from_dense(&[2.0]);
            row.push_category(1, 0);
            row.push_season(2, Season::new(column, cycle, position).unwrap());
            let [number, category, feature] = row.as_row().features() else { panic!() };
            assert_eq!([number.season(), category.season()], [None; 2]);
            let season = feature.season().unwrap();
            assert_eq!(
                (season.column(), season.cycle(), season.position()),
                (column, cycle, position)
            );
            assert_eq!(feature.category_of(), None);
        }
        assert_eq!(Season::new(0, Cycle::Week, 7), None);
        let sunday = Season::new(0, Cycle::Week, 6).unwrap();
        let in_december = Season::from_code(sunday.in_month(11).code()).unwrap();
        assert_eq!(
            (sunday.month(), in_december.month(), in_december.position()),
            (None, Some(11), 6)
        );
    }
}
