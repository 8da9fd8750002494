//! Naming the columns that may give the label away.

use featurizer::LeakKind;
use report::words::percent;
use serde::Serialize;
use stream_core::{Message, Task, message};

use super::lines::quoted;
use crate::Model;

/// A column that may hold the outcome, so that the scores are too good to be had in use.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// Its name in the input.
    pub column: String,
    /// If it all but decides the label, the share of the label's variance that it explains alone.
    pub share_explained: Option<f64>,
    /// If it is filled only for one class, that class.
    pub only_class: Option<String>,
}

impl Model {
    /// The columns that alone all but decide the label, or are filled only for one class.
    pub fn leaks(&self) -> Vec<Leak> {
        let mut leaks: Vec<Leak> = Vec::new();
        for found in self.prequential.leaks() {
            let column = self.scorer().name_of(found.column);
            let (share_explained, only_class) = match found.kind {
                LeakKind::Decides(share) => (Some(share), None),
                LeakKind::FilledFor(class) if self.task() == Task::Binary => (
                    None,
                    Some(
                        self.schema
                            .class_name(class == 1.0)
                            .map_or_else(|| class.to_string(), str::to_owned),
                    ),
                ),
                LeakKind::FilledFor(class) => {
                    (None, Some(self.schema.label_text(class).to_string()))
                }
            };
            if leaks.iter().all(|known| known.column != column) {
                leaks.push(Leak { column, share_explained, only_class });
            }
        }
        leaks
    }
}

impl Leak {
    pub(super) fn sign(&self) -> String {
        match &self.only_class {
            Some(class) => format!(
                "{} is filled only where the label is {}",
                quoted(&self.column),
                quoted(class)
            ),
            None => format!(
                "{} alone explains {} of the label",
                quoted(&self.column),
                percent(self.share_explained)
            ),
        }
    }

    /// The warning that names it.
    pub fn warning(&self) -> Message {
        message!(
            "{}; if it is not known when a row is predicted, the scores are too good, so start a \
             new model with it in {--drop}",
            self.sign()
        )
    }
}
