//! Many rows in a few flat, reused buffers.

use std::ops::Range;

use crate::{Arrival, Event, Feature, Record, Row, RowBuf, Season, Time};

#[derive(Clone, Copy, Debug)]
struct RowEnd {
    features: usize,
    missing: usize,
    weight: f64,
    label: Option<f64>,
}

/// Where an event of a sorted input came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The row of this number in the input, from 1. A label of a join has that of the row before it.
    Row {
        /// Its number.
        number: u64,
        /// As [`Event::is_past_outcomes`].
        is_past_outcomes: bool,
    },
    /// A table of outcomes.
    Outcome,
}

/// Consecutive rows of a stream. Once its buffers have grown, refilling it allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    cells: RowBuf,
    ends: Vec<RowEnd>,
    id_text: String,
    id_ends: Vec<usize>,
    /// Each row's time and its label's. Empty in a stream without a clock.
    times: Vec<[Option<Time>; 2]>,
    arrival: Arrival,
    /// Empty unless the input has been sorted.
    provenances: Vec<Provenance>,
    /// How many events follow these, if the input is known to be in time order.
    followers: Option<u64>,
}

impl Batch {
    /// The number of finished rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no finished row.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of features in all rows together.
    #[inline]
    pub fn feature_count(&self) -> usize {
        self.cells.features.len()
    }

    /// Forgets every row and keeps the allocations.
    pub fn clear(&mut self) {
        self.cells.clear();
        self.ends.clear();
        self.id_text.clear();
        self.id_ends.clear();
        self.times.clear();
        self.provenances.clear();
        (self.arrival, self.followers) = Default::default();
    }

    /// Adds a number to the open row, as [`RowBuf::push_number`] does.
    #[inline]
    pub fn push_number(&mut self, index: u32, value: f64) {
        self.cells.push_number(index, value);
    }

    /// Adds numbers that are known to be finite and not zero, and lends them.
    #[inline(always)]
    pub fn extend_numbers(&mut self, numbers: impl Iterator<Item = (u32, f64)>) -> &mut [Feature] {
        self.cells.extend_numbers(numbers)
    }

    /// Adds a category to the open row.
    #[inline]
    pub fn push_category(&mut self, index: u32, column: u32) {
        self.cells.push_category(index, column);
    }

    /// Adds the indicator of a season to the open row.
    #[inline]
    pub fn push_season(&mut self, index: u32, season: Season) {
        self.cells.push_season(index, season);
    }

    /// Marks a numeric feature of the open row as unknown.
    #[inline]
    pub fn push_missing(&mut self, index: u32) {
        self.cells.push_missing(index);
    }

    /// Closes the open row.
    #[inline]
    pub fn finish_row(&mut self, label: Option<f64>, weight: f64) {
        let (features, missing) = (self.cells.features.len(), self.cells.missing.len());
        self.ends.push(RowEnd { features, missing, weight, label });
    }

    /// Drops what has been added to the open row.
    pub fn discard_row(&mut self) {
        let (features, missing) =
            self.ends.last().map_or((0, 0), |end| (end.features, end.missing));
        self.cells.features.truncate(features);
        self.cells.missing.truncate(missing);
    }

    /// Adds a whole row.
    #[inline]
    pub fn push(&mut self, record: Record<'_>) {
        self.cells.extend(record.row);
        self.finish_row(record.label, record.weight);
    }

    /// Multiplies the weight of each finished row by its factor, as far as the factors go.
    pub fn scale_weights(&mut self, factors: &[f64]) {
        self.ends.iter_mut().zip(factors).for_each(|(end, factor)| end.weight *= factor);
    }

    /// Says where the last finished row came from. Every row of a batch has that, or none.
    #[inline]
    pub fn trace_last_row(&mut self, provenance: Provenance) {
        self.provenances.push(provenance);
    }

    /// The number in the input, from 1, of the row at `position`, if the input has been sorted.
    #[inline]
    pub fn row_number(&self, position: usize) -> Option<u64> {
        match self.provenances.get(position)? {
            Provenance::Row { number, .. } => Some(*number),
            Provenance::Outcome => None,
        }
    }

