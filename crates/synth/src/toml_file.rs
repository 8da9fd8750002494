//! TOML that people write, with errors that say where. Stream and experiment files share it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use serde::de::DeserializeOwned;
use stream_core::Spec;
use toml::{Spanned, Value};

/// Parameters by key, each knowing where it stands.
pub type Parameters = BTreeMap<String, Spanned<Value>>;

/// The name and text of a TOML file.
#[derive(Clone, Copy, Debug)]
pub struct TomlFile<'a> {
    /// What messages call the file.
    pub name: &'a str,
    /// Its contents.
    pub text: &'a str,
}

/// A fault in a TOML file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}, line {line}: {message}\n  {line} | {text}")]
pub struct TomlError {
    file: String,
    line: usize,
    text: String,
    message: String,
}

impl TomlFile<'_> {
    /// Reads the file as a `T`.
    pub fn parse<T: DeserializeOwned>(self) -> Result<T, TomlError> {
        toml::from_str(self.text)
            .map_err(|error| self.error(error.span().unwrap_or(0..0), error.message()))
    }

    /// A fault in the bytes at `span`.
    pub fn error(self, span: Range<usize>, message: impl Display) -> TomlError {
        let before = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        TomlError {
            file: self.name.to_owned(),
            line: before + 1,
            text: self.text.lines().nth(before).unwrap_or_default().to_owned(),
            message: message.to_string(),
        }
    }
}

/// A TOML value as it would be typed in a spec.
pub fn spec_value(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => number.to_string(),
        Value::Array(items) => items.iter().map(spec_value).collect::<Vec<_>>().join("/"),
        other => other.to_string(),
    }
}

/// Adds parameters to a spec.
pub fn apply(parameters: &Parameters, spec: &mut Spec) {
    for (key, value) in parameters {
        spec.set(key, spec_value(value.get_ref()));
    }
}
