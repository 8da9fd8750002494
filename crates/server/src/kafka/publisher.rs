//! Sends out the answers and the refusals in a model's log. What the broker has not acknowledged is sent again.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::producer::{BaseRecord, DeliveryResult, Producer, ProducerContext, ThreadedProducer};
use rdkafka::{ClientConfig, ClientContext, Message};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::properties::words_of;
use crate::model::{Log, REFUSED};
use crate::store::LogRow;
use crate::subscription::Subscription;
use crate::wire::Kind;

/// So many entries are on their way at once, which is well within librdkafka's queue.
const ROUND: usize = 10_000;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

struct Deliveries {
    outstanding: AtomicUsize,
    failure: Mutex<Option<String>>,
    sender: Thread,
}

impl ClientContext for Deliveries {}

impl ProducerContext for Deliveries {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        self.conclude(
            result.as_ref().err().map(|(error, message)| (message.topic(), words_of(error))),
        );
    }
}

impl Deliveries {
    fn conclude(&self, failure: Option<(&str, String)>) {
        if let Some((topic, why)) = failure {
            *self.failure.lock() = Some(format!("the topic `{topic}` cannot be written: {why}"));
        }
        if self.outstanding.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.sender.unpark();
        }
    }
}

pub struct Publisher {
    producer: ThreadedProducer<Deliveries>,
    log: Log,
    subscription: Subscription,
    /// The last entry of the log that has been dealt with, and the last that is on its way.
    pub published: u64,
    sent: u64,
    /// The last of the former for which anything went out.
    pub last_delivered: u64,
    last_sent: u64,
    /// It stands until a round succeeds.
    pub problem: Option<String>,
    next_round: Instant,
}

/// The id in an answer, as the text that a producer would have keyed it by.
fn key_of(answer: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Answer<'a> {
        #[serde(borrow)]
        id: Option<&'a RawValue>,
    }
    let id = serde_json::from_str::<Answer<'_>>(answer).ok()?.id?.get();
    Some(if id.starts_with('"') { serde_json::from_str(id).ok()? } else { id.to_owned() })
}

impl Publisher {
    pub fn open(
        config: &ClientConfig,
        subscription: Subscription,
        log: Log,
        published: u64,
    ) -> Result<Self, String> {
        let deliveries = Deliveries {
            outstanding: 0.into(),
            failure: Mutex::default(),
            sender: std::thread::current(),
        };
        let producer = config
            .clone()
            .remove("statistics.interval.ms")
            .create_with_context(deliveries)
            .map_err(|error| words_of(&error))?;
        let (sent, last_delivered, last_sent) = (published, published, published);
        Ok(Self {
            producer,
            log,
            subscription,
            published,
            sent,
            last_delivered,
            last_sent,
            problem: None,
            next_round: Instant::now(),
        })
    }

    /// Ends a round if the broker has answered all of it, and begins the next if the log has entries after it.
    pub fn advance(&mut self, latest: u64) -> Result<(), String> {
        let deliveries = self.producer.context();
        if deliveries.outstanding.load(Ordering::SeqCst) > 0 || Instant::now() < self.next_round {
            return Ok(());
        }
        if let Some(failure) = deliveries.failure.lock().take() {
            (self.sent, self.last_sent) = (self.published, self.last_delivered);
            (self.problem, self.next_round) = (Some(failure), Instant::now() + PAUSE_AFTER_FAILURE);
            return Ok(());
        }
        self.problem = self.problem.take().filter(|_| self.last_sent == self.last_delivered);
        (self.published, self.last_delivered) = (self.sent, self.last_sent);
        if latest > self.sent {
            let (mut sent, mut last_sent, mut entries) = (self.sent, self.last_sent, 0..ROUND);
            let read = self.log.read(self.sent, |row| {
                sent = row.stamp.number;
                last_sent = if self.send(&row) { sent } else { last_sent };
                entries.next().map(drop).ok_or(())
            });
            read.map_err(|refusal| refusal.error)?.ok();
            (self.sent, self.last_sent) = (sent, last_sent);
            std::thread::current().unpark();
        }
        Ok(())
    }

    /// Returns whether the entry is one that goes out.
    fn send(&self, row: &LogRow<'_>) -> bool {
        let (answer, mut dead_letter) = (row.answer.unwrap_or_default(), None);
        let (topic, key, payload) = match &self.subscription {
            Subscription { output_topic: Some(topic), .. }
                if [Kind::Predict.name(), Kind::Learn.name()].contains(&row.kind) =>
            {
                (topic, key_of(answer), answer)
            }
            Subscription { dead_letter_topic: Some(topic), .. } if row.kind == REFUSED => {
                let mut letter: Value = serde_json::from_str(answer).unwrap_or(json!({}));
                letter["message"] =
                    serde_json::from_str(row.event.unwrap_or_default()).unwrap_or_default();
                (topic, None, &**dead_letter.insert(letter.to_string()))
            }
            _ => return false,
        };
        let deliveries = self.producer.context();
        deliveries.outstanding.fetch_add(1, Ordering::SeqCst);
        let record = BaseRecord::<str, str> {
            key: key.as_deref(),
            ..BaseRecord::to(topic).payload(payload)
        };
        if let Err((error, _)) = self.producer.send(record) {
            deliveries.conclude(Some((topic, words_of(&error))));
        }
        true
    }
}
