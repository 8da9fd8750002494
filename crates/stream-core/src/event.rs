//! A row with its place in time, and how its label comes.

use crate::{Row, Time};

/// A row as a source delivers it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    /// The features.
    pub row: Row<'a>,
    /// 0 or 1, the number of a class, or a quantity. Absent for a row that is only to be predicted.
    pub label: Option<f64>,
    /// The row's sample weight; 0 means that it is not learned.
    pub weight: f64,
}

impl<'a> Record<'a> {
    /// A record of the given parts.
    #[inline]
    pub fn new(row: Row<'a>, label: Option<f64>, weight: f64) -> Self {
        Self { row, label, weight }
    }
}

/// How the labels of a source reach the learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// A row carries its label, which is learned after a fixed delay, or at once.
    #[default]
    AfterDelay,
    /// A row carries its label and the time at which that became known.
    AtLabelTime,
    /// A row without a label is predicted and held. One with a label is the label of the held row
    /// that has its id.
    ById,
    /// It is no row, but a line of a table of outcomes: the label of the row that has its id. It
    /// does not move the clock, and is learned at its label time if it has one.
    Outcome,
}

/// An id without the `.0` that a whole number gets in a column of floats.
#[inline]
pub fn plain_id(id: &[u8]) -> &[u8] {
    id.strip_suffix(b".0").filter(|whole| whole.iter().all(u8::is_ascii_digit)).unwrap_or(id)
}

/// A record with all that its source knows about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event<'a> {
    /// The features, the label and the weight.
    pub record: Record<'a>,
    /// How its label comes.
    pub arrival: Arrival,
    /// Its identifier; empty if it has none.
    pub id: &'a str,
    /// When it happened.
    pub time: Option<Time>,
    /// When its label became known, under [`Arrival::AtLabelTime`] or [`Arrival::Outcome`].
    pub label_time: Option<Time>,
    /// How many events are known to follow it in time order, up to 255. They show that its time is
    /// no slip.
    pub followers: u8,
    /// Whether its input has a table of outcomes, and that ends before this row.
    pub is_past_outcomes: bool,
}

impl<'a> From<Record<'a>> for Event<'a> {
    #[inline]
    fn from(record: Record<'a>) -> Self {
        let (arrival, id, time, label_time) = Default::default();
        Self { record, arrival, id, time, label_time, followers: 0, is_past_outcomes: false }
    }
}

impl<'a> Event<'a> {
    /// The same event, at `time`.
    pub fn at(self, time: impl Into<Option<Time>>) -> Self {
        Self { time: time.into(), ..self }
    }

    /// The same event, with a label that became known at `label_time`, or has not yet.
    pub fn labelled_at(self, label_time: impl Into<Option<Time>>) -> Self {
        Self { arrival: Arrival::AtLabelTime, label_time: label_time.into(), ..self }
    }

    /// The same event, as a row or a label that is joined to its other half by `id`.
    pub fn joined_by(self, id: &'a str) -> Self {
        Self { arrival: Arrival::ById, id, ..self }
    }

    /// Whether it is a label for an earlier row, and not a row to predict.
    #[inline]
    pub fn is_label(&self) -> bool {
        matches!(self.arrival, Arrival::ById | Arrival::Outcome) && self.record.label.is_some()
    }
}
