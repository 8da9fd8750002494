//! What the loop tells the observer.

use stream_core::{Row, Time};

use super::Arrivals;
use super::predictors::{LabelOf, Predictor};

/// Told of all that happens in the loop.
pub(crate) trait Observer<P: Predictor> {
    /// A row has been given `answer`, at this time by the clock.
    fn serve(&mut self, row: Row<'_>, answer: &P::Answer, time: Option<Time>);

    /// The label is known of the row that was given `answer`, `rows_ago` rows before the latest.
    /// The `row` is empty if it was not kept.
    fn score(&mut self, row: Row<'_>, answer: &P::Answer, label: LabelOf<P>, rows_ago: u64);

    /// The same row, which has had its label, was given the `wrong` one.
    fn correct(&mut self, answer: &P::Answer, wrong: LabelOf<P>, right: LabelOf<P>, rows_ago: u64);

    fn drift(&mut self, time: Option<Time>);

    /// Everything that the latest row made due has been learned.
    fn close_row(&mut self, predictor: &P);

    fn count(&mut self, change: impl Fn(&mut Arrivals));
}
