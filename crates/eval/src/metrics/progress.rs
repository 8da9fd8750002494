//! What a scorecard keeps of a run whatever its task: its rows, its drifts and how its labels came.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use stream_core::{Gauge, Time};

use super::review::Review;
use crate::{Answer, Arrivals, Curve, CurvePoint, DriftLog, Scores, Scoring, Summary};

/// A label, with the answer that it scored.
pub struct ScoredLabel {
    /// The number of its row in this run, from 1.
    pub row: u64,
    /// What was served.
    pub answer: Answer,
    /// What came.
    pub label: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    pub scoring: Scoring,
    pub rows: u64,
    pub scored: u64,
    /// Labelled rows that got no answer, and are in no score.
    #[serde(default)]
    pub unanswered: u64,
    /// Labelled rows that an earlier run predicted.
    inherited: u64,
    /// The same by how many rows before this run they came, and the latest scored rows by their
    /// numbers in it, so that a correction finds what it replaces.
    #[serde(default)]
    inherited_rows: BTreeSet<u64>,
    #[serde(default)]
    recent_rows: VecDeque<u64>,
    pub clock: Option<Time>,
    pub drifts: DriftLog,
    pub arrivals: Arrivals,
    curve: Curve,
    next_point: u64,
    #[serde(default)]
    pub review: Option<Box<Review>>,
    /// The rows that it had when the decision policy last changed, if any.
    #[serde(default)]
    pub rows_of_earlier_policies: u64,
    /// What has been scored since it was last taken, if anyone takes it.
    #[serde(skip)]
    pub journal: Option<Vec<ScoredLabel>>,
}

impl Progress {
    pub fn new(scoring: Scoring) -> Self {
        Self {
            scoring,
            rows: 0,
            scored: 0,
            unanswered: 0,
            inherited: 0,
            inherited_rows: BTreeSet::new(),
            recent_rows: VecDeque::new(),
            clock: None,
            drifts: DriftLog::default(),
            arrivals: Arrivals::default(),
            curve: Curve::new(scoring.curve_points),
            next_point: 1,
            review: None,
            rows_of_earlier_policies: 0,
            journal: None,
        }
    }

    #[cold]
    pub fn write_journal(&mut self, answer: Answer, label: f64, rows_ago: u64) {
        let row = self.rows.saturating_sub(rows_ago);
        if let Some(journal) = self.journal.as_mut().filter(|_| row > 0) {
            journal.push(ScoredLabel { row, answer, label });
        }
    }

    #[inline]
    pub fn count_label(&mut self, rows_ago: u64, is_answered: bool) {
        *if is_answered { &mut self.scored } else { &mut self.unanswered } += 1;
        if let Some(before) = rows_ago.checked_sub(self.rows) {
            self.inherited += 1;
            self.inherited_rows.insert(before);
        }
        if is_answered {
            if self.recent_rows.len() >= self.scoring.window {
                self.recent_rows.pop_front();
            }
            self.recent_rows.push_back(self.rows.wrapping_sub(rows_ago));
        }
    }

    /// Whether the label of a row that has one was counted in this run.
    pub fn has_counted(&self, rows_ago: u64) -> bool {
        rows_ago.checked_sub(self.rows).is_none_or(|before| self.inherited_rows.contains(&before))
    }

    /// How many labels have been scored since that row's, if it is among the recent ones.
    pub fn labels_since(&self, rows_ago: u64) -> Option<usize> {
        self.recent_rows.iter().rev().position(|&row| row == self.rows.wrapping_sub(rows_ago))
    }

    pub fn labelled(&self) -> u64 {
        self.scored + self.unanswered
    }

    pub fn unlabelled(&self) -> u64 {
        (self.rows + self.inherited).saturating_sub(self.labelled())
    }

    /// A point at the latest row, with no errors yet.
    pub fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        CurvePoint {
            row: self.rows,
            scored: self.scored,
            errors: 0,
            no_change_errors: 0,
            gauge: gauges.first().map(|gauge| gauge.value),
            time: self.clock,
            absolute_errors: None,
            outcomes: None,
        }
    }

    #[inline]
    pub fn is_point_due(&self) -> bool {
        self.rows == self.next_point
    }

    pub fn add_point(&mut self, point: CurvePoint) {
        self.next_point = self.curve.push(point);
    }

    /// A summary with what every task has, and no scores.
    pub fn summary(&self, last: CurvePoint) -> Summary {
        Summary {
            rows: self.labelled(),
            unlabelled_rows: self.unlabelled(),
            positives: 0,
            recent_rows: self.scored.min(self.scoring.window as u64),
            threshold: self.scoring.threshold,
            model: Scores::NONE,
            no_change: Scores::NONE,
            majority: Scores::NONE,
            log_loss: None,
            auc: None,
            pr_auc: None,
            calibration: Vec::new(),
            drifts: self.drifts.clone(),
            curve: self.curve.ending_at(last),
            movement: None,
            arrivals: self.arrivals,
            decisions: None,
            multiclass: None,
            regression: None,
        }
    }
}
