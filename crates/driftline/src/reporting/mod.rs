//! What there is to say of a run: as text, JSON or a page.

mod json;
mod page;
mod ranking;
mod text;

use eval::{Scores, Summary, Timing};
use report::words::{counted, percent};
use stream_core::{Arrival, Gauge, Time};

pub use self::ranking::{Comparison, Ranking};
pub use self::text::{drift_line, gauge_lines, timing_line};
use crate::Model;

/// With fewer labels than this share of the rows, most labels have not come yet or never will.
const FEW_LABELS: f64 = 0.5;

/// How the predictions that were served have turned out, and how the model stands. It serialises
/// to the object of `driftline run --json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The learner, with every parameter.
    pub learner: String,
    /// The metrics.
    pub summary: Summary,
    /// The rows that could not be read, and were passed over.
    pub skipped_rows: u64,
    /// The rows whose labels have not yet been learned.
    pub pending_rows: u64,
    /// The latest time of any event.
    pub clock: Option<Time>,
    /// The learner's readings.
    pub gauges: Vec<Gauge>,
    input: Option<String>,
    timing: Timing,
    arrival: Arrival,
}

impl Report {
    pub(crate) fn new(
        model: &Model,
        summary: Summary,
        input: Option<String>,
        skipped_rows: u64,
    ) -> Self {
        Self {
            learner: model.recipe.to_string(),
            summary,
            skipped_rows,
            pending_rows: model.prequential.rows_pending() as u64,
            clock: model.prequential.clock(),
            gauges: model.learner().gauges(),
            input,
            timing: model.prequential.timing(),
            arrival: model.schema.arrival(),
        }
    }

    /// What would make the figures easy to misread.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = score_warnings(&self.summary);
        warnings.extend(arrival_warnings(&self.summary));
        warnings
    }
}

fn score_warnings(summary: &Summary) -> Vec<String> {
    let Summary { rows, positives, model, no_change, majority, .. } = summary;
    if *rows == 0 {
        return vec!["no row had a label, so nothing was learned or scored".to_owned()];
    }
    let rivals = [
        ("no-change (repeating the last label)", no_change),
        ("majority (always the commonest label)", majority),
    ];
    let ahead = rivals.into_iter().filter(|(_, rival)| rival.errors < model.errors);
    let loses = |(name, rival): (&str, &Scores)| {
        let (own, theirs) = (percent(model.error_rate), percent(rival.error_rate));
        format!("the model loses to {name}: it errs {own} against {theirs}")
    };
    let mut warnings: Vec<String> = ahead.map(loses).collect();
    if *positives == 0 || positives == rows {
        let class = if *positives == 0 { "negative" } else { "positive" };
        let labelled_share = *rows as f64 / (rows + summary.unlabelled_rows) as f64;
        warnings.push(if labelled_share < FEW_LABELS {
            format!(
                "every label was {class}; if only that class is ever reported, give the other with \
                 --wait and --default-label"
            )
        } else {
            format!("every label was {class}; check --label and --positive")
        });
    }
    warnings
}

fn arrival_warnings(Summary { arrivals, .. }: &Summary) -> impl Iterator<Item = String> {
    let warnings = [
        (
            arrivals.out_of_order,
            "row",
            "came out of order; the clock stood still, so sort by time if you can",
        ),
        (
            arrivals.evicted_rows,
            "row",
            "stopped waiting for lack of room; raise --max-waiting, or set --wait",
        ),
        (arrivals.undated_labels, "label", "had no label time, and went unlearned"),
    ];
    let happened = warnings.into_iter().filter(|(count, ..)| *count > 0);
    happened.map(|(count, noun, what)| format!("{} {what}", counted(count, noun)))
}
