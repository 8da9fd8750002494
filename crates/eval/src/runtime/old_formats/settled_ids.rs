//! The ids from before there was a ledger, when only those whose waits had ended were listed.

use serde::Deserialize;
use stream_core::{StateError, StateReader};

use crate::runtime::join::Key;
use crate::runtime::ledger::{Entry, Outcome, Print};
use crate::runtime::predictors::Predictor;
use crate::runtime::{LabelFate, Loop};

#[derive(Deserialize)]
struct Settled<A> {
    key: Key,
    answer: A,
    next_label: LabelFate,
}

impl<P: Predictor> Loop<P> {
    /// Must follow the tickets.
    pub fn restore_settled_ids(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let settled = input.read::<Vec<Settled<P::Answer>>>()?.into_iter().map(|it| {
            let is_expired = it.next_label == LabelFate::Expired;
            (it.key, 0, it.answer, if is_expired { Outcome::Expired } else { Outcome::Unrecorded })
        });
        self.join.early = input.read()?;
        let waiting = self.tickets.waiting.iter().filter_map(|(number, ticket)| {
            let contents = ticket.try_contents::<P>()?;
            Some((contents.key?, number, contents.answer, Outcome::Awaited))
        });
        for (key, row, answer, outcome) in settled.chain(waiting) {
            StateError::unless(P::is_sound(&answer), "a remembered row is malformed")?;
            let (key, print, answer) = (key.short(), Print::ANY, P::Kept::from(answer));
            self.ledger.push(Entry { key, print, row, answer, outcome });
        }
        Ok(())
    }
}
