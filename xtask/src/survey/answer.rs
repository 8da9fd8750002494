//! What the runs say to one question.

use report::{Figure, Table};

/// One question, with what the runs say.
pub(super) struct Answer {
    /// Names its figure.
    pub name: &'static str,
    pub question: &'static str,
    /// What was run, and what counts as a yes.
    pub method: String,
    pub verdict: String,
    pub table: Table,
    pub figure: Figure,
}

/// "Yes." or "No.", then the evidence.
pub(super) fn verdict(holds: bool, evidence: &str) -> String {
    format!("**{}.** {evidence}", if holds { "Yes" } else { "No" }).trim_end().to_owned()
}
