//! What a model is created with.

use std::num::NonZeroU64;

use driftline::frontend::NamedOption;
use driftline::frontend::live::LiveEngine;
use driftline::{
    DEFAULT_LEARNER, DecisionOptions, Delay, Engine, Error, Message, Model, Options, Task,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::limits;
use crate::refusal::{Refusal, Result};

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
    /// A row that would bring more distinct features than this is refused.
    pub max_features: Option<usize>,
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

pub fn object_in(body: &[u8]) -> Result<Map<String, Value>> {
    let text = crate::wire::text_of(body)?;
    match serde_json::from_str(if text.is_empty() { "{}" } else { text }) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(Refusal::invalid("the body must be one object, such as {}")),
        Err(cause) => Err(crate::wire::not_json(&cause)),
    }
}

pub fn fields_of<T: DeserializeOwned>(object: Value) -> Result<T> {
    serde_path_to_error::deserialize(object).map_err(|error| {
        Refusal::invalid(error.inner()).in_field(&format!("{:.80}", error.path().to_string()))
    })
}

impl Settings {
    pub fn parse(body: &[u8]) -> Result<Self> {
        fields_of(object_in(body)?.into())
    }

    /// These settings with the changes in `body`, for `live`, which is a copy of the model.
    pub fn change(&self, body: &[u8], mut live: LiveEngine) -> Result<(Self, LiveEngine)> {
        let (changes, mut all) = (object_in(body)?, json!(self));
        let is_chosen = |way: &&[&str]| way.iter().any(|&name| changes.contains_key(name));
        if DECISIONS.iter().any(is_chosen) {
            let others = DECISIONS.iter().filter(|way| !is_chosen(way)).copied().flatten();
            others.for_each(|name| all[name] = Value::Null);
        }
        for (name, value) in changes {
            let why = match &*name {
                "learner" | "task" if value != all[&name] => "it cannot change; create a new model",
                _ if value.is_null() => "it cannot be taken back; give another value",
                _ => {
                    all[name] = value;
                    continue;
                }
            };
            return Err(Refusal::invalid(why).in_field(&format!("{name:.80}")));
        }
        let settings = fields_of::<Self>(all)?;
        live.configure(settings.options()).map_err(Refusal::worded)?;
        Ok(settings.spelled_out_by(live))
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
        options.coverage = own.coverage;
        options
    }

    /// A new model, and these settings with the defaults spelled out.
    pub fn start(self) -> Result<(Self, LiveEngine)> {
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
        self.serve(model.map_err(|cause| Refusal::worded(cause).in_field("learner"))?)
    }

    /// The same for a trained model, which has its own learner and columns.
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
        settings.serve(model)
    }

    fn serve(mut self, model: Model) -> Result<(Self, LiveEngine)> {
        (self.learner, self.task) = (Some(model.spec().to_string()), Some(model.task()));
        let live = LiveEngine::new(model, self.options()).map_err(Refusal::worded)?;
        Ok(self.spelled_out_by(live))
    }

    fn spelled_out_by(mut self, live: LiveEngine) -> (Self, LiveEngine) {
        let options = self.options();
        (self.max_features, self.changes) = (Some(options.read.max_features), options.changes);
        let model = live.engine().model();
        let timing = model.prequential().timing();
        (self.wait, self.max_waiting) = (timing.wait, NonZeroU64::new(timing.max_waiting));
        let of_model = timing.default_label.map(|target| model.schema().label_text(target));
        self.default_label = self.default_label.or(of_model);
        self.coverage = model.prequential().coverage();
        let decision = DecisionOptions::from(model.prequential().policy());
        (self.threshold, self.alert_rate) = (decision.threshold, decision.alert_rate);
        (self.cost_fp, self.cost_fn) = (decision.cost_fp, decision.cost_fn);
        (self, live)
    }

    /// The first setting in which `other` differs, as a sentence.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let [own, other] = [self, other].map(|settings| json!(settings));
        let (name, value) = own.as_object()?.iter().find(|(name, value)| other[name] != **value)?;
        Some(format!("its `{name}` is {value}, not {}", other[name]))
    }
}
