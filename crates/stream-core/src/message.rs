//! Text for a user, in which options are data, so that each front end spells them in its own way.

use std::fmt;

use crate::{Delay, Task, Time};

/// A [`Message`] from a template, and a value for each `{}` in it.
///
/// | in the template | means |
/// |---|---|
/// | `{}` | The next value. Text is never searched for options, and a message keeps its own |
/// | `{--join}` | An option, by the name of its flag |
/// | `{--task regression}`, `{--task {}}` | An option with a value |
/// | `[, or raise {--max-features}]` | Left out by a front end that lacks any option in it |
#[macro_export]
macro_rules! message {
    ($template:literal $(, $value:expr)* $(,)?) => {{
        const VALUES: &[&str] = &[$(stringify!($value)),*];
        const { assert!($crate::Message::holes_in($template) == VALUES.len(), "give each hole a value") };
        $crate::Message::fill(&mut { $template }, &mut [$($crate::Message::from($value)),*].into_iter())
    }};
}

/// An error, a warning or a note. It displays itself as the command line words it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Option(NamedOption),
    Clause(Message),
}

/// An option that a message names. It displays itself as a flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedOption {
    /// Such as `label-time`.
    pub name: &'static str,
    /// Its value, if the message gives one. A user's own text stands between backticks.
    pub value: Option<String>,
}

/// How a front end spells an option, unless it has none such.
pub type Wording = fn(&NamedOption) -> Option<String>;

impl NamedOption {
    /// The command line's [`Wording`].
    pub fn as_flag(&self) -> Option<String> {
        Some(self.to_string())
    }

    /// Its value as Python, JSON and TOML write it: a number bare, and text in double quotes.
    pub fn literal(&self) -> Option<String> {
        let value = self.value.as_deref()?;
        Some(match value.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
            None if value.parse().is_ok_and(f64::is_finite) => value.to_owned(),
            text => format!("{:?}", text.unwrap_or(value)),
        })
    }
}

impl fmt::Display for NamedOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.name)?;
        self.value.iter().try_for_each(|value| write!(f, " {value}"))
    }
}

impl Message {
    /// The text for a front end. An option that it lacks and cannot leave out stays a flag.
    pub fn worded(&self, wording: Wording) -> String {
        let lacks = |part: &Part| matches!(part, Part::Option(option) if wording(option).is_none());
        let word = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option(option) => wording(option).unwrap_or_else(|| option.to_string()),
            Part::Clause(clause) if clause.0.iter().any(lacks) => String::new(),
            Part::Clause(clause) => clause.worded(wording),
        };
        self.0.iter().map(word).collect()
    }

    /// For [`message!`]: takes `template` up to its end, or past the bracket that closes it.
    #[cold]
    pub fn fill(template: &mut &'static str, values: &mut dyn Iterator<Item = Self>) -> Self {
        let mut parts = Vec::new();
        loop {
            let end = template.find(['{', '}', '[', ']']).unwrap_or(template.len());
            let (text, rest) = template.split_at(end);
            parts.push(Part::Text(text.to_owned()));
            *template = rest.get(1..).unwrap_or_default();
            if let Some(rest) = rest.strip_prefix("{}") {
                *template = rest;
                parts.extend(values.next().unwrap_or_default().0);
            } else if let Some(rest) = rest.strip_prefix("{--") {
                let name;
                (name, *template) = rest.split_at(rest.find([' ', '}']).unwrap_or(rest.len()));
                let value = Self::fill(template, values).to_string();
                let value = value.strip_prefix(' ').map(str::to_owned);
                parts.push(Part::Option(NamedOption { name, value }));
            } else if rest.starts_with('[') {
                parts.push(Part::Clause(Self::fill(template, values)));
            } else {
                return Self(parts);
            }
        }
    }

    /// For [`message!`]: how many values `template` takes.
    pub const fn holes_in(template: &str) -> usize {
        let (mut rest, mut holes) = (template.as_bytes(), 0);
        while let [first, others @ ..] = rest {
            holes += (*first == b'{' && matches!(others, [b'}', ..])) as usize;
            rest = others;
        }
        holes
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(NamedOption::as_flag))
    }
}

/// These are listed, as a rule for all that displays itself would flatten an error's options.
macro_rules! plain_text {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Message {
            fn from(value: $kind) -> Self {
                Self(vec![Part::Text(value.to_string())])
            }
        }
    )*};
}

plain_text!(&str, String, u8, usize, f64, Task, Time, Delay);

#[cfg(test)]
mod tests {
    use super::*;

    fn keyword(option: &NamedOption) -> Option<String> {
        let value = option.literal().map(|value| format!("={value}")).unwrap_or_default();
        (option.name != "id").then(|| format!("{}{value}", option.name.replace('-', "_")))
    }

    #[test]
    fn options_are_worded_and_a_users_text_is_not() {
        let inner = message!("use [{--id} or ]{--hash-bits 22}[, or {--label-time {}}]", "`7`");
        let message = message!("{} is no time; {}", "--join {--join} [é] {}", inner);
        assert_eq!(
            message.to_string(),
            "--join {--join} [é] {} is no time; use --id or --hash-bits 22, or --label-time `7`"
        );
        assert_eq!(
            message.worded(keyword),
            "--join {--join} [é] {} is no time; use hash_bits=22, or label_time=\"7\""
        );
        assert_eq!(
            message!("{--id a} or {--task binary}").worded(keyword),
            "--id a or task=\"binary\""
        );
    }
}
