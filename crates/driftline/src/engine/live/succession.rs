//! One engine in the shadow of another, and in its place.

use eval::Scorecard;
use stream_core::{Class, Time};

use super::challenge::{Served, Standing};
use super::{Fault, LiveEngine, LiveRecord, Message, Outcome};
use crate::{Error, Model, Options};

impl LiveEngine {
    /// Puts a new model to work with the positive class of a `champion`.
    pub fn beside(champion: &Self, mut model: Model, options: Options) -> Result<Self, Error> {
        model.schema.share_labels_of(&champion.engine.model.schema);
        Self::new(model, options)
    }

    /// Takes a message that a champion has taken, with the answer that it `served` if it gave one.
    pub fn follow(
        &mut self,
        message: &Message<'_>,
        now: Time,
        served: Option<Served>,
    ) -> Result<Outcome, Fault> {
        self.record.challenge.get_or_insert_default();
        self.compare();
        let rows = self.engine.rows();
        let outcome = self.take_one(message, now)?;
        if let Some((challenge, served)) = self.record.challenge.as_mut().zip(served)
            && self.engine.rows() > rows
        {
            challenge.hold(rows + 1, served);
        }
        self.compare();
        Ok(outcome)
    }

    /// Scores the champion by the labels that have just scored this engine.
    pub(super) fn compare(&mut self) {
        let Some(challenge) = &mut self.record.challenge else { return };
        let Model { schema, prequential, .. } = &self.engine.model;
        let scorecard = &mut self.engine.scorecard;
        scorecard.take_journal().into_iter().for_each(|scored| challenge.score(scored, schema));
        let oldest = prequential.oldest_wait_in_rows();
        challenge
            .forget_before(oldest.map_or(u64::MAX, |age| scorecard.rows().saturating_sub(age)));
    }

    /// How it compares with the champion that it has followed.
    pub fn standing(&self) -> Standing {
        let task = self.engine.model.task();
        self.record.challenge.as_ref().unwrap_or(&Default::default()).standing(task)
    }

    /// Takes the place of an engine that has `served` until now, with new metrics. The rows that
    /// wait in both keep the answers that they got. Returns how many of that one's it lacks.
    pub fn succeed(&mut self, served: &Self) -> usize {
        let (own, theirs) = (&mut self.engine.model, &served.engine.model);
        let number = |class| {
            let label = own.schema.label(theirs.schema.class_value(class)?).ok()??;
            Some(label as Class)
        };
        let has_waiting_rows = theirs.prequential.rows_pending() > 0;
        let classes: Vec<_> = (0..).take_while(|_| has_waiting_rows).map_while(number).collect();
        let lacking = own.prequential.stand_by_answers_of(&theirs.prequential, &classes);
        self.engine.scorecard = Scorecard::new(own.task(), self.engine.options.scoring);
        self.engine.review_while_watching();
        let (follows_arrivals, feed) = (self.record.follows_arrivals, served.record.feed.clone());
        self.record = LiveRecord { follows_arrivals, feed, ..LiveRecord::default() };
        lacking
    }
}
