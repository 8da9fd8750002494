//! The partitions of a model's topics, each read through a queue of its own.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use driftline::Time;
use parking_lot::Mutex;
use rdkafka::consumer::base_consumer::PartitionQueue;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientConfig, ClientContext, Message, Offset, Statistics, TopicPartitionList};
use report::words::counted;
use stream_io::Schema;

use super::merge::{Dated, LOOKAHEAD, earliest};
use super::properties::words_of;
use crate::model::{Batch, Letter};
use crate::process::now;
use crate::subscription::{Offsets, Subscription};

/// How long a broker has to answer a question.
const PATIENCE: Duration = Duration::from_secs(5);
/// A batch ends at so many messages or bytes. A request over HTTP may have to wait for one.
const BATCH_MESSAGES: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;

/// What librdkafka last said.
#[derive(Default)]
pub struct Reports {
    ends: Mutex<Offsets>,
    /// Why a connection failed, such as a wrong password.
    reason: Mutex<Option<String>>,
}

impl ClientContext for Reports {
    fn stats(&self, statistics: Statistics) {
        let ends = |topic: rdkafka::statistics::Topic| {
            topic.partitions.into_iter().map(|(number, it)| (number, it.hi_offset)).collect()
        };
        *self.ends.lock() =
            statistics.topics.into_iter().map(|(name, topic)| (name, ends(topic))).collect();
    }

    fn error(&self, error: KafkaError, reason: &str) {
        let is_telling = !matches!(
            error.rdkafka_error_code(),
            Some(RDKafkaErrorCode::AllBrokersDown | RDKafkaErrorCode::PartitionEOF)
        );
        // What follows says how long it took, which would make each try look like news.
        let reason = reason.split(" (after ").next().filter(|_| is_telling);
        reason.into_iter().for_each(|reason| *self.reason.lock() = Some(reason.to_owned()));
    }
}

impl ConsumerContext for Reports {}

struct Partition {
    topic: Arc<str>,
    number: i32,
    queue: PartitionQueue<Reports>,
    ahead: VecDeque<Dated>,
    /// Whether the broker had no more when it was last asked.
    is_idle: bool,
}

/// Why the partitions are to be opened again.
pub enum Ending {
    /// The topics or the model have changed.
    Changed,
    /// The broker has no such offset in this partition.
    OutOfRange(Arc<str>, i32),
    Problem(String),
}

impl From<String> for Ending {
    fn from(problem: String) -> Self {
        Self::Problem(problem)
    }
}

pub struct Partitions {
    partitions: Vec<Partition>,
    consumer: Arc<BaseConsumer<Reports>>,
    /// How many partitions each topic has, which is 0 if there is no such topic.
    counts: BTreeMap<String, i32>,
    times: Schema,
}

fn away(consumer: &BaseConsumer<Reports>, error: &KafkaError) -> String {
    while consumer.poll(Duration::ZERO).is_some() {}
    let reason = consumer.context().reason.lock().take();
    format!("Kafka is being waited for: {}", reason.unwrap_or_else(|| words_of(error)))
}

fn count_partitions(
    consumer: &BaseConsumer<Reports>,
    topic: &str,
) -> Result<(String, i32), String> {
    let metadata =
        consumer.fetch_metadata(Some(topic), PATIENCE).map_err(|error| away(consumer, &error))?;
    let found = metadata.topics().first();
    match found.and_then(|it| it.error()).map(RDKafkaErrorCode::from) {
        None | Some(RDKafkaErrorCode::UnknownTopicOrPartition) => {
            Ok((topic.to_owned(), found.map_or(0, |it| it.partitions().len() as i32)))
        }
        Some(code) => Err(format!("the topic `{topic}` cannot be read: {code}")),
    }
}

impl Partitions {
    /// Begins at the offsets that `batch` goes from, or where a partition now begins. The batch is
    /// given those, and what has been lost.
    pub fn open(
        config: &ClientConfig,
        wanted: &Subscription,
        (times, last_ending): (Schema, &Ending),
        batch: &mut Batch,
    ) -> Result<Self, String> {
        let consumer = config.create_with_context(Reports::default());
        let consumer: Arc<BaseConsumer<_>> = Arc::new(consumer.map_err(|error| words_of(&error))?);
        let counts = wanted
            .topics
            .iter()
            .map(|topic| count_partitions(&consumer, topic))
            .collect::<Result<BTreeMap<_, _>, _>>()?;
        let (mut partitions, mut assignment) = (Vec::new(), TopicPartitionList::new());
        for (topic, &count) in &counts {
            for number in (0..count)
                .filter(|it| wanted.partitions.is_empty() || wanted.partitions.contains(it))
            {
                let ends = consumer.fetch_watermarks(topic, number, PATIENCE);
                let (first, end) = ends.map_err(|error| away(&consumer, &error))?;
                let next =
                    batch.to.entry(topic.clone()).or_default().entry(number).or_insert(first);
                let place = format!("partition {number} of `{topic}`");
                // Some brokers name too early an end, so only a refused fetch makes it read anything again.
                let was_refused = matches!(last_ending, Ending::OutOfRange(name, it) if (&**name, *it) == (topic, number));
                let is_new = was_refused && *next > end;
                if *next < first {
                    let gone = (first - *next) as u64;
                    batch.losses.push((gone, format!("{} of {place}, from offset {next}, had been deleted before they were read; raise the topic's retention", counted(gone, "message"))));
                } else if is_new {
                    batch.losses.push((0, format!("{place} had been read to offset {next} and now ends at {end}, so it is taken to be new, and is read from its start")));
                }
                *next = if is_new { first } else { first.max(*next) };
                assignment
                    .add_partition_offset(topic, number, Offset::Offset(*next))
                    .map_err(|error| words_of(&error))?;
                // It is split off before the assignment, so that no message can reach the common queue.
                let mut queue = consumer
                    .split_partition_queue(topic, number)
                    .ok_or_else(|| format!("{place} cannot be read"))?;
                let reader = std::thread::current();
                queue.set_nonempty_callback(move || reader.unpark());
                partitions.push(Partition {
                    topic: topic.as_str().into(),
                    number,
                    queue,
                    ahead: VecDeque::new(),
                    is_idle: false,
                });
            }
        }
        consumer.assign(&assignment).map_err(|error| words_of(&error))?;
        Ok(Self { partitions, consumer, counts, times })
    }

