//! A model that reads topics. Its position in them is committed with their events, so each is taken once.
#![cfg_attr(not(feature = "kafka"), allow(dead_code))]

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use driftline::Time;
use serde_json::{Value, json};

use super::entries::{Cause, OFFSETS, REFUSED};
use super::keeper::Keeper;
use super::state::State;
use crate::process::{note, now};
use crate::refusal::{Refusal, Result};
use crate::store::Entry;
use crate::subscription::{Link, Offsets, Position, Subscription};

/// So much of a refused message is kept.
const KEPT_BYTES: usize = 64 << 10;

/// A message of a topic.
pub struct Letter {
    pub topic: Arc<str>,
    pub partition: i32,
    pub offset: i64,
    /// Its timestamp, or when it was read.
    pub sent: Time,
    pub payload: Bytes,
}

/// The next messages, in the order in which they are to be taken.
#[derive(Default)]
pub struct Batch {
    /// Where its reader takes the model to be, and where the batch leaves it.
    pub from: Offsets,
    pub to: Offsets,
    pub letters: Vec<Letter>,
    pub published: u64,
    /// How many offsets are gone from a partition, with the words for that.
    pub losses: Vec<(u64, String)>,
}

impl Letter {
    /// The entry for it if it is refused.
    fn set_aside(&self, refusal: &Refusal, received: i64) -> Entry {
        let mut reason = json!(refusal);
        (reason["topic"], reason["partition"], reason["offset"]) =
            (json!(*self.topic), self.partition.into(), self.offset.into());
        let text = String::from_utf8_lossy(&self.payload[..self.payload.len().min(KEPT_BYTES)]);
        let [event, answer] = [json!(text), reason].map(|json| Some(json.to_string().into()));
        Entry { received, kind: REFUSED, event, answer }
    }
}

impl Keeper {
    /// Nothing while it is not loaded.
    pub(super) fn subscription(&self) -> Option<Subscription> {
        Some(self.state.as_ref()?.settings.subscription())
    }

    /// Where it stands in its topics, and what reads the times of its events.
    pub fn position(&mut self) -> Result<(Position, stream_io::Schema)> {
        let state = self.state()?;
        Ok((state.position.clone(), state.live.engine().model().schema().times_only()))
    }

    pub fn set_link(&mut self, link: Link) {
        let earlier = self.link.as_ref().and_then(|it| it.problem.as_ref());
        match &link.problem {
            Some(problem) if earlier != Some(problem) => {
                note(format_args!("warning: `{}`: {problem}", self.name))
            }
            None if earlier.is_some() => note(format_args!("`{}` has its topics again", self.name)),
            _ => {}
        }
        (self.link, self.has_changed) = (Some(link), true);
    }

    /// Takes a batch and commits it, or else changes nothing.
    pub fn take_batch(&mut self, batch: Batch) -> Result<()> {
        // An earlier reader of the same model may have had a batch on its way.
        if self.ready()?.position.offsets != batch.from || self.is_closed {
            return Err(Refusal::conflict("the model has moved on"));
        }
        let (start, state) = (Instant::now(), self.state.as_mut().expect("it is ready"));
        for letter in &batch.letters {
            if let Err(refusal) =
                state.take(None, &letter.payload, letter.sent, &mut self.uncommitted)
            {
                self.uncommitted.push(letter.set_aside(&refusal, letter.sent.unix_micros()));
                let Letter { topic, partition, offset, .. } = letter;
                state.position.refused_messages += 1;
                state.position.last_refusal = Some(format!(
                    "offset {offset} of partition {partition} of `{topic}`: {}",
                    refusal.error
                ));
            }
        }
        let position = &mut state.position;
        for (messages, words) in batch.losses {
            note(format_args!("warning: `{}`: {words}", self.name));
            (position.lost_messages, position.last_loss) =
                (position.lost_messages + messages, Some(words));
        }
        (position.offsets, position.published) =
            (batch.to, position.published.max(batch.published));
        position.messages += batch.letters.len() as u64;
        let position = json!(position).to_string();
        self.snapshotter.count_work(start.elapsed());
        self.keep_to_budget();
        self.note(OFFSETS, batch.letters.last().map_or_else(now, |it| it.sent), Some(position));
        self.commit()
    }

    /// The log keeps what has yet to go out.
    pub(super) fn first_unpublished(&self) -> u64 {
        let state = self.state.as_ref().filter(|it| it.settings.subscription().writes());
        state.map_or(u64::MAX, |it| it.position.published + 1)
    }

    /// The topics and the position belong to the model's name, whatever state takes its place.
    pub(super) fn hand_over_topics(&self, successor: &mut State, cause: &Cause) -> Result<()> {
        let Some(own) = &self.state else {
            let reader = self.store.database.reader();
            let logged = reader.and_then(|it| it.entries_of_kind(self.key, OFFSETS));
            let last = logged
                .map_err(Refusal::unavailable)?
                .pop()
                .and_then(|(_, json)| serde_json::from_str(&json?).ok());
            last.into_iter().for_each(|position| successor.position = position);
            return Ok(());
        };
        if !matches!(cause, Cause::Change(_) | Cause::Relearning(_)) {
            successor.settings =
                std::mem::take(&mut successor.settings).with_topics_of(&own.settings);
        }
        successor.position = own.position.clone();
        if successor.settings.subscription().writes() && !own.settings.subscription().writes() {
            successor.position.published = self.latest;
        }
        Ok(())
    }

    pub(super) fn add_kafka_to(&self, status: &mut Value) {
        let Some(state) = self.state.as_ref().filter(|it| it.settings.subscription().is_active())
        else {
            return;
        };
        let link = self.link.clone().unwrap_or_default();
        let mut kafka = json!(state.position);
        kafka.as_object_mut().map(|fields| fields.remove("published"));
        (kafka["lag"], kafka["problem"]) = (json!(link.lag), json!(link.problem));
        let warnings =
            link.problem.into_iter().chain(state.position.last_loss.clone()).map(Value::from);
        status["warnings"].as_array_mut().into_iter().for_each(|all| all.extend(warnings.clone()));
        status["kafka"] = kafka;
    }
}
