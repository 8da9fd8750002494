//! Events and their answers as JSON.

use std::borrow::Cow;
use std::fmt;

use driftline::Model;
use driftline::eval::{Answer, Distribution, Forecast, LabelFate, Level};
use driftline::frontend::live::{CLASSES_IN_ANSWER, Message};
use driftline::io::{Schema, Value};
use serde::de::{DeserializeOwned, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{self, ObjectBuilder, SchemaType, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::limits;
use crate::refusal::{Refusal, Result};

/// What an event is, by its fields. Each has a route that takes no other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Predict,
    Label,
    Learn,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Predict => "predict",
            Self::Label => "label",
            Self::Learn => "learn",
        }
    }
}

/// A row has `features`, and a label has `id` and `label`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Event)]
pub struct Fields<'a> {
    /// What joins a row to its label, and makes a retry safe: text or a number.
    #[serde(borrow)]
    #[schema(value_type = Option<AnyScalar>, example = "A1")]
    id: Option<&'a RawValue>,
    /// ISO 8601 or Unix time. Default: the server's clock.
    #[schema(value_type = Option<AnyScalar>, example = "2025-03-01 09:30")]
    time: Option<&'a RawValue>,
    /// Names and values. Nested ones get names such as `user.age`.
    #[schema(value_type = Option<Object>)]
    features: Option<&'a RawValue>,
    /// A class, or for regression a number.
    #[schema(value_type = Option<AnyScalar>)]
    label: Option<&'a RawValue>,
    /// How many rows this one counts for. Default: 1.
    #[schema(value_type = Option<f64>, minimum = 0)]
    weight: Option<&'a RawValue>,
}

/// Text, a number, true or false.
#[derive(Serialize)]
#[serde(untagged)]
pub enum AnyScalar<'a> {
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(Cow<'a, str>),
}

// A derived `oneOf` would refuse a whole number, which matches two of its variants.
impl PartialSchema for AnyScalar<'_> {
    fn schema() -> RefOr<schema::Schema> {
        let types = SchemaType::Array(vec![Type::String, Type::Number, Type::Boolean]);
        ObjectBuilder::new().schema_type(types).into()
    }
}

impl ToSchema for AnyScalar<'_> {}

impl<'a> AnyScalar<'a> {
    fn parse(raw: &'a RawValue) -> Result<Self> {
        let json = raw.get();
        let is_whole = || json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        match json.as_bytes()[0] {
            b't' | b'f' => Ok(Self::Flag(json == "true")),
            b'"' if !json.contains('\\') => Ok(Self::Text(json[1..json.len() - 1].into())),
            b'"' => serde_json::from_str(json).map(Self::Text).map_err(Refusal::invalid),
            b'{' | b'[' => Err(Refusal::invalid("give one value, not an object or an array")),
            // A long whole number may be a code, whose last digits an `f64` would lose.
            _ if json.len() > 15 && is_whole() => Ok(Self::Text(json.into())),
            _ => json.parse().map(Self::Number).map_err(Refusal::invalid),
        }
    }

    fn of(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Flag(flag) => Some(Self::Flag(flag)),
            Value::Number(n) if n.fract() == 0.0 && n.abs() < 1e15 => Some(Self::Whole(n as i64)),
            Value::Number(number) => Some(Self::Number(number)),
            Value::Text(text) => Some(Self::Text(text.into())),
            _ => None,
        }
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Whole(whole) => Value::Number(*whole as f64),
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text),
        }
    }

    fn into_id(self) -> Result<Cow<'a, str>> {
        let id = match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string().into(),
            _ => return Err(Refusal::invalid("give text or a number")),
        };
        if (1..=limits::ID_BYTES).contains(&id.len()) {
            return Ok(id);
        }
        Err(Refusal::invalid(format!("give one of 1 to {} bytes", limits::ID_BYTES)))
    }
}

/// An event whose fields have the right types.
pub struct Event<'a> {
    pub json: &'a str,
    pub kind: Kind,
    fields: Fields<'a>,
    id: Option<Cow<'a, str>>,
    time: Option<AnyScalar<'a>>,
    label: Option<AnyScalar<'a>>,
    weight: f64,
}

