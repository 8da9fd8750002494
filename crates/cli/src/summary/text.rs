//! The summary for a terminal.

use driftline::Learner;
use driftline::eval::{DriftLog, Scores};
use report::Table;

use super::RunSummary;
use crate::console::{count, counted, decimal, percent};

const DRIFTS_SHOWN: usize = 10;

impl RunSummary<'_> {
    pub fn text(&self) -> String {
        format!("{}\n\n{}\n{}", self.heading(), self.table().text(), self.remarks().join("\n"))
    }

    pub(super) fn heading(&self) -> String {
        let metrics = &self.metrics;
        let mut parts = vec![counted(metrics.rows, "labelled row")];
        if metrics.rows > 0 {
            parts.push(format!(
                "{} positive",
                percent(Some(metrics.positives as f64 / metrics.rows as f64))
            ));
        }
        let others = [(metrics.unlabelled_rows, "without a label"), (self.skipped_rows, "skipped")];
        parts.extend(
            others
                .iter()
                .filter(|(rows, _)| *rows > 0)
                .map(|(rows, kind)| format!("{} {kind}", count(*rows))),
        );
        format!("{} on {}: {}", self.model.recipe(), self.input, parts.join(", "))
    }

    pub(super) fn table(&self) -> Table {
        let metrics = &self.metrics;
        let mut table = Table::new(["", "model", "no-change", "majority"]);
        let mut beside_rivals = |name: &str, cell: fn(&Scores) -> String| {
            let cells = [&metrics.model, &metrics.no_change, &metrics.majority].map(cell);
            table.push([name.to_owned()].into_iter().chain(cells));
        };
        beside_rivals("errors", |scores| count(scores.errors));
        beside_rivals("error", |scores| percent(scores.error_rate));
        beside_rivals(&format!("error, last {}", count(metrics.recent_rows)), |scores| {
            percent(scores.recent_error_rate)
        });
        beside_rivals(&format!("precision at {}", metrics.threshold), |scores| {
            percent(scores.precision)
        });
        beside_rivals(&format!("recall at {}", metrics.threshold), |scores| percent(scores.recall));
        beside_rivals("kappa", |scores| decimal(scores.kappa));
        beside_rivals("temporal kappa", |scores| decimal(scores.temporal_kappa));
        for (name, value) in [
            ("log loss", metrics.log_loss),
            ("AUC", metrics.auc),
            ("precision-recall AUC", metrics.pr_auc),
        ] {
            table.push([name, &decimal(value)]);
        }
        table
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let mut lines = vec![format!("drift signalled: {}", drift_line(&self.metrics.drifts))];
        lines.extend(
            gauge_lines(self.model.learner()).map(|(name, value)| format!("{name}: {value}")),
        );
        let prequential = self.model.prequential();
        if prequential.delay() > 0 {
            let late = counted(prequential.delay(), "row");
            lines.push(format!(
                "labels: {late} late, {} still to come",
                count(prequential.rows_pending() as u64)
            ));
        }
        lines
    }
}

/// How often drift was signalled, and the latest rows.
pub fn drift_line(drifts: &DriftLog) -> String {
    let rows = drifts.rows();
    let shown: Vec<String> =
        rows[rows.len().saturating_sub(DRIFTS_SHOWN)..].iter().map(u64::to_string).collect();
    match drifts.count() {
        0 => "never".to_owned(),
        1 => format!("once, at row {}", shown.concat()),
        times => {
            let which = if times > shown.len() as u64 { "most recently " } else { "" };
            format!("{} times, {which}at rows {}", count(times), shown.join(", "))
        }
    }
}

/// The name and value of each of the learner's readings.
pub fn gauge_lines(learner: &dyn Learner) -> impl Iterator<Item = (String, String)> {
    learner.gauges().into_iter().map(|gauge| {
        let whole = gauge.value >= 100.0 || (gauge.value >= 0.0 && gauge.value.fract() == 0.0);
        let value =
            if whole { count(gauge.value.round() as u64) } else { decimal(Some(gauge.value)) };
        (gauge.name.replace('_', " "), value)
    })
}
