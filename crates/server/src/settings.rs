//! What a model is created with.

use std::num::NonZeroU64;

use driftline::eval::Levels;
use driftline::frontend::NamedOption;
use driftline::frontend::live::LiveEngine;
use driftline::{
    DEFAULT_LEARNER, DecisionOptions, Delay, Engine, Error, Message, Model, Options, Task,
};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::limits;
use crate::refusal::{Refusal, Result};
use crate::subscription::Subscription;
use crate::wire::{fields_of, object_in};

/// A model's settings. Each is optional, and means what the flag of `driftline run` does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A learner of `driftline list`. Default: auto.
    #[schema(example = "auto")]
    pub learner: Option<String>,
    /// binary, multiclass or regression. Default: binary, unless the learner has only another.
    #[schema(value_type = Option<String>, pattern = "^(binary|multiclass|regression)$")]
    pub task: Option<Task>,
    /// The label of the positive class; every other is then negative.
    #[serde(deserialize_with = "label")]
    #[schema(value_type = Option<crate::wire::AnyScalar>)]
    pub positive: Option<String>,
    /// How long a row is held for its label: a time such as "2d", or a number of rows.
    #[schema(value_type = Option<crate::wire::AnyScalar>, example = "2d")]
    pub wait: Option<Delay>,
    /// The label of a row whose wait ends without one. Default: it is dropped.
    #[serde(deserialize_with = "label")]
    #[schema(value_type = Option<crate::wire::AnyScalar>)]
    pub default_label: Option<String>,
    /// The most rows that are held; past it, the wait of the oldest ends.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub max_waiting: Option<NonZeroU64>,
    /// The most megabytes that those rows take. Default: a fair share of the server's budget.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub max_waiting_mb: Option<NonZeroU64>,
    /// The probability above which the prediction is positive. Default: 0.5.
    #[schema(minimum = 0, maximum = 1)]
    pub threshold: Option<f64>,
    /// The cost of a false positive, which with `cost_fn` sets the threshold.
    pub cost_fp: Option<f64>,
    /// The cost of a false negative.
    pub cost_fn: Option<f64>,
    /// The share of rows that are predicted positive, such as 0.01 or "1%".
    #[serde(deserialize_with = "share")]
    #[schema(value_type = Option<crate::wire::AnyScalar>)]
    pub alert_rate: Option<f64>,
    /// Whether to watch each feature for drift. Default: true.
    pub changes: Option<bool>,
    /// For regression: the share of labels that the prediction intervals are to cover. Default: 0.9.
    pub coverage: Option<f64>,
    /// For regression: the levels of the quantiles that each answer has, as `q0.1` and so on.
    #[schema(value_type = Option<Vec<f64>>, example = json!([0.1, 0.5, 0.9]))]
    pub quantiles: Option<Levels>,
    /// Features whose values are categories, though they look like numbers or dates.
    pub categorical: Vec<String>,
    /// Features whose words are learned from.
    pub text: Vec<String>,
    /// Features that are dates, whose hour, weekday and month are learned from.
    pub calendar: Vec<String>,
    /// Features to leave out.
    pub drop: Vec<String>,
    /// Pairs of features, as "A:B", whose combinations are learned from.
    pub cross: Vec<String>,
    /// How times are written, if that is unclear.
    pub date_format: Option<String>,
    /// Hashes features into 2^bits buckets, which bounds memory for endless vocabularies.
    #[schema(minimum = 1, maximum = 30)]
    pub hash_bits: Option<u8>,
    /// Past this many features that cannot share buckets, a row with a new one is refused.
    pub max_features: Option<usize>,
    /// Makes it a challenger, which gets the events of that model, and its settings unless given.
    pub shadow_of: Option<String>,
    /// The Kafka topics that it reads events from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<Vec<String>>,
    /// The partitions of each of them that it reads. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partitions: Option<Vec<i32>>,
    /// The topic that gets the answer to each row, keyed by its id. "" for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_topic: Option<String>,
    /// The topic that gets each message that was refused, with the reason. "" for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_letter_topic: Option<String>,
}

/// An option as a key of the settings, or an event's `time`.
pub fn json_key(option: &NamedOption) -> Option<String> {
    let key = option.name.replace('-', "_");
    let exists = key == "time" || json!(Settings::default()).get(&key).is_some();
    exists.then(|| match option.literal() {
        Some(value) => format!("`\"{key}\": {value}`"),
        None => format!("`{key}`"),
    })
}