    /// Says that the input is in time order, and has so many events after these.
    pub fn set_followers(&mut self, followers: u64) {
        self.followers = Some(followers);
    }

    /// Gives the last finished row an identifier, to be carried through to its prediction.
    #[inline]
    pub fn name_last_row(&mut self, id: &str) {
        self.id_ends.resize(self.len().saturating_sub(1), self.id_text.len());
        self.id_text.push_str(id);
        self.id_ends.push(self.id_text.len());
    }

    /// Whether any row has an identifier.
    pub fn has_ids(&self) -> bool {
        !self.id_text.is_empty()
    }

    /// The identifier of the row at `position`; empty if it has none.
    #[inline]
    pub fn id(&self, position: usize) -> &str {
        let Some(&end) = self.id_ends.get(position) else {
            return "";
        };
        let start = position.checked_sub(1).map_or(0, |before| self.id_ends[before]);
        &self.id_text[start..end]
    }

    /// Says when the last finished row happened, and when its label became known.
    #[inline]
    pub fn time_last_row(&mut self, time: Option<Time>, label_time: Option<Time>) {
        self.times.resize(self.len().saturating_sub(1), [None; 2]);
        self.times.push([time, label_time]);
    }

    /// Says how the labels of these rows come.
    pub fn set_arrival(&mut self, arrival: Arrival) {
        self.arrival = arrival;
    }

    /// The finished rows, in order, with their ids and times.
    #[inline]
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'_>> {
        self.events_in(0..self.len())
    }

    /// The same for a stretch of them.
    #[inline]
    pub fn events_in(&self, stretch: Range<usize>) -> impl ExactSizeIterator<Item = Event<'_>> {
        Events { batch: self, positions: stretch.start..stretch.end.min(self.len()) }
    }

    /// The finished rows, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Record<'_>> {
        let mut start = (0, 0);
        self.ends.iter().map(move |end| {
            let row = Row {
                features: &self.cells.features[start.0..end.features],
                missing: &self.cells.missing[start.1..end.missing],
                activity: &[],
            };
            start = (end.features, end.missing);
            Record { row, label: end.label, weight: end.weight }
        })
    }
}

/// A chain of adapters is not inlined, and copying each event out of it costs a tenth of a row.
struct Events<'a> {
    batch: &'a Batch,
    positions: Range<usize>,
}

impl<'a> Iterator for Events<'a> {
    type Item = Event<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Event<'a>> {
        let (position, batch) = (self.positions.next()?, self.batch);
        let (end, before) = (&batch.ends[position], batch.ends.get(position.wrapping_sub(1)));
        let start = before.map_or((0, 0), |before| (before.features, before.missing));
        let row = Row {
            features: &batch.cells.features[start.0..end.features],
            missing: &batch.cells.missing[start.1..end.missing],
            activity: &[],
        };
        let [time, label_time] = batch.times.get(position).copied().unwrap_or_default();
        let (arrival, is_past_outcomes) = match batch.provenances.get(position) {
            None => (batch.arrival, false),
            Some(&Provenance::Row { is_past_outcomes, .. }) => (batch.arrival, is_past_outcomes),
            Some(Provenance::Outcome) => (Arrival::Outcome, false),
        };
        let followers = |later: u64| (later + (batch.len() - 1 - position) as u64).min(255) as u8;
        Some(Event {
            record: Record { row, label: end.label, weight: end.weight },
            arrival,
            is_past_outcomes,
            followers: batch.followers.map_or(0, followers),
            id: batch.id(position),
            time,
            label_time,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl ExactSizeIterator for Events<'_> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_as_they_went_in() {
        let first = RowBuf::from_dense(&[1.0, f64::NAN]);
        let second = RowBuf::from_dense(&[0.0, 2.0]);
        let records =
            [Record::new(first.as_row(), Some(1.0), 1.0), Record::new(second.as_row(), None, 3.0)];
        let mut batch = Batch::default();
        batch.push(records[0]);
        batch.push_number(7, 7.0);
        batch.push_missing(8);
        batch.discard_row();
        batch.push(records[1]);
        batch.name_last_row("b");
        assert_eq!(batch.iter().collect::<Vec<_>>(), records);
        assert_eq!([batch.id(0), batch.id(1)], ["", "b"]);
    }
}
