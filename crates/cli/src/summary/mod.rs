//! What `run` has to say at the end: as text, JSON or a page.

mod json;
mod page;
mod text;

use driftline::Model;
use driftline::eval::Summary;
pub use json::{gauges_json, metrics_json};
pub use text::{drift_line, gauge_lines};

use crate::console::percent;

pub struct RunSummary<'a> {
    pub input: String,
    pub model: &'a Model,
    pub metrics: Summary,
    pub skipped_rows: u64,
}

impl RunSummary<'_> {
    /// What would make the figures easy to misread.
    pub fn warnings(&self) -> Vec<String> {
        let Summary { rows, positives, model, no_change, majority, .. } = &self.metrics;
        if *rows == 0 {
            return vec!["no row had a label, so nothing was learned or scored".to_owned()];
        }
        let rivals = [
            ("no-change (repeating the last label)", no_change),
            ("majority (always the commonest label)", majority),
        ];
        let ahead = rivals.into_iter().filter(|(_, rival)| rival.errors < model.errors);
        let loses = |(name, rival): (&str, &driftline::eval::Scores)| {
            format!(
                "the model loses to {name}: it errs {} against {}",
                percent(model.error_rate),
                percent(rival.error_rate)
            )
        };
        let mut warnings: Vec<String> = ahead.map(loses).collect();
        if *positives == 0 || positives == rows {
            let class = if *positives == 0 { "negative" } else { "positive" };
            warnings.push(format!("every label was {class}; check --label and --positive"));
        }
        warnings
    }
}
