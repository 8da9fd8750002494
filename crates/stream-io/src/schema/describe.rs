//! A schema in words.

use stream_core::{Message, Task, message};

use super::Schema;
use crate::error::{list, quote};
use crate::kind::Kind;

impl Schema {
    /// Headings and values that describe the schema to a person.
    pub fn describe(&self) -> Vec<(&'static str, Message)> {
        let mut lines = self.describe_columns(true);
        lines.push(("features", self.feature_count().into()));
        lines
    }

    pub(crate) fn describe_columns(&self, with_classes: bool) -> Vec<(&'static str, Message)> {
        let names = |kind| Some(list(self.columns.of_kind(kind))).filter(|names| !names.is_empty());
        let label = self.label_column().map(|name| ("label", quote(name).into()));
        let classes = self.describe_labels().filter(|_| with_classes);
        let lines = [
            ("numeric columns", names(Kind::Numeric)),
            ("numeric columns whose words are missing", names(Kind::MostlyNumeric)),
            ("categorical columns", names(Kind::Categorical)),
            ("text columns", names(Kind::Text)),
            ("calendar columns", names(Kind::Calendar)),
            (
                "crosses",
                (!self.crosses.is_empty()).then(|| list(self.crosses.iter().map(String::as_str))),
            ),
            ("columns empty so far", names(Kind::Undecided)),
            ("row weights", names(Kind::Weight)),
            ("row identifiers", names(Kind::Id)),
            ("labels joined by", names(Kind::JoinId)),
            ("clock", names(Kind::Time)),
            ("clock, as the only column of dates", names(Kind::FoundClock)),
            ("dates, as days from the clock and a calendar", self.list_dates(true)),
            ("label times", names(Kind::LabelTime)),
            ("date format", self.date_format.as_deref().map(quote)),
            ("missing values, besides empty cells", self.list_missing_words()),
            ("left out", names(Kind::Dropped)),
            ("left out as dates or times", self.list_unused_dates(self.time_column().is_some())),
            ("hash bits", self.hash_bits.map(|bits| bits.to_string())),
        ];
        let lines = lines.into_iter().filter_map(|(heading, value)| Some((heading, value?.into())));
        let past_dates = self.list_dates(false).map(|names| {
            let advice = message!(
                "{}; a later date may tell the outcome, so it is left out unless {--calendar} \
                 names its column",
                names
            );
            ("dates that count only before the clock", advice)
        });
        label.into_iter().chain(classes).chain(lines).chain(past_dates).collect()
    }

    fn list_missing_words(&self) -> Option<String> {
        let words = list(self.missing_words.chosen()?.iter().map(String::as_str));
        Some(if words.is_empty() { "none".to_owned() } else { words })
    }

    /// A heading and a value that say what its labels mean.
    fn describe_labels(&self) -> Option<(&'static str, Message)> {
        match self.task {
            Task::Binary => Some(("positive class", self.labels.describe())),
            Task::Multiclass if self.class_names().len() > 0 => {
                Some(("classes so far", list(self.class_names()).into()))
            }
            _ => None,
        }
    }
}
