//! What a challenger makes of an entry in its champion's log.
//!
//! Each event goes into its own log with what the champion said, so a replay needs nothing else.

use std::collections::BTreeMap;

use driftline::Time;
use driftline::frontend::live::{LiveEngine, Message, Served};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::entries::EXPIRY;
use super::state::{Following, State};
use crate::refusal::Refusal;
use crate::store::{Entry, LogRow};
use crate::wire::{Event, Kind, Reply};

/// The `answer` in a challenger's log.
#[derive(Serialize)]
struct Logged<'a> {
    #[serde(flatten)]
    own: Reply<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<String>,
    champion: Original<'a>,
}

#[derive(Serialize, Deserialize)]
struct Original<'a> {
    event: u64,
    missed: u64,
    #[serde(borrow)]
    answer: Option<&'a RawValue>,
}

/// An answer, read back from a log.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Said {
    prediction: Value,
    probability: Option<f64>,
    probabilities: Option<BTreeMap<String, f64>>,
    outcome: Option<String>,
}

impl Said {
    pub fn of(json: Option<&str>) -> Self {
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// Whether the message is the label of a row that came before `live` was there to have it.
    pub fn is_beyond(&self, live: &LiveEngine, message: &Message<'_>) -> bool {
        let is_known = |id| live.engine().model().prequential().knows_id(id);
        message.features.is_none()
            && self.outcome.as_deref() != Some("waiting")
            && !message.id.is_some_and(is_known)
    }

    fn served(self) -> Option<Served> {
        let number = self.probability.or(self.prediction.as_f64()).map(Served::Number);
        self.probabilities.map(Served::Classes).or(number)
    }
}

impl State {
    /// Takes an entry of its champion's log, and returns the one for its own.
    pub(super) fn follow(&mut self, row: &LogRow<'_>) -> Result<Option<Entry>, String> {
        let Following { position, missed, .. } = &mut self.following;
        *missed += row.stamp.number - std::mem::replace(position, row.stamp.number) - 1;
        let kinds = [EXPIRY, Kind::Predict.name(), Kind::Label.name(), Kind::Learn.name()];
        let Some(kind) = kinds.into_iter().find(|&kind| kind == row.kind) else { return Ok(None) };
        let answer = row.answer.and_then(|json| serde_json::from_str(json).ok());
        let original = Original { event: *position, missed: *missed, answer };
        let answer = self.imitate(row.event, row.received()?, original, |all| Some(all))?;
        let event = row.event.map(|json| json.to_owned().into());
        Ok(Some(Entry { received: row.stamp.received, kind, event, answer: Some(answer.into()) }))
    }

    /// Takes an entry of its own log again, or as much of its event as `keep` leaves.
    pub(super) fn follow_again(
        &mut self,
        row: &LogRow<'_>,
        keep: impl FnOnce(Message<'_>) -> Option<Message<'_>>,
    ) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Logged<'a> {
            #[serde(borrow)]
            champion: Original<'a>,
        }
        let logged = serde_json::from_str(row.answer.unwrap_or_default());
        let Logged { champion } = logged.map_err(|cause| cause.to_string())?;
        (self.following.position, self.following.missed) = (champion.event, champion.missed);
        self.imitate(row.event, row.received()?, champion, keep).map(drop)
    }

    /// Takes an event, or without one the passing of time, and returns the answer to log.
    fn imitate(
        &mut self,
        json: Option<&str>,
        now: Time,
        champion: Original<'_>,
        keep: impl FnOnce(Message<'_>) -> Option<Message<'_>>,
    ) -> Result<Vec<u8>, String> {
        let event = json.map(|json| Event::parse(json, None)).transpose().map_err(|it| it.error)?;
        if event.is_none() && self.live.is_overdue(now) {
            self.live.advance(now);
        }
        let said = Said::of(champion.answer.map(RawValue::get));
        let message = event.as_ref().and_then(|event| keep(event.message()));
        let message = message.filter(|message| !said.is_beyond(&self.live, message));
        let taken = message.map(|message| self.live.follow(&message, now, said.served()));
        let (outcome, refused) = match taken.transpose() {
            Ok(outcome) => (outcome, None),
            Err(fault) => (None, Some(Refusal::worded(fault.cause).in_field(fault.field).error)),
        };
        self.following.refused += u64::from(refused.is_some());
        self.take_notices();
        let model = self.live.engine().model();
        let own = event.as_ref().map(|event| match &outcome {
            Some(own) => Reply::new(event, own.answer.as_ref(), own.fate, model),
            None => Reply::new(event, None, None, model),
        });
        let logged = Logged { own: own.unwrap_or_default(), refused, champion };
        Ok(serde_json::to_vec(&logged).expect("an answer is plain data"))
    }
}