impl Refusal {
    /// An error of the library's, whose options are settings here.
    pub fn worded(error: Error) -> Self {
        Self::invalid(Message::from(error).worded(json_key))
    }
}

fn label<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        scalar @ (Value::Bool(_) | Value::Number(_)) => Ok(Some(scalar.to_string())),
        _ => Err(serde::de::Error::custom("give one label: text, a number, true or false")),
    }
}

fn share<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    let share = label(input)?.map(|text| DecisionOptions::parse_share(&text));
    share.transpose().map_err(serde::de::Error::custom)
}

/// The settings that set the decision threshold. One way takes the place of the others.
const DECISIONS: [&[&str]; 3] = [&["threshold"], &["cost_fp", "cost_fn"], &["alert_rate"]];

/// Those that only one task has, besides the decisions.
const OF_ONE_TASK: [&str; 3] = ["positive", "coverage", "quantiles"];

impl Settings {
    pub fn parse(body: &[u8]) -> Result<Self> {
        Self::of(object_in(body)?.into())
    }

    fn of(object: Value) -> Result<Self> {
        let settings: Self = fields_of(object)?;
        let subscription = settings.subscription();
        subscription.check()?;
        if subscription.is_active() && settings.shadow_of.is_some() {
            let error = "a challenger gets its champion's events, and has no topics of its own";
            return Err(Refusal::invalid(error).in_field("topics"));
        }
        Ok(settings)
    }

    pub fn subscription(&self) -> Subscription {
        let named = |topic: &Option<String>| topic.clone().filter(|name| !name.is_empty());
        Subscription {
            topics: self.topics.clone().unwrap_or_default(),
            partitions: self.partitions.clone().unwrap_or_default(),
            output_topic: named(&self.output_topic),
            dead_letter_topic: named(&self.dead_letter_topic),
        }
    }

    /// With the topics of `other` in place of their own.
    pub fn with_topics_of(self, other: &Self) -> Self {
        let Self { topics, partitions, output_topic, dead_letter_topic, .. } = other.clone();
        Self { topics, partitions, output_topic, dead_letter_topic, ..self }
    }

    /// These settings with those of a `PATCH`.
    pub fn changed_by(&self, body: &[u8]) -> Result<Self> {
        let (changes, own) = (object_in(body)?, json!(self));
        for (name, value) in &changes {
            let why = match &**name {
                "learner" if *value != own[name] => {
                    "it cannot change; try another in a model with `shadow_of`, and promote that"
                }
                "shadow_of" if *value != own[name] => "it cannot change; create a new model",
                _ if value.is_null() => "it cannot be taken back; give another value",
                _ => continue,
            };
            return Err(Refusal::invalid(why).in_field(&format!("{name:.80}")));
        }
        self.with(changes)
    }

    fn with(&self, changes: Map<String, Value>) -> Result<Self> {
        let mut all = json!(self);
        let is_chosen = |way: &&[&str]| way.iter().any(|&name| changes.contains_key(name));
        let changes_task = changes.get("task").is_some_and(|task| *task != all["task"]);
        if changes_task || DECISIONS.iter().any(is_chosen) {
            let others = DECISIONS.iter().filter(|way| !is_chosen(way)).copied().flatten();
            let outdated = others.chain(OF_ONE_TASK.iter().filter(|_| changes_task));
            outdated.for_each(|name| all[name] = Value::Null);
        }
        changes.into_iter().for_each(|(name, value)| all[name] = value);
        Self::of(all)
    }

    /// Gives these settings to a model, which after an error is of no further use.
    pub fn apply_to(self, live: &mut LiveEngine) -> Result<Self> {
        live.configure(self.options()).map_err(Refusal::worded)?;
        Ok(self.spelled_out_by(live))
    }

