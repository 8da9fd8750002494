//! A row to learn from.

use crate::{Label, Row};

/// The largest weight of a row.
pub const MAX_WEIGHT: f64 = 1e9;
/// The smallest weight that is worth learning from.
pub const MIN_WEIGHT: f64 = 1e-30;

/// A row with its label and its sample weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example<'a, L = bool> {
    row: Row<'a>,
    label: L,
    weight: f64,
}

impl<'a, L: Label> Example<'a, L> {
    /// An example that counts `weight` times, up to a billion. Nothing if the weight leaves nothing
    /// to learn, as 0 does, or the label is not finite or past the last class.
    #[inline]
    pub fn weighted(row: Row<'a>, label: L, weight: f64) -> Option<Self> {
        let label = L::from_number(label.into()).filter(|_| weight >= MIN_WEIGHT)?;
        Some(Self { row, label, weight: weight.min(MAX_WEIGHT) })
    }

    /// The same label and weight on another row.
    #[inline]
    pub fn with_row(self, row: Row<'_>) -> Example<'_, L> {
        Example { row, label: self.label, weight: self.weight }
    }

    /// The same row and weight, with the label under another name.
    #[inline]
    pub fn with_label(self, label: L) -> Self {
        Self { label, ..self }
    }

    /// The same row, with whether its label is `positive` as a binary label.
    #[inline]
    pub fn against_rest(self, positive: L) -> Example<'a> {
        Example { row: self.row, label: self.label == positive, weight: self.weight }
    }

    /// The features.
    #[inline]
    pub fn row(self) -> Row<'a> {
        self.row
    }

    /// The right answer.
    #[inline]
    pub fn label(self) -> L {
        self.label
    }

    /// The label as a number.
    #[inline]
    pub fn target(self) -> f64 {
        self.label.into()
    }

    /// How much the example counts; always positive.
    #[inline]
    pub fn weight(self) -> f64 {
        self.weight
    }
}

impl<'a> Example<'a> {
    /// A binary example of weight 1.
    #[inline]
    pub fn new(row: Row<'a>, label: bool) -> Self {
        Self { row, label, weight: 1.0 }
    }

    /// The label as -1 or 1.
    #[inline]
    pub fn sign(self) -> f64 {
        2.0 * self.target() - 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MAX_CLASSES, MAX_LABEL};

    #[test]
    fn only_a_positive_weight_makes_an_example() {
        let weight = |w| Example::weighted(Row::default(), true, w).map(Example::weight);
        assert_eq!([0.0, -1.0, f64::NAN].map(weight), [None; 3]);
        assert_eq!([0.5, 1e308].map(weight), [Some(0.5), Some(MAX_WEIGHT)]);
    }

    #[test]
    fn only_a_label_of_the_task_makes_an_example() {
        let number = |label: f64| Example::weighted(Row::default(), label, 1.0).map(Example::label);
        assert_eq!([f64::NAN, -2.5, 1e308].map(number), [None, Some(-2.5), Some(MAX_LABEL)]);
        assert_eq!(Example::weighted(Row::default(), MAX_CLASSES as u32, 1.0), None);
    }
}