impl<'a> Event<'a> {
    /// Reads an event of the kind that is `wanted`, or of any.
    pub fn parse(json: &'a str, wanted: Option<Kind>) -> Result<Self> {
        if json.len() > limits::EVENT_BYTES {
            let limit = limits::EVENT_BYTES;
            return Err(Refusal::too_large(format!("an event may have at most {limit} bytes")));
        }
        if !json.starts_with('{') {
            return Err(Refusal::invalid("an event must be an object, such as {\"features\": {}}"));
        }
        let fields: Fields<'a> = serde_json::from_str(json).map_err(|cause| match cause {
            _ if cause.is_data() => Refusal::invalid(cause),
            _ => not_json(&cause),
        })?;
        let scalar = |name, raw: Option<&'a RawValue>| {
            raw.map(AnyScalar::parse).transpose().map_err(|refusal| refusal.in_field(name))
        };
        let id = scalar("id", fields.id)?.map(AnyScalar::into_id).transpose();
        let weight = fields.weight.map_or(Ok(1.0), |raw| raw.get().parse());
        Ok(Self {
            json,
            kind: fields.kind(wanted)?,
            id: id.map_err(|refusal| refusal.in_field("id"))?,
            time: scalar("time", fields.time)?,
            label: scalar("label", fields.label)?,
            weight: weight.map_err(|_| Refusal::invalid("give a number").in_field("weight"))?,
            fields,
        })
    }

    pub fn message(&self) -> Message<'_> {
        Message {
            id: self.id.as_deref(),
            time: self.time.as_ref().map_or(Value::Missing, AnyScalar::value),
            features: self.fields.features.map(RawValue::get),
            label: self.label.as_ref().map(AnyScalar::value),
            weight: self.weight,
        }
    }
}

impl Fields<'_> {
    fn kind(&self, wanted: Option<Kind>) -> Result<Kind> {
        let refuse = |field, why| Err(Refusal::invalid(why).in_field(field));
        match (wanted, self.features.is_some(), self.label.is_some()) {
            (Some(Kind::Predict), _, true) => refuse("label", "send a labelled row to /learn"),
            (Some(Kind::Label), true, _) => refuse("features", "send a labelled row to /learn"),
            (Some(Kind::Label | Kind::Learn), _, false) => refuse("label", "it is missing"),
            (Some(Kind::Predict | Kind::Learn), false, _) | (None, false, false) => {
                refuse("features", "it is missing; give an object of names and values")
            }
            (_, false, true) if self.id.is_none() => {
                refuse("id", "it is missing; give the one that the row was predicted under")
            }
            (_, false, true) => Ok(Kind::Label),
            (_, true, true) => Ok(Kind::Learn),
            (_, true, false) => Ok(Kind::Predict),
        }
    }
}

