//! An experiment's file, as it is written.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use stream_core::{Delay, NamedOption};
use stream_io::ReadOptions;
use toml::{Spanned, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ExperimentFile {
    pub title: Option<String>,
    #[serde(default)]
    pub seed: u64,
    pub repeats: Option<Spanned<NonZeroU32>>,
    #[serde(default)]
    pub delay: Delay,
    pub wait: Option<Delay>,
    pub default_label: Option<Spanned<Value>>,
    pub max_waiting: Option<NonZeroU64>,
    pub labels_every: Option<Delay>,
    pub coverage: Option<Spanned<f64>>,
    #[serde(default)]
    pub movement: bool,
    pub curve_points: Option<u16>,
    pub streams: Spanned<Vec<Spanned<TextOr<StreamTable>>>>,
    pub learners: Spanned<Vec<Spanned<TextOr<LearnerTable>>>>,
}

/// An option as an experiment's file has it, at its top or under a stream's `read`.
pub fn toml_key(option: &NamedOption) -> Option<String> {
    let value = option.literal().map(|value| format!(" = {value}")).unwrap_or_default();
    Some(format!("`{}{value}`", option.name))
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StreamTable {
    pub name: Option<String>,
    pub generator: Option<Spanned<String>>,
    pub file: Option<Spanned<PathBuf>>,
    pub read: Option<ReadOptions>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnerTable {
    pub name: Option<String>,
    pub spec: Spanned<String>,
    #[serde(default)]
    pub grid: BTreeMap<String, Spanned<Vec<Value>>>,
}

/// A string, or a table. Serde's untagged enums would lose the line and the name of a misspelt key.
pub enum TextOr<T> {
    Text(String),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrVisitor(PhantomData))
    }
}

struct TextOrVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrVisitor<T> {
    type Value = TextOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a table")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(TextOr::Table)
    }
}
