//! The tickets, as a learner may look at them.

use std::marker::PhantomData;
use std::ops::Range;

use stream_core::{Label, Waiting, WaitingRow};

use super::Loop;
use super::predictors::Predictor;
use super::tickets::Tickets;

struct View<'a, P> {
    tickets: &'a Tickets,
    rows: u64,
    default_label: Option<f64>,
    predictor: PhantomData<P>,
}

impl<P: Predictor> Waiting for View<'_, P> {
    fn default_label(&self) -> Option<f64> {
        self.default_label
    }

    fn sample(&self, ages: Range<u64>, most: usize, visit: &mut dyn FnMut(WaitingRow<'_>)) {
        let numbers = self.rows.saturating_sub(ages.end)..self.rows.saturating_sub(ages.start);
        let tickets = || self.tickets.waiting.between(numbers.start, numbers.end);
        // Steps that are not whole keep the sample out of step with interleaved series.
        let (count, mut due) = (tickets().count(), 0);
        let stands_for = (count as f64 / most as f64).max(1.0);
        for (number, ticket) in tickets() {
            due += most;
            if due >= count {
                due %= count;
                let contents = ticket.contents::<P>();
                let (row, trace) = (contents.row.as_row(), P::learner_trace(&contents.trace));
                visit(WaitingRow { row, trace, age: self.rows - number, count: stands_for });
            }
        }
    }
}

impl<P: Predictor> Loop<P> {
    pub(super) fn offer_waiting_rows(&mut self) {
        let default_label = self.timing.default_label.and_then(Label::from_number);
        let default_label = default_label.map(|label| self.enrol(label).into());
        let (tickets, rows) = (&self.tickets, self.rows);
        let view = View::<P> { tickets, rows, default_label, predictor: PhantomData };
        self.predictor.learner_mut().review_waiting(&view);
    }
}