    /// A new challenger of the model that has these settings, with those in `body` in their place.
    pub fn start_shadow(&self, body: &[u8], champion: &LiveEngine) -> Result<(Self, LiveEngine)> {
        let mut given = object_in(body)?;
        given.retain(|_, value| !value.is_null());
        let settings = self.clone().with_topics_of(&Self::default()).with(given)?;
        if let Some(task) = self.task.filter(|_| settings.task != self.task) {
            let error = format!("a challenger has its champion's, which is {task}; leave it out");
            return Err(Refusal::invalid(error).in_field("task"));
        }
        let model = settings.new_model()?;
        settings.serve(model, |model, options| LiveEngine::beside(champion, model, options))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("settings are plain data")
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        let (read, timing, own) = (&mut options.read, &mut options.timing, self.clone());
        (read.task, read.positive, read.date_format) = (own.task, own.positive, own.date_format);
        (read.categorical, read.text, read.calendar) = (own.categorical, own.text, own.calendar);
        (read.drop, read.cross, read.hash_bits) = (own.drop, own.cross, own.hash_bits);
        read.max_features = own.max_features.unwrap_or(limits::FEATURES);
        (timing.wait, timing.max_waiting) = (own.wait, own.max_waiting);
        timing.default_label = own.default_label;
        let decision = &mut options.decision;
        (decision.threshold, decision.alert_rate) = (own.threshold, own.alert_rate);
        (decision.cost_fp, decision.cost_fn) = (own.cost_fp, own.cost_fn);
        options.changes = own.changes.or(Some(true));
        (options.coverage, options.quantiles) = (own.coverage, own.quantiles);
        options
    }

    /// A new model, and these settings with the defaults spelled out.
    pub fn start(self) -> Result<(Self, LiveEngine)> {
        let model = self.new_model()?;
        self.serve(model, LiveEngine::new)
    }

    fn new_model(&self) -> Result<Model> {
        let learner = self.learner.as_deref().unwrap_or(DEFAULT_LEARNER);
        if learner.len() > limits::LEARNER_BYTES {
            let error = format!("it is longer than {} bytes", limits::LEARNER_BYTES);
            return Err(Refusal::invalid(error).in_field("learner"));
        }
        let mut options = Options::default();
        options.read.task = self.task;
        let model = Engine::start(learner, options).and_then(|engine| {
            Model::for_task(learner, engine.model().task()).map_err(Error::from)
        });
        model.map_err(|cause| Refusal::worded(cause).in_field("learner"))
    }

    /// Puts to work a trained model, which has its own learner and columns.
    pub fn adopt(&self, model: Model) -> Result<(Self, LiveEngine)> {
        let room = limits::FEATURES.max(2 * model.schema().feature_count());
        let (own, columns) = (self.clone(), model.schema().options());
        let settings = Self {
            positive: columns.positive,
            categorical: columns.categorical,
            text: columns.text,
            calendar: columns.calendar,
            drop: columns.drop,
            cross: columns.cross,
            date_format: None,
            hash_bits: columns.hash_bits,
            max_features: own.max_features.max(Some(room)),
            ..own
        };
        settings.serve(model, LiveEngine::new)
    }

    fn serve(
        mut self,
        model: Model,
        put_to_work: impl FnOnce(Model, Options) -> Result<LiveEngine, Error>,
    ) -> Result<(Self, LiveEngine)> {
        (self.learner, self.task) = (Some(model.spec().to_string()), Some(model.task()));
        let live = put_to_work(model, self.options()).map_err(Refusal::worded)?;
        Ok((self.spelled_out_by(&live), live))
    }

    fn spelled_out_by(mut self, live: &LiveEngine) -> Self {
        let options = self.options();
        (self.max_features, self.changes) = (Some(options.read.max_features), options.changes);
        let model = live.engine().model();
        let timing = model.prequential().timing();
        (self.wait, self.max_waiting) = (timing.wait, NonZeroU64::new(timing.max_waiting));
        let of_model = timing.default_label.map(|target| model.schema().label_text(target));
        self.default_label = self.default_label.or(of_model);
        self.coverage = model.prequential().coverage();
        self.quantiles =
            self.coverage.map(|_| model.prequential().quantiles().iter().copied().collect());
        let decision = DecisionOptions::from(model.prequential().policy());
        (self.threshold, self.alert_rate) = (decision.threshold, decision.alert_rate);
        (self.cost_fp, self.cost_fn) = (decision.cost_fp, decision.cost_fn);
        self
    }

    /// The first setting in which `other` differs, as a sentence.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let [own, other] = [self, other].map(|settings| json!(settings));
        let mut names = own.as_object()?.keys().chain(other.as_object()?.keys());
        let name = names.find(|&name| own[name] != other[name])?;
        Some(format!("its `{name}` is {}, not {}", own[name], other[name]))
    }
}
