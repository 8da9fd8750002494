//! What the server itself writes in a model's log.

use driftline::frontend::live::Message;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::settings::Settings;

/// The kinds of entry that no client sends: time or the budget has ended waits, or the state was
/// replaced. The `event` of an eviction is the bytes that were left.
pub const EXPIRY: &str = "expiry";
pub const EVICTION: &str = "eviction";
pub const REPLACEMENT: &str = "replacement";
/// Those of Kafka. The `event` is the position after a batch, or the text of a message that was refused.
pub const OFFSETS: &str = "offsets";
pub const REFUSED: &str = "refused";

/// The `event` of a replacement in the log. A rebuild can repeat those that say what was done.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Change(Settings),
    /// The whole log was learned again under these.
    Relearning(Settings),
    Rebuild(Span),
    Restore,
    Upload,
    Promotion,
    /// Of a challenger.
    Start,
}

/// A row that came with its label stays without it, or goes with it.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Labels,
    Rows,
}

/// An omission as the log has it, in Unix microseconds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub leave_out: Part,
    pub since: i64,
    pub until: i64,
}

impl Span {
    pub fn covers(self, message: &Message<'_>, received: i64) -> bool {
        let has_part = match self.leave_out {
            Part::Labels => message.label.is_some(),
            Part::Rows => message.features.is_some(),
        };
        has_part && (self.since..self.until).contains(&received)
    }

    /// What is left of a message that it covers.
    pub fn remainder(self, message: Message<'_>) -> Option<Message<'_>> {
        match self.leave_out {
            Part::Labels => message.features.map(|_| Message { label: None, ..message }),
            Part::Rows => None,
        }
    }
}
