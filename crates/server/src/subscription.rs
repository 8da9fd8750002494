//! A model's topics, and how far it has got in them. A build without Kafka keeps both as they are.
#![cfg_attr(not(feature = "kafka"), allow(dead_code))]

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::refusal::{Refusal, Result};

/// Kafka's own limit on a topic's name.
const NAME_BYTES: usize = 249;

/// The settings that connect a model to Kafka.
#[derive(Clone, Default, PartialEq)]
pub struct Subscription {
    pub topics: Vec<String>,
    pub partitions: Vec<i32>,
    pub output_topic: Option<String>,
    pub dead_letter_topic: Option<String>,
}

impl Subscription {
    pub fn writes(&self) -> bool {
        self.output_topic.is_some() || self.dead_letter_topic.is_some()
    }

    pub fn is_active(&self) -> bool {
        !self.topics.is_empty() || self.writes()
    }

    pub fn check(&self) -> Result<()> {
        let outputs =
            [("output_topic", &self.output_topic), ("dead_letter_topic", &self.dead_letter_topic)];
        let outputs = outputs.into_iter().filter_map(|(field, name)| Some((field, name.as_ref()?)));
        let named: Vec<_> =
            self.topics.iter().map(|name| ("topics", name)).chain(outputs).collect();
        for (at, &(field, name)) in named.iter().enumerate() {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
            let why = match () {
                () if name.len() > NAME_BYTES
                    || matches!(&**name, "" | "." | "..")
                    || !name.bytes().all(is_allowed) =>
                {
                    format!(
                        "a topic's name has 1 to {NAME_BYTES} letters, digits, `.`, `_` and `-`"
                    )
                }
                () if named[..at].iter().any(|it| it.1 == name) => {
                    format!("the topic `{name}` is named twice; each has one use")
                }
                () => continue,
            };
            return Err(Refusal::invalid(why).in_field(field));
        }
        match self.partitions.iter().any(|&number| number < 0) {
            true => Err(Refusal::invalid("they count from 0").in_field("partitions")),
            false => Ok(()),
        }
    }
}

/// The offset of the next message, by topic and partition.
pub type Offsets = BTreeMap<String, BTreeMap<i32, i64>>;

/// It is logged after each batch of messages, in the same transaction.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    pub offsets: Offsets,
    /// The number of the last entry of the log for which the broker has all that is to go out.
    pub published: u64,
    pub messages: u64,
    pub refused_messages: u64,
    pub last_refusal: Option<String>,
    /// The offsets that were gone before they could be read.
    pub lost_messages: u64,
    pub last_loss: Option<String>,
}

/// How its connection stands.
#[derive(Clone, Default, PartialEq)]
pub struct Link {
    /// What keeps it from reading or writing all that it should.
    pub problem: Option<String>,
    /// The messages that it has yet to read.
    pub lag: Option<u64>,
    pub is_caught_up: bool,
}

impl Link {
    pub fn broken(problem: impl Into<String>) -> Self {
        Self { problem: Some(problem.into()), lag: None, is_caught_up: false }
    }
}
