//! What a model is in memory, and what it says.

use std::collections::VecDeque;

use bytes::Bytes;
use driftline::frontend::live::{DELAY_BINS, Fault, LiveEngine, SnapshotDraft, split_record};
use driftline::{ModelError, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::drawing::Drawing;
use crate::limits;
use crate::process::now;
use crate::refusal::{Refusal, Result};
use crate::settings::{Settings, json_key};
use crate::store::Entry;
use crate::subscription::Position;
use crate::wire::{self, Event, Kind, Reply};

/// The key among a snapshot's settings that holds its position in its topics.
const POSITION: &str = "position";
const KEPT_NOTICES: usize = 20;
const OVER_BUDGET: &str = "the waiting rows have filled their budget of memory, so the oldest waits \
    end early; shorten `wait`, or raise `max_waiting_mb` or the server's --max-waiting-mb";
/// A clock in another time zone is ahead by less.
const DAY_MICROS: i64 = 86_400_000_000;

/// Why a model or a snapshot cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum Unloadable {
    /// It is sound, for all that this version can tell, and must be left as it is.
    #[error("{0}")]
    Newer(String),
    #[error("{0}")]
    Broken(String),
}

impl From<ModelError> for Unloadable {
    fn from(cause: ModelError) -> Self {
        match cause {
            ModelError::Newer { .. } => Self::Newer(cause.to_string()),
            // Their own words advise on model files.
            ModelError::Altered => Self::Broken("a checksum does not match".into()),
            ModelError::NotAModel | ModelError::Truncated(_) => {
                Self::Broken("it is not a whole snapshot".into())
            }
            _ => Self::Broken(cause.to_string()),
        }
    }
}

impl From<std::io::Error> for Unloadable {
    fn from(cause: std::io::Error) -> Self {
        Self::Broken(cause.to_string())
    }
}

impl From<rusqlite::Error> for Unloadable {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Broken(format!(
            "its log cannot be read ({cause}). If driftline.db is damaged, start the server once \
             with --recover"
        ))
    }
}

/// How far a challenger has got.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Following {
    /// The number of the last of its champion's events that it has had.
    pub position: u64,
    /// Those that had left the log before it came to them, and those that it could not take.
    pub missed: u64,
    pub refused: u64,
}

impl Following {
    pub fn after(position: u64) -> Self {
        Self { position, ..Self::default() }
    }
}

pub struct State {
    pub settings: Settings,
    pub live: LiveEngine,
    pub drawing: Option<Drawing>,
    /// It counts only in a challenger.
    pub following: Following,
    /// In its topics.
    pub position: Position,
    /// What has turned out about the columns and the labels since it was loaded.
    notices: VecDeque<String>,
}

impl From<(Settings, LiveEngine)> for State {
    fn from((settings, live): (Settings, LiveEngine)) -> Self {
        Self {
            settings,
            live,
            drawing: None,
            following: Following::default(),
            position: Position::default(),
            notices: VecDeque::new(),
        }
    }
}

impl State {
    /// That of a model before its first event.
    pub fn new(settings: &str) -> Result<Self> {
        Ok(Settings::parse(settings.as_bytes())?.start()?.into())
    }

    /// Takes the events of a body, adds them to `log`, and returns the answer.
    pub fn take(
        &mut self,
        wanted: Option<Kind>,
        body: &Bytes,
        now: Time,
        log: &mut Vec<Entry>,
    ) -> Result<Bytes> {
        if let Some(champion) = &self.settings.shadow_of {
            return Err(Refusal::conflict(format!(
                "this model is a challenger, and gets the events of `{champion}`; send them there"
            )));
        }
        let (events, is_array) = wire::events_of(body, wanted)?;
        let messages: Vec<_> = events.iter().map(Event::message).collect();
        let outcomes = self.live.take(&messages, now).map_err(|fault| refusal(fault, is_array))?;
        self.take_notices();

        let model = self.live.engine().model();
        let (mut json, mut spans) = (Vec::with_capacity(96 * events.len()), Vec::new());
        json.extend(is_array.then_some(b'['));
        for (event, outcome) in events.iter().zip(&outcomes) {
            json.extend((!spans.is_empty()).then_some(b','));
            let start = json.len();
            let reply = Reply::new(event, outcome.answer.as_ref(), outcome.fate, model);
            serde_json::to_writer(&mut json, &reply).expect("an answer is plain data");
            spans.push(start..json.len());
        }
        json.extend(is_array.then_some(b']'));
        let json = Bytes::from(json);
        log.extend(events.iter().zip(spans).map(|(event, span)| Entry {
            received: now.unix_micros(),
            kind: event.kind.name(),
            event: Some(body.slice_ref(event.json.as_bytes())),
            answer: Some(json.slice(span)),
        }));
        Ok(json)
    }

