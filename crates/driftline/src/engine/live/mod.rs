//! An engine that is sent events as they happen, by programs that may say nothing of time.
//!
//! It reads no clock, so the same events with the same times of arrival give the same bits.

mod challenge;
mod feed;
mod succession;
mod verdict;

use eval::{Answer, LabelFate, Reply};
use serde::{Deserialize, Serialize};
use stream_core::{Delay, Event, Record, RowBuf, Time};
use stream_io::{Schema, Trial, Value};

use self::challenge::Challenge;
pub use self::challenge::{CLASSES_IN_ANSWER, Losses, Served, Standing};
pub use self::feed::{Feed, RecentShare};
pub use super::snapshot::{SnapshotDraft, split_record};
use super::{Engine, OpenRow, Options};
use crate::timing_options::refuse;
use crate::{Error, Explanation, Model, ModelError};

/// A row, a label, or a row with its label.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    /// What joins a label to its row.
    pub id: Option<&'a str>,
    /// When it happened, if the sender says.
    pub time: Value<'a>,
    /// A JSON object.
    pub features: Option<&'a str>,
    /// The right answer.
    pub label: Option<Value<'a>>,
    /// The sample weight.
    pub weight: f64,
}

/// What came of a message: an answer for its row, and the fate of its label.
pub struct Outcome {
    /// If it had a row.
    pub answer: Option<Answer>,
    /// If it had a label.
    pub fate: Option<LabelFate>,
}

/// The first message that could not be taken.
pub struct Fault {
    /// Its place among the messages, from 0.
    pub position: usize,
    /// The field at fault.
    pub field: &'static str,
    /// What is wrong with it.
    pub cause: Error,
}

type FieldError = (&'static str, Error);

fn of<E: Into<Error>>(field: &'static str) -> impl Fn(E) -> FieldError {
    move |cause| (field, cause.into())
}

/// A message in the model's terms.
struct Encoded {
    row: RowBuf,
    target: Option<f64>,
    weight: f64,
    own_time: Option<Time>,
    /// The features that it lacks, and those that are new.
    oddities: [Vec<String>; 2],
}

/// The upper ends of the bins of label delays, in seconds. One more bin holds the rest.
pub const DELAY_BINS: [u32; 12] =
    [1, 10, 60, 600, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 7 * DAY, 30 * DAY, 90 * DAY];
const DAY: u32 = 86_400;

/// What a snapshot has besides the engine.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LiveRecord {
    /// Whether the latest row had no time of its own. If it had, the rows may be years old, and
    /// the time of day must not end their waits.
    follows_arrivals: bool,
    label_delays: [u64; DELAY_BINS.len() + 1],
    feed: Feed,
    challenge: Option<Challenge>,
}

/// An engine that joins labels by id, and keeps time by the events or by their arrival.
pub struct LiveEngine {
    engine: Engine,
    record: LiveRecord,
}

impl LiveEngine {
    /// Puts a model to work.
    pub fn new(model: Model, options: Options) -> Result<Self, Error> {
        let mut engine = Engine::new(model, joining(options))?;
        engine.encoding()?.1.expect_uneven_waits();
        Ok(Self { engine, record: LiveRecord::default() })
    }

    /// Replaces the options. After an error the engine is of no further use.
    pub fn configure(&mut self, options: Options) -> Result<(), Error> {
        self.engine.configure(joining(options))?;
        self.engine.encoding().map(drop)
    }

    /// The engine within.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// As [`Engine::take_warnings`].
    pub fn take_warnings(&mut self) -> Vec<stream_core::Message> {
        self.engine.take_warnings()
    }

    /// How many labels came within each of [`DELAY_BINS`] after their rows.
    pub fn label_delays(&self) -> &[u64] {
        &self.record.label_delays
    }

    /// How its events have come.
    pub fn feed(&self) -> &Feed {
        &self.record.feed
    }

