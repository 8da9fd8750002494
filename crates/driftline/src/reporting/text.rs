//! The summary for a terminal.

use eval::{DriftLog, Timing};
use report::words::{count, counted, decimal, percent};
use stream_core::{Arrival, Delay, Gauge, Task};

use super::Report;
use super::decisions::{policy_line, rare_class};
use crate::AnyModel;

const CLASSES_SHOWN: usize = 12;
const DRIFTS_SHOWN: usize = 10;
const TIMED_DRIFTS_SHOWN: usize = 3;

impl Report {
    /// The report for a terminal, without its [`warnings`](Self::warnings).
    pub fn text(&self) -> String {
        let thresholds = self.threshold_table().filter(|_| rare_class(&self.summary).is_some());
        let tables = [
            self.decision_table(),
            Some(self.table()),
            self.class_table(CLASSES_SHOWN),
            thresholds,
        ];
        let tables: Vec<_> = tables.iter().flatten().map(|table| table.text()).collect();
        let lines = [self.remarks(), self.change_lines(), self.importance_lines()].concat();
        let mut heading = self.heading();
        if let Some(policy) = self.policy() {
            heading += &format!("\nsays yes {}", policy_line(Some(policy), self.summary.threshold));
            heading.extend(self.rarity_advice().map(|advice| format!("\n{advice}")));
        }
        format!("{heading}\n\n{}\n{}", tables.join("\n"), lines.join("\n"))
    }

    pub(super) fn heading(&self) -> String {
        let summary = &self.summary;
        let mut parts = vec![counted(summary.rows, "labelled row")];
        if let Some(scores) = &summary.multiclass {
            let classes = scores.classes.iter().filter(|class| class.rows > 0).count() as u64;
            parts.push(format!(
                "{} {}",
                count(classes),
                if classes == 1 { "class" } else { "classes" }
            ));
        } else if summary.rows > 0 && summary.task() == Task::Binary {
            parts.push(format!(
                "{} positive",
                percent(Some(summary.positives as f64 / summary.rows as f64))
            ));
        }
        let others = [(summary.unlabelled_rows, "without a label"), (self.skipped_rows, "skipped")];
        parts.extend(
            others
                .iter()
                .filter(|(rows, _)| *rows > 0)
                .map(|(rows, kind)| format!("{} {kind}", count(*rows))),
        );
        format!("{}: {}", self.on_input(&self.learner), parts.join(", "))
    }

    pub(super) fn on_input(&self, subject: &str) -> String {
        self.input
            .as_ref()
            .map_or_else(|| subject.to_owned(), |input| format!("{subject} on {input}"))
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let mut lines = vec![match self.is_frozen {
            true => "neither the model nor its rivals learned from these rows".to_owned(),
            false => format!("drift signalled: {}", drift_line(&self.summary.drifts)),
        }];
        lines.extend(gauge_lines(&self.gauges).map(|(name, value)| format!("{name}: {value}")));
        lines.extend(self.clock.map(|clock| format!("clock: {}", clock.to_the_second())));
        lines.extend(self.timing_line.iter().map(|line| format!("labels: {line}")));
        let arrivals = self.summary.arrivals;
        let counts = [
            ("rows given the default label", arrivals.defaulted_rows),
            ("rows dropped without a label", arrivals.expired_rows - arrivals.defaulted_rows),
            ("rows repeated", arrivals.repeated_rows),
            ("labels repeated, not learned", arrivals.duplicate_labels),
            ("labels after the wait, not learned", arrivals.late_labels),
            ("labels without a row, not learned", arrivals.unmatched_labels),
        ];
        let happened = counts.into_iter().filter(|(_, times)| *times > 0);
        lines.extend(happened.map(|(what, times)| format!("{what}: {}", count(times))));
        lines
    }
}

pub(super) fn is_prompt(model: &AnyModel) -> bool {
    model.prequential.timing() == Timing::default()
        && model.schema.arrival() == Arrival::AfterDelay
        && model.prequential.rows_pending() == 0
}

/// How labels come, and how many are awaited.
pub fn timing_line(model: &AnyModel) -> String {
    let (timing, arrival) = (model.prequential.timing(), model.schema.arrival());
    let pending_rows = model.prequential.rows_pending() as u64;
    let spelled = |target: f64| match model.task() {
        Task::Multiclass => format!("`{}`", model.schema.target_text(target).escape_debug()),
        _ => target.to_string(),
    };
    let length = |delay| match delay {
        Delay::Rows(rows) => counted(rows, "row"),
        time => time.to_string(),
    };
    let way = match arrival {
        Arrival::AtLabelTime => "at their label times".to_owned(),
        _ if timing.delay != Delay::NONE => format!("{} late", length(timing.delay)),
        Arrival::AfterDelay if pending_rows == 0 => "at once".to_owned(),
        _ => "by id".to_owned(),
    };
    let wait = timing.wait.map(|wait| match timing.default_label {
        Some(label) => format!(", awaited for {} and then {}", length(wait), spelled(label)),
        None => format!(", awaited for {}", length(wait)),
    });
    format!("{way}{}, {} still to come", wait.unwrap_or_default(), count(pending_rows))
}

/// How often drift was signalled, and the latest rows with their times.
pub fn drift_line(drifts: &DriftLog) -> String {
    let times = drifts.times();
    let most = if times.iter().any(Option::is_some) { TIMED_DRIFTS_SHOWN } else { DRIFTS_SHOWN };
    let latest = drifts.rows().into_iter().zip(&times).skip(times.len().saturating_sub(most));
    let shown: Vec<String> = latest
        .map(|(row, time)| {
            time.map_or_else(|| row.to_string(), |time| format!("{row} ({})", time.to_the_second()))
        })
        .collect();
    match drifts.count() {
        0 => "never".to_owned(),
        1 => format!("once, at row {}", shown.concat()),
        times => {
            let which = if times > shown.len() as u64 { "most recently " } else { "" };
            format!("{} times, {which}at rows {}", count(times), shown.join(", "))
        }
    }
}

/// The name and value of each reading.
pub fn gauge_lines(gauges: &[Gauge]) -> impl Iterator<Item = (String, String)> {
    gauges.iter().map(|gauge| {
        let whole = gauge.value >= 100.0 || (gauge.value >= 0.0 && gauge.value.fract() == 0.0);
        let value =
            if whole { count(gauge.value.round() as u64) } else { decimal(Some(gauge.value)) };
        (gauge.name.replace('_', " "), value)
    })
}
