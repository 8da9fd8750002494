//! The rows that wait for their labels, as a learner may look at them.

use std::ops::Range;

use crate::Row;

/// One row that has been served and has no label yet.
#[derive(Clone, Copy, Debug)]
pub struct WaitingRow<'a> {
    /// Its features.
    pub row: Row<'a>,
    /// What the learner kept when it served the row.
    pub trace: &'a [f64],
    /// The rows that have been served since.
    pub age: u64,
    /// How many waiting rows it stands for in its sample.
    pub count: f64,
}

/// The rows that wait for their labels.
pub trait Waiting {
    /// The label that a row gets when its wait ends without one.
    fn default_label(&self) -> Option<f64>;

    /// Visits at most so many rows, spread evenly over those whose age is in a range.
    fn sample(&self, ages: Range<u64>, most: usize, visit: &mut dyn FnMut(WaitingRow<'_>));
}

/// Another's waiting rows, as a learner inside it is to see them.
pub struct WaitingView<'a, F> {
    /// The rows as they are.
    pub outer: &'a dyn Waiting,
    /// The default label, in the inner learner's terms.
    pub default_label: Option<f64>,
    /// Hands on a row in those terms, or leaves it out.
    pub translate: F,
}

impl<F: Fn(WaitingRow<'_>, &mut dyn FnMut(WaitingRow<'_>))> Waiting for WaitingView<'_, F> {
    fn default_label(&self) -> Option<f64> {
        self.default_label
    }

    fn sample(&self, ages: Range<u64>, most: usize, visit: &mut dyn FnMut(WaitingRow<'_>)) {
        self.outer.sample(ages, most, &mut |row| (self.translate)(row, visit));
    }
}