fn text_of(body: &[u8]) -> Result<&str> {
    let text = str::from_utf8(body).map_err(|_| Refusal::invalid("the body must be UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').trim_ascii())
}

fn not_json(cause: &serde_json::Error) -> Refusal {
    Refusal::invalid(format!(
        "the body is not one JSON value ({cause}); put several events in an array, and write null \
         for NaN"
    ))
}

pub fn object_in(body: &[u8]) -> Result<Map<String, Json>> {
    let text = text_of(body)?;
    match serde_json::from_str(if text.is_empty() { "{}" } else { text }) {
        Ok(Json::Object(object)) => Ok(object),
        Ok(_) => Err(Refusal::invalid("the body must be one object, such as {}")),
        Err(cause) => Err(not_json(&cause)),
    }
}

pub fn fields_of<T: DeserializeOwned>(object: Json) -> Result<T> {
    serde_path_to_error::deserialize(object).map_err(|error| {
        Refusal::invalid(error.inner()).in_field(&format!("{:.80}", error.path().to_string()))
    })
}

/// The events of a body, and whether it is an array.
pub fn events_of(body: &[u8], wanted: Option<Kind>) -> Result<(Vec<Event<'_>>, bool)> {
    let text = text_of(body)?;
    if !text.starts_with('[') {
        return Ok((vec![Event::parse(text, wanted)?], false));
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let items = json.deserialize_seq(Items).and_then(|items| json.end().map(|()| items));
    let items = items.map_err(|cause| match cause {
        _ if cause.is_data() => Refusal::too_large(cause),
        _ => not_json(&cause),
    })?;
    let events = items.into_iter().enumerate().map(|(position, item)| {
        Event::parse(item.get(), wanted).map_err(|refusal| refusal.in_item(Some(position)))
    });
    Ok((events.collect::<Result<_>>()?, true))
}

/// Reads an array no further than its limit.
struct Items;

impl<'a> Visitor<'a> for Items {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "an array of at most {} events", limits::EVENTS_IN_ARRAY)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = array.next_element()? {
            items.push(item);
            if items.len() > limits::EVENTS_IN_ARRAY {
                return Err(A::Error::invalid_length(items.len(), &self));
            }
        }
        Ok(items)
    }
}

/// The answer to a row, the outcome of a label, or both.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = Answer)]
pub struct Reply<'a> {
    /// The event's, as it was given.
    #[schema(value_type = Option<AnyScalar>)]
    id: Option<&'a RawValue>,
    /// True or false, a class, or a number. The last two are null until a label has been learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<AnyScalar>)]
    prediction: Option<Option<AnyScalar<'a>>>,
    /// Of the positive class, or in multiclass of the predicted class.
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
    /// Of each of the 20 likeliest classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::HashMap<String, f64>>)]
    probabilities: Option<Likeliest<'a>>,
    /// For regression: the lower end of the prediction interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    lower: Option<Option<f64>>,
    /// The upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    upper: Option<Option<f64>>,
    /// The quantiles of the model's settings, as `q0.1` and so on.
    #[serde(flatten)]
    #[schema(value_type = std::collections::HashMap<String, Option<f64>>)]
    quantiles: Quantiles<'a>,
    /// What became of the label: learned, duplicate, corrected, expired, or waiting for its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    outcome: Option<LabelFate>,
}

impl<'a> Reply<'a> {
    pub fn new(
        event: &Event<'a>,
        answer: Option<&'a Answer>,
        outcome: Option<LabelFate>,
        model: &'a Model,
    ) -> Self {
        let schema = model.schema();
        let mut reply = Self { id: event.fields.id, outcome, ..Self::default() };
        reply.prediction = answer.map(|answer| match answer {
            Answer::Decision(decision) => {
                reply.probability = Some(decision.probability);
                Some(AnyScalar::Flag(decision.is_yes))
            }
            Answer::Classes(distribution) => {
                let class = distribution.prediction();
                reply.probability =
                    Some(class.map_or(0.0, |class| distribution.probability(class)));
                reply.probabilities = Some(Likeliest(distribution, schema));
                AnyScalar::of(schema.class_value(class?)?)
            }
            Answer::Forecast(forecast) => {
                let [prediction, lower, upper] =
                    forecast.numbers().map_or([None; 3], |numbers| numbers.map(Some));
                (reply.lower, reply.upper) = (Some(lower), Some(upper));
                reply.quantiles = Quantiles(Some((forecast, model.prequential().quantiles())));
                prediction.map(AnyScalar::Number)
            }
        });
        reply
    }
}

#[derive(Default)]
struct Quantiles<'a>(Option<(&'a Forecast, &'a [Level])>);

impl Serialize for Quantiles<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().flat_map(|(forecast, levels)| {
            levels.iter().map(|&level| (level.column(), forecast.quantile(level)))
        }))
    }
}

struct Likeliest<'a>(&'a Distribution, &'a Schema);

impl Serialize for Likeliest<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut classes: Vec<_> = self.1.class_names().zip(self.0.probabilities()).collect();
        classes.sort_by(|a, b| b.1.total_cmp(a.1));
        let likeliest = classes.into_iter().take(CLASSES_IN_ANSWER);
        out.collect_map(likeliest.map(|(name, &probability)| (name, f64::from(probability))))
    }
}