    pub fn take_notices(&mut self) {
        self.notices.extend(self.live.take_warnings().iter().map(|notice| notice.worded(json_key)));
        self.notices.drain(..self.notices.len().saturating_sub(KEPT_NOTICES));
    }

    pub fn waiting_bytes(&self) -> usize {
        self.live.engine().model().prequential().waiting_bytes()
    }

    pub fn evict_down_to(&mut self, bytes: usize) {
        self.live.evict_down_to(bytes);
        if !self.notices.iter().any(|notice| notice == OVER_BUDGET) {
            self.notices.push_back(OVER_BUDGET.to_owned());
        }
    }

    /// The answers that the rows of a body would get, each with its explanation.
    pub fn explain(&mut self, body: &[u8]) -> Result<Value> {
        let (events, is_array) = wire::events_of(body, Some(Kind::Predict))?;
        if events.len() > limits::EXPLANATIONS {
            let error = format!("at most {} rows are explained at once", limits::EXPLANATIONS);
            return Err(Refusal::too_large(error));
        }
        let mut explained = Vec::new();
        for (position, event) in events.iter().enumerate() {
            let why = self.live.explain(&event.message(), now());
            let why = why.map_err(|fault| refusal(Fault { position, ..fault }, is_array))?;
            let reply = Reply::new(event, Some(&why.answer), None, self.live.engine().model());
            explained.push(merged(json!(reply), json!(why)));
        }
        Ok(if is_array { explained.into() } else { explained.remove(0) })
    }

    /// After an error it is of no further use.
    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        settings.apply_to(&mut self.live).map(|settings| self.settings = settings)
    }

    pub fn warnings(&self) -> Vec<String> {
        let clock = self.live.engine().model().prequential().clock();
        let ahead = clock.filter(|at| at.unix_micros() > now().unix_micros() + DAY_MICROS);
        let ahead = ahead.map(|clock| {
            format!(
                "an event was dated {clock}, and the model's clock never runs backward; if that was \
                 a slip, go back to a snapshot"
            )
        });
        self.notices.iter().cloned().chain(ahead).collect()
    }

    /// The object of `run --json`, with what only a server has.
    pub fn status(&self, name: &str, events: u64) -> Value {
        let report = self.live.engine().report().worded(json_key);
        let warnings = report.warnings().into_iter();
        let ends = DELAY_BINS.map(Some).into_iter().chain([None]);
        let delays = ends.zip(self.live.label_delays());
        let delays = delays.map(|(end, labels)| json!({"within_seconds": end, "labels": labels}));
        let own = json!({"name": name, "settings": self.settings, "events": events});
        let mut status = merged(own, json!(report));
        status["warnings"] = warnings.chain(self.warnings()).collect();
        if let Some(verdict) = self.live.verdict_on_feed(&report) {
            status["verdict"] = json!(verdict);
        }
        status["label_delays"] = delays.collect();
        status["waiting_bytes"] = self.waiting_bytes().into();
        status["feed"] = json!(self.live.feed());
        status
    }

    pub fn draft_snapshot(&self) -> SnapshotDraft {
        let mut draft = self.live.snapshot();
        if self.settings.shadow_of.is_some() {
            draft = draft.with_record(&self.following);
        }
        let mut settings = json!(self.settings);
        if self.position != Position::default() {
            settings[POSITION] = json!(self.position);
        }
        draft.with_record(&settings.to_string())
    }

    pub fn from_snapshot(bytes: &[u8]) -> Result<Self, Unloadable> {
        let (engine, settings): (_, String) = split_record(bytes)?;
        // Their checksum is right, so settings that are refused are a later version's.
        let mut settings: Map<_, _> =
            serde_json::from_str(&settings).map_err(|_| ModelError::Altered)?;
        let position = settings.remove(POSITION).map(serde_json::from_value).transpose();
        let position = position
            .map_err(|cause| ModelError::Newer(format!("an unknown position ({cause})")))?;
        let settings =
            Settings::parse(Value::Object(settings).to_string().as_bytes()).map_err(|refusal| {
                ModelError::Newer(format!("a setting that is unknown here ({})", refusal.error))
            })?;
        let (engine, following) = match settings.shadow_of {
            Some(_) => split_record(engine)?,
            None => (engine, Following::default()),
        };
        let live = LiveEngine::from_snapshot(engine, settings.options())?;
        Ok(Self { following, position: position.unwrap_or_default(), ..(settings, live).into() })
    }
}

fn refusal(Fault { position, field, cause }: Fault, is_array: bool) -> Refusal {
    Refusal::worded(cause).in_field(field).in_item(is_array.then_some(position))
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(all), Value::Object(more)) = (&mut object, more) {
        all.extend(more);
    }
    object
}
