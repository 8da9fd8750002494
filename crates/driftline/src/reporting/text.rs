//! The summary for a terminal.

use report::words::{count, counted, percent};
use stream_core::Task;

use super::Report;
use super::decisions::{policy_line, rare_class};
use super::lines::{drift_line, gauge_lines};
use crate::Treatment;

const CLASSES_SHOWN: usize = 12;
const SEGMENTS_SHOWN: usize = 3;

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
        let lines =
            [self.remarks(), self.change_lines(), self.segment_lines(), self.importance_lines()]
                .concat();
        let mut heading = self.heading();
        heading.extend(self.leaks.iter().map(|leak| format!("\npossible leak: {}", leak.sign())));
        if let Some(policy) = self.policy() {
            heading += &format!("\nsays yes {}", policy_line(Some(policy), self.summary.threshold));
            heading.extend(
                self.earlier_policies().map(|rows| format!("; the figures include {rows}")),
            );
            heading.extend(
                self.rarity_advice().map(|advice| format!("\n{}", advice.worded(self.wording))),
            );
        }
        if self.summary.rows == 0 {
            return format!("{heading}\n\n{}", lines.join("\n"));
        }
        format!("{heading}\n\n{}\n{}", tables.join("\n"), lines.join("\n"))
    }

    fn segment_lines(&self) -> Vec<String> {
        let shown = self.segments.iter().flatten().take(SEGMENTS_SHOWN);
        shown.map(|own| format!("weak {own}")).collect()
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
        let others = [
            (summary.blind_rows(), "before any label"),
            (summary.unlabelled_rows, "without a label"),
            (summary.arrivals.repeated_rows, "seen before"),
            (self.skipped_rows, "skipped"),
        ];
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
        let mut lines = vec![match self.is_batch {
            true => "neither the model nor its baselines learned from these rows".to_owned(),
            false => format!("drift signalled: {}", drift_line(&self.summary.drifts)),
        }];
        lines.extend(gauge_lines(&self.gauges).map(|(name, value)| format!("{name}: {value}")));
        lines.extend(
            Treatment::lines(&self.treatments)
                .iter()
                .map(|(name, value)| format!("{name}: {value}")),
        );
        lines.extend(self.clock.map(|clock| format!("clock: {}", clock.to_the_second())));
        lines.extend(self.timing_line.iter().map(|line| format!("labels: {line}")));
        let arrivals = self.summary.arrivals;
        let counts = [
            ("rows given the default label", arrivals.defaulted_rows),
            ("rows dropped without a label", arrivals.expired_rows - arrivals.defaulted_rows),
            ("rows repeated, given their first answers", arrivals.repeated_rows),
            ("labels repeated, not learned", arrivals.duplicate_labels),
            ("labels corrected", arrivals.corrected_labels),
            ("labels after the wait, not learned", arrivals.late_labels),
            ("labels without a row, not learned", arrivals.unmatched_labels),
        ];
        let happened = counts.into_iter().filter(|(_, times)| *times > 0);
        lines.extend(happened.map(|(what, times)| format!("{what}: {}", count(times))));
        lines
    }
}