    /// Takes all the messages, which arrived at `now`, or else none and changes nothing. As nobody
    /// looks over its first labels, it does not guess which class is the positive one.
    pub fn take(&mut self, messages: &[Message<'_>], now: Time) -> Result<Vec<Outcome>, Fault> {
        let encoded = self.on_trial(|live, trial| {
            let encode = |(position, message): (usize, &Message<'_>)| {
                let schema = &live.engine.model.schema;
                let sided = message.label.map_or(Ok(()), |it| schema.refuse_guessed_side(it));
                let encoded =
                    sided.map_err(of("label")).and_then(|()| live.encode(message, now, trial));
                encoded.map_err(|(field, cause)| Fault { position, field, cause })
            };
            messages.iter().enumerate().map(encode).collect::<Result<Vec<_>, _>>()
        })?;
        let pairs = messages.iter().zip(encoded);
        let outcomes = pairs.map(|(message, encoded)| self.handle(message, encoded, now)).collect();
        self.compare();
        Ok(outcomes)
    }

    /// Takes a message that has been accepted before, by this model or by another.
    pub fn take_again(&mut self, message: &Message<'_>, now: Time) -> Result<Outcome, Fault> {
        self.take_one(message, now).inspect(|_| self.compare())
    }

    fn take_one(&mut self, message: &Message<'_>, now: Time) -> Result<Outcome, Fault> {
        let encoded = self.on_trial(|live, trial| live.encode(message, now, trial));
        let encoded = encoded.map_err(|(field, cause)| Fault { position: 0, field, cause })?;
        Ok(self.handle(message, encoded, now))
    }

    /// Leaves the schema as it was if `work` fails.
    fn on_trial<T, E>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Trial) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut trial = self.begin_trial();
        work(self, &mut trial).inspect_err(|_| trial.undo(&mut self.engine.model.schema))
    }

    fn begin_trial(&mut self) -> Trial {
        self.engine.presume_columns();
        Trial::begin(&mut self.engine.model.schema)
    }

    /// Explains the answer that a row would get under a new id, and changes nothing.
    pub fn explain(&mut self, message: &Message<'_>, now: Time) -> Result<Explanation, Fault> {
        let trial = self.begin_trial();
        let opened = self.open(message, now);
        let why = opened.and_then(|_| OpenRow(&mut self.engine).explain().map_err(of("features")));
        trial.undo(&mut self.engine.model.schema);
        why.map_err(|(field, cause)| Fault { position: 0, field, cause })
    }

    /// Gives the encoder a message's row, and returns the time that the message names.
    fn open(&mut self, message: &Message<'_>, now: Time) -> Result<Option<Time>, FieldError> {
        let (encoder, schema) = self.engine.encoding().map_err(of("features"))?;
        let mut own_time = schema.time(message.time).map_err(of("time"))?;
        let Some(features) = message.features else { return Ok(own_time) };
        encoder.begin_record();
        encoder.push_json(features).map_err(of("features"))?;
        // The time of arrival gives an hour and a weekday only to a model that has a clock.
        let has_clock = schema.time_column().is_some();
        if own_time.is_none() && has_clock {
            own_time = encoder.time(schema).map_err(of("features"))?;
        }
        let arrival = now.with_offset(0).filter(|_| has_clock);
        own_time.or(arrival).into_iter().for_each(|at| encoder.push_time(at));
        Ok(own_time)
    }

    fn encode(
        &mut self,
        message: &Message<'_>,
        now: Time,
        trial: &mut Trial,
    ) -> Result<Encoded, FieldError> {
        let weight = Schema::weight(message.weight).map_err(of("weight"))?;
        let (mut own_time, mut row) = (self.open(message, now)?, RowBuf::default());
        let (encoder, schema) = self.engine.encoding().map_err(of("features"))?;
        let mut oddities = <[Vec<String>; 2]>::default();
        if message.features.is_some() {
            let had_clock = schema.time_column().is_some();
            let encoded = match (message.id, message.label) {
                (None, None) => encoder.preview(schema, &mut row),
                _ => encoder.encode(schema, &mut row).map(|()| trial.add_row(schema)),
            };
            encoded.map_err(of("features"))?;
            own_time = if had_clock { own_time } else { encoder.last_time() };
            oddities = [encoder.oddities().absent.clone(), encoder.oddities().unknown.clone()];
        }
        let target = message.label.map(|label| match trial.label(label, schema)? {
            Some(target) => Ok(target),
            None => refuse("it is empty; send none until it is known"),
        });
        let target = target.transpose().map_err(of("label"))?;
        Ok(Encoded { row, target, weight, own_time, oddities })
    }

    fn handle(&mut self, message: &Message<'_>, mut encoded: Encoded, now: Time) -> Outcome {
        let [missing, unknown] = std::mem::take(&mut encoded.oddities);
        let (outcome, feed) = (self.answer(message, encoded, now), &mut self.record.feed);
        feed.first_event_at.get_or_insert(now);
        if message.features.is_some() {
            feed.count_row(missing, unknown, now);
        }
        if let Some(fate) = outcome.fate {
            feed.recent_unmatched.add(fate == LabelFate::Waiting);
        }
        if outcome.fate == Some(LabelFate::Learned) {
            feed.last_label_at = Some(now);
        }
        outcome
    }

    fn answer(&mut self, message: &Message<'_>, encoded: Encoded, now: Time) -> Outcome {
        let Encoded { row, target, weight, own_time, .. } = encoded;
        let (engine, is_row) = (&mut self.engine, message.features.is_some());
        engine.row = row;
        if message.id.is_none() && target.is_none() {
            let answer = engine.model.prequential.predict_in_batch(engine.row.as_row());
            return Outcome { answer: Some(answer), fate: None };
        }
        if is_row {
            self.record.follows_arrivals = own_time.is_none();
        }
        let time = own_time.or(self.record.follows_arrivals.then_some(now));
        let Some(id) = message.id else {
            let event = Event::from(Record::new(engine.row.as_row(), target, weight)).at(time);
            let mut answer = None;
            let keep = |reply: Reply| answer = reply.answer().cloned();
            engine.model.prequential.run([event], [&mut engine.scorecard], keep);
            return Outcome { answer, fate: Some(LabelFate::Learned) };
        };
        let answer =
            is_row.then(|| engine.join(id, None, weight, time).answer().cloned()).flatten();
        let time = time.filter(|_| !is_row);
        Outcome { answer, fate: target.map(|target| self.label(id, target, weight, time)) }
    }

    fn label(&mut self, id: &str, target: f64, weight: f64, time: Option<Time>) -> LabelFate {
        let since = self.engine.model.prequential.waiting_since(id);
        self.engine.row.clear();
        let Reply::Label(fate) = self.engine.join(id, Some(target), weight, time) else {
            unreachable!("an event with an id and a label is a label")
        };
        let clock = self.engine.model.prequential.clock().filter(|_| fate == LabelFate::Learned);
        if let Some((since, now)) = since.zip(clock) {
            let micros = now.unix_micros() - since.unix_micros();
            let bin = DELAY_BINS.partition_point(|&end| i64::from(end) * 1_000_000 < micros);
            self.record.label_delays[bin] += 1;
        }
        fate
    }

    /// Whether a wait has run out by `now`, though no event has come to say so.
    pub fn is_overdue(&self, now: Time) -> bool {
        self.record.follows_arrivals && self.engine.model.prequential.has_expiry_by(now)
    }

    /// As [`Engine::advance`].
    pub fn advance(&mut self, now: Time) {
        self.engine.advance(now);
        self.compare();
    }

    /// Ends the oldest waits, until the waiting rows take no more than so many `bytes`.
    pub fn evict_down_to(&mut self, bytes: usize) {
        self.engine.model.prequential.evict_down_to(bytes, &mut self.engine.scorecard);
        self.compare();
    }

    /// All that later answers and reports depend on, but for the options.
    pub fn snapshot(&self) -> SnapshotDraft {
        self.engine.snapshot().with_record(&self.record)
    }

    /// The engine that made a snapshot, given the options that it had.
    pub fn from_snapshot(bytes: &[u8], options: Options) -> Result<Self, ModelError> {
        let (engine, record) = split_record(bytes)?;
        let mut live = Self { engine: Engine::from_snapshot(engine, joining(options))?, record };
        live.compare();
        Ok(live)
    }
}

/// Labels come when they are sent, whatever delay the model was trained with.
fn joining(mut options: Options) -> Options {
    options.timing.delay = Some(Delay::NONE);
    options
}
