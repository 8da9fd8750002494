//! The text form of a learner, detector or generator: `NAME` or `NAME:key=value,key=value`.

use std::fmt;
use std::str::FromStr;

/// A name with settings, not yet checked against a catalog.
///
/// A value may itself be a spec. If it has commas, it goes in parentheses:
/// `window:base=(tdap:decay=0.8,l1=0),size=500`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    name: String,
    settings: Vec<(String, String)>,
}

/// Deeper nesting than this is no real model, and would cost stack to resolve.
const MAX_NESTED_SPECS: usize = 32;

impl Spec {
    /// A spec with no settings.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), settings: Vec::new() }
    }

    /// The part before the colon.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys and values, in the order given.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// The value given for `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.settings().find(|(given, _)| *given == key).map(|(_, value)| value)
    }

    /// Sets `key`, replacing any earlier value.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        match self.settings.iter_mut().find(|(given, _)| given == key) {
            Some((_, old)) => *old = value.to_string(),
            None => self.settings.push((key.to_owned(), value.to_string())),
        }
    }
}

impl FromStr for Spec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let malformed = |fault: &str| {
            SpecError::new(format!(
                "cannot read `{text}`: {fault}; write NAME or NAME:key=value,key=value"
            ))
        };
        if text.matches(':').count() > MAX_NESTED_SPECS {
            return Err(malformed("it is nested too deeply"));
        }
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        if name.contains(['=', ',']) {
            return Err(malformed("a colon must follow the name"));
        }
        let mut spec = Self::named(name.trim());
        let parts = split_outside_parentheses(settings)
            .ok_or_else(|| malformed("its parentheses do not match"))?;
        for part in parts.into_iter().map(str::trim).filter(|part| !part.is_empty()) {
            let (key, value) = part
                .split_once('=')
                .ok_or_else(|| malformed(&format!("`{part}` is not key=value")))?;
            let (key, value) = (key.trim(), value.trim());
            if spec.get(key).is_some() {
                return Err(malformed(&format!("`{key}` is given twice")));
            }
            let unwrapped = value.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
            spec.set(key, unwrapped.unwrap_or(value));
        }
        Ok(spec)
    }
}

fn split_outside_parentheses(text: &str) -> Option<Vec<&str>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (position, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => {
                parts.push(&text[start..position]);
                start = position + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    (depth == 0).then_some(parts)
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (position, (key, value)) in self.settings().enumerate() {
            let lead = if position == 0 { ':' } else { ',' };
            if value.contains([',', ':']) {
                write!(f, "{lead}{key}=({value})")?;
            } else {
                write!(f, "{lead}{key}={value}")?;
            }
        }
        Ok(())
    }
}

/// A name, key or value that cannot be used. The message says what would do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    message: String,
    key: Option<String>,
}

impl SpecError {
    /// An error with the given message.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), key: None }
    }

    /// The setting at fault, if one is, so that a caller can point to its line.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub(crate) fn at_key(self, key: &str) -> Self {
        Self { key: Some(key.to_owned()), ..self }
    }

    pub(crate) fn within(self, name: &str) -> Self {
        Self { message: format!("{name}: {}", self.message), ..self }
    }
}

/// The remedy for a word that is none of `known`: the nearest of them, if any is near, and the list.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 40;
    let known: Vec<&str> = known.into_iter().collect();
    let word = word.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let more = if known.len() > MAX_LISTED { ", ..." } else { "" };
    let list = known[..known.len().min(MAX_LISTED)].join(", ");
    match nearest {
        Some((_, name)) => format!("did you mean `{name}`? The choices are {list}{more}"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("the choices are {list}{more}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_specs_round_trip() {
        let spec: Spec = " window: base=(tdap:decay=0.8,l1=0) , size = 5,".parse().unwrap();
        assert_eq!(spec.get("base"), Some("tdap:decay=0.8,l1=0"));
        assert_eq!(spec.to_string(), "window:base=(tdap:decay=0.8,l1=0),size=5");
        assert_eq!(spec.to_string().parse(), Ok(spec));
    }

    #[test]
    fn malformed_specs_name_their_fault() {
        for (text, fault) in [
            ("a:b", "`b` is not key=value"),
            ("a,b=1", "a colon must follow"),
            ("a:b=1,b=2", "given twice"),
            ("a:b=(c", "parentheses"),
            ("a:b=c)", "parentheses"),
            (&"a:b=".repeat(99), "too deeply"),
        ] {
            let message = text.parse::<Spec>().unwrap_err().to_string();
            assert!(message.contains(fault), "{message}");
        }
    }
}
