//! What the tables have in common.

use report::{Cell, Table};

/// driftline's own learner, which is shown beside the paper's and is no part of its claims.
pub const OURS: &str = "auto-fast";
/// How many points from the paper's figure a cell may be and still count as agreeing.
pub const AGREEMENT: f64 = 1.0;

/// What tables and figures call a learner.
pub fn shown_name(learner: &str) -> String {
    if learner == OURS { format!("{OURS} (ours)") } else { learner.to_owned() }
}

/// A table with a column for each learner, and a few rows for each stream.
pub struct Comparison<'a> {
    learners: &'a [&'a str],
    pub table: Table,
}

impl<'a> Comparison<'a> {
    pub fn new(learners: &'a [&'a str]) -> Self {
        let names = learners.iter().map(|learner| shown_name(learner));
        Self {
            learners,
            table: Table::new(["stream", "from"].map(String::from).into_iter().chain(names)),
        }
    }

    /// Adds a row of values, each with its text. The lowest is set in bold.
    pub fn row(&mut self, stream: &str, from: &str, cell: impl Fn(&str) -> Option<(f64, String)>) {
        let cells: Vec<_> = self.learners.iter().map(|learner| cell(learner)).collect();
        let lowest = cells.iter().flatten().map(|cell| cell.0).fold(f64::INFINITY, f64::min);
        let cells = cells.into_iter().map(|cell| {
            cell.map_or_else(Cell::default, |(value, text)| {
                Cell::from(text).strong_if(value == lowest)
            })
        });
        self.table.push([stream, from].map(Cell::from).into_iter().chain(cells));
    }
}

/// A value with its text.
pub fn plain(value: f64) -> (f64, String) {
    (value, format!("{value:.2}"))
}

/// A value with its text, which includes a spread.
pub fn with_spread(value: f64, spread: f64) -> (f64, String) {
    (value, format!("{value:.2}±{spread:.2}"))
}

/// A CSV cell; empty if there is no value.
pub fn csv_number(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(String::new, |value| format!("{value:.4}"))
}

/// How many of the `gaps` to the paper's figures are within [`AGREEMENT`], as "3 of 40".
pub fn agreeing(gaps: impl Iterator<Item = f64>) -> String {
    let gaps: Vec<_> = gaps.collect();
    format!("{} of {}", gaps.iter().filter(|gap| gap.abs() <= AGREEMENT).count(), gaps.len())
}
