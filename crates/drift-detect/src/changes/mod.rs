//! What changed in a stream, and when: the columns whose values moved, and those whose effect did.
//!
//! The latest rows are kept by column. Windows of three sizes are searched for the cut at which
//! the two sides differ most, by a chi-squared test on binned values. A step counts only beyond
//! what the column does all the time, so trends and cycles raise no alarm.

mod additive;
mod bins;
mod effects;
mod figures;
mod finding;
mod history;
mod lasting;
mod log;
mod step;
mod tally;
#[cfg(test)]
mod tests;
mod values;

use serde::{Deserialize, Serialize};
use stream_core::{Row, Task, Time};

pub use self::finding::{ChangeKind, Evidence, Finding, Watched};
use self::history::{History, Mark};
use self::lasting::Kept;
use self::log::Log;

/// The most values that are kept of rows, and of labelled rows. An effect takes more rows to show.
const ROW_VALUES: usize = 32 << 10;
const LESSON_VALUES: usize = 96 << 10;
/// In binary classification, so many rows of the commoner class are kept for each of the rarer.
const CONTROLS_PER_CASE: f64 = 4.0;
/// The labels over which the classes are counted.
const CLASS_MEMORY: f64 = 100_000.0;

/// Watches the rows of a stream and, whenever they come, its labels.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChangeWatch {
    task: Task,
    rows: History,
    labels: History,
    /// Labelled rows, with their labels as the last column.
    lessons: History,
    classes: [f64; 2],
    /// How much of a row of the commoner class is due to be kept.
    credit: f64,
    log: Log,
}

impl ChangeWatch {
    /// A watch that has seen nothing.
    pub fn new(task: Task) -> Self {
        Self {
            task,
            rows: History::default(),
            labels: History::default(),
            lessons: History::default(),
            classes: [0.0; 2],
            credit: 0.0,
            log: Log::default(),
        }
    }

    /// Takes the row of this number, counted from 1.
    pub fn see_row(&mut self, row: Row<'_>, number: u64, time: Option<Time>) {
        if self.rows.push(row, None, Mark { row: number, lag: 0, time }, ROW_VALUES) {
            let mut findings = values::examine(&mut self.rows, self.task);
            let kept = Kept { history: &self.rows, latest: number };
            findings.iter_mut().for_each(|finding| kept.restate(finding));
            findings.retain(|finding| !finding.evidence.is_burst);
            self.log.extend(findings, number);
            self.log.follow_up(|finding, next| kept.follow_up(finding, next));
        }
    }

    /// Takes the label of a row that has been seen, when `rows` have been in all. It is 0 or 1, the
    /// number of a class, or a number.
    pub fn see_label(
        &mut self,
        row: Row<'_>,
        label: f64,
        (number, time): (u64, Option<Time>),
        rows: u64,
    ) {
        let mark = Mark { row: number, lag: rows.saturating_sub(number), time };
        if self.labels.push(Row::default(), Some(label), mark, ROW_VALUES) {
            self.log.extend(values::examine(&mut self.labels, self.task), rows);
        }
        if self.keeps(label) && self.lessons.push(row, Some(label), mark, LESSON_VALUES) {
            self.log.extend(
                effects::examine(
                    &mut self.lessons,
                    self.task,
                    self.labels.is_restless() || self.rows.is_restless(),
                ),
                rows,
            );
        }
    }

    /// Thinning the commoner class leaves each column's odds ratios as they are, and lets a window
    /// hold enough of a rare one.
    fn keeps(&mut self, label: f64) -> bool {
        if self.task != Task::Binary {
            return true;
        }
        let class = usize::from(label == 1.0);
        self.classes = self.classes.map(|count| count * (1.0 - 1.0 / CLASS_MEMORY));
        self.classes[class] += 1.0;
        let rate = CONTROLS_PER_CASE * (self.classes[1 - class] + 4.0) / self.classes[class];
        if rate >= 1.0 {
            return true;
        }
        let credit = self.credit + rate;
        self.credit = credit.fract();
        credit >= 1.0
    }

    /// The latest findings in the order in which they were made, but for those that have turned
    /// out to be bursts, or to come every day or week.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.log.findings()
    }

    /// The number of the latest finding.
    pub fn made(&self) -> u64 {
        self.log.made()
    }

    /// That of each finding, which its own serialisation leaves out.
    pub fn evidence(&self) -> Vec<Evidence> {
        self.log.evidence()
    }

    /// Puts that back.
    pub fn restore_evidence(&mut self, evidence: Vec<Evidence>) {
        self.log.restore_evidence(evidence);
    }

    /// Whether a restored watch is one that can go on.
    pub fn is_sound(&self) -> bool {
        [&self.rows, &self.labels, &self.lessons].iter().all(|own| own.is_sound())
    }
}