    /// The first topic or partition that is wanted and is not there.
    pub fn absence(&self, wanted: &Subscription) -> Option<String> {
        self.counts.iter().find_map(|(topic, &count)| {
            match wanted.partitions.iter().find(|&&it| it >= count) {
                _ if count == 0 => Some(format!("there is no topic `{topic}` yet")),
                absent => absent
                    .map(|number| format!("the topic `{topic}` has no partition {number} yet")),
            }
        })
    }

    /// Whether a topic has come or has got more partitions. It is an error if the broker does not answer.
    pub fn have_changed(&self) -> Result<bool, String> {
        let counts = self.counts.keys().map(|topic| count_partitions(&self.consumer, topic));
        Ok(counts.collect::<Result<BTreeMap<_, _>, _>>()? != self.counts)
    }

    /// Adds the messages that no partition can still have an earlier one than.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<(), Ending> {
        match self.consumer.poll(Duration::ZERO) {
            Some(Err(
                error @ (KafkaError::MessageConsumption(RDKafkaErrorCode::AllBrokersDown)
                | KafkaError::MessageConsumptionFatal(_)),
            )) => {
                return Err(away(&self.consumer, &error).into());
            }
            Some(Ok(_)) => return Err(Ending::Changed),
            _ => {}
        }
        let (now, mut bytes, is_alone) = (now(), 0, self.partitions.len() == 1);
        let mut stale = 0..self.partitions.len();
        while batch.letters.len() < BATCH_MESSAGES && bytes < BATCH_BYTES {
            for partition in &mut self.partitions[stale] {
                let date = |letter| {
                    if is_alone {
                        Dated::as_it_comes(letter)
                    } else {
                        Dated::new(letter, &mut self.times)
                    }
                };
                partition.top_up(now, date)?;
            }
            if self.partitions.iter().any(|it| it.ahead.is_empty() && !it.is_idle) {
                break;
            }
            let Some(at) = earliest(self.partitions.iter().map(|it| &it.ahead)) else { break };
            let letter = self.partitions[at].ahead.pop_front().expect("it has the earliest").letter;
            let offsets = batch.to.get_mut(&*letter.topic).expect("it was given each partition");
            offsets.insert(letter.partition, letter.offset + 1);
            (bytes, stale) = (bytes + letter.payload.len(), at..at + 1);
            batch.letters.push(letter);
        }
        Ok(())
    }

    pub fn are_idle(&self) -> bool {
        self.partitions.iter().all(|it| it.is_idle && it.ahead.is_empty())
    }

    /// How many offsets lie beyond these.
    pub fn lag(&self, offsets: &Offsets) -> Option<u64> {
        let ends = self.consumer.context().ends.lock();
        let of = |all: &Offsets, it: &Partition| {
            all.get(&*it.topic)?.get(&it.number).copied().filter(|&offset| offset >= 0)
        };
        let lag = |it: &Partition| {
            if it.is_idle {
                Some(it.ahead.len() as u64)
            } else {
                Some((of(&ends, it)? - of(offsets, it)?).max(0) as u64)
            }
        };
        self.partitions.iter().map(lag).sum()
    }

    /// The group's offsets are only for the tools that show the lag, so a failure does no harm.
    pub fn show_to_group(&self, offsets: &Offsets) {
        let mut list = TopicPartitionList::new();
        for Partition { topic, number, .. } in &self.partitions {
            let next = offsets.get(&**topic).and_then(|it| it.get(number));
            next.map(|&next| list.add_partition_offset(topic, *number, Offset::Offset(next)));
        }
        self.consumer.commit(&list, CommitMode::Async).ok();
    }
}

impl Partition {
    fn top_up(&mut self, now: Time, mut date: impl FnMut(Letter) -> Dated) -> Result<(), Ending> {
        while self.ahead.len() < LOOKAHEAD {
            match self.queue.poll(Duration::ZERO) {
                None => break,
                Some(Ok(message)) => {
                    let sent = message.timestamp().to_millis().map(|it| it.saturating_mul(1000));
                    let sent = sent
                        .filter(|it| (1..now.unix_micros()).contains(it))
                        .and_then(|it| now.moved_to(it));
                    let (topic, payload) = (
                        Arc::clone(&self.topic),
                        message.payload().unwrap_or_default().to_vec().into(),
                    );
                    self.ahead.push_back(date(Letter {
                        topic,
                        partition: self.number,
                        offset: message.offset(),
                        sent: sent.unwrap_or(now),
                        payload,
                    }));
                    self.is_idle = false;
                }
                Some(Err(KafkaError::PartitionEOF(_))) => self.is_idle = true,
                Some(Err(KafkaError::MessageConsumption(RDKafkaErrorCode::AutoOffsetReset))) => {
                    return Err(Ending::OutOfRange(Arc::clone(&self.topic), self.number));
                }
                Some(Err(error)) => {
                    return Err(format!(
                        "partition {} of `{}` cannot be read: {}",
                        self.number,
                        self.topic,
                        words_of(&error)
                    )
                    .into());
                }
            }
        }
        Ok(())
    }
}
