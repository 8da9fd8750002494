//! What a loop that takes the place of another needs of it.

use foldhash::HashSet;
use stream_core::{Class, plain_id};

use super::Loop;
use super::join::Key;
use super::predictors::Predictor;

/// The ids of the rows that wait for their labels, and of the labels that wait for their rows.
pub struct OpenIds(HashSet<Key>);

impl OpenIds {
    /// Whether this id is one of them.
    pub fn contains(&self, id: &str) -> bool {
        [id.as_bytes(), plain_id(id.as_bytes())].iter().any(|id| self.0.contains(&Key::of(id)))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<P: Predictor> Loop<P> {
    pub fn open_ids(&self) -> OpenIds {
        let early = self.join.early.values().map(|label| label.key);
        OpenIds(self.join.waiting.iter().map(|(key, _)| key).chain(early).collect())
    }

    /// Whether it has had a row with this id, as far as it remembers.
    pub fn knows_id(&self, id: &str) -> bool {
        let key = self.join.key_of(id);
        self.join.waiting.get(key).is_some() || self.ledger.latest(key).is_some()
    }

    /// Gives each row that waits in both loops the answer that it was `served`, which is the one to
    /// repeat and to score. `classes` are this loop's numbers for that one's. Returns how many of
    /// that one's rows this one has never had.
    pub fn stand_by_answers_of(&mut self, served: &Self, classes: &[Class]) -> usize {
        let mut lacking = 0;
        for (key, theirs) in served.join.waiting.iter() {
            let pair = self.join.waiting.get(key).zip(served.tickets.waiting.get(theirs));
            let Some((number, ticket)) = pair else {
                lacking += usize::from(self.ledger.latest(key).is_none());
                continue;
            };
            let answer = P::renumbered(ticket.contents::<P>().answer, classes);
            let entry = self.ledger.of_row(number);
            entry.into_iter().for_each(|entry| entry.answer = P::Kept::from(answer.clone()));
            self.tickets.amend::<P>(number, &mut self.packing_buffer, |it| it.answer = answer);
        }
        lacking
    }

    /// How many rows before the latest the oldest waiting row came.
    pub fn oldest_wait_in_rows(&self) -> Option<u64> {
        self.tickets.waiting.iter().next().map(|(number, _)| self.rows - number)
    }
}
