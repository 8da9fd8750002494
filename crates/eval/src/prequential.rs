//! The test-then-train loop.

use serde::{Deserialize, Serialize};
use stream_core::{
    Example, Label, Learner, Outcome, Persist, Record, Signal, StateError, StateReader, StateWriter,
};

use crate::late_labels::{LateLabels, PendingRow};
use crate::{DriftLog, Scorecard};

/// A learner that predicts each row before it learns it, at once or some rows later.
pub struct Prequential {
    learner: Box<dyn Learner>,
    history: History,
    late: LateLabels,
    /// The buffers of the last row learned late, for the next one to reuse.
    spare: PendingRow,
}

/// What has gone by, counting only the labels that have arrived.
#[derive(Default, Serialize, Deserialize)]
struct History {
    rows: u64,
    learned: u64,
    last_label: Label,
    /// Negatives, then positives.
    labels: [u64; 2],
    drifts: DriftLog,
}

impl History {
    #[inline]
    fn receive(&mut self, label: Label, learned: bool) {
        self.last_label = label;
        self.labels[usize::from(label)] += 1;
        self.learned += u64::from(learned);
    }
}

/// What was said about one row before its label was known.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The learner's probability of the positive class.
    pub probability: f64,
    /// The last label that had arrived; negative before any.
    pub no_change: Label,
    /// The commonest label that had arrived; negative at a tie.
    pub majority: Label,
    /// The learner's verdict on whatever it learned during this step.
    pub signal: Signal,
}

impl Prequential {
    /// A loop in which each label arrives `delay` rows after its row.
    pub fn new(learner: Box<dyn Learner>, delay: u64) -> Self {
        let late = LateLabels { delay, ..LateLabels::default() };
        Self { learner, history: History::default(), late, spare: PendingRow::default() }
    }

    /// Predicts, scores and learns each record, and hands each probability to `answer`.
    pub fn run<'a>(
        &mut self,
        records: impl IntoIterator<Item = Record<'a>>,
        scorecard: &mut Scorecard,
        mut answer: impl FnMut(f64),
    ) {
        for record in records {
            let step = self.step(record);
            scorecard.record(step, record.label, &*self.learner);
            answer(step.probability);
        }
        scorecard.settle();
    }

    /// Predicts one record, then learns whatever is due.
    #[inline]
    pub fn step(&mut self, record: Record<'_>) -> Step {
        if self.late.delay > 0 || !self.late.waiting.is_empty() {
            return self.step_late(record);
        }
        let rivals = self.rivals();
        let example =
            record.label.and_then(|label| Example::weighted(record.row, label, record.weight));
        let outcome = match example {
            Some(example) => self.learner.learn(example),
            None => Outcome::stable(self.learner.predict(record.row)),
        };
        self.history.rows += 1;
        if let Some(label) = record.label {
            self.history.receive(label, example.is_some());
        }
        self.conclude(outcome, rivals)
    }

    fn step_late(&mut self, record: Record<'_>) -> Step {
        // Only a delay that has just been shortened leaves anything due here.
        let overdue = self.learn_due();
        let rivals = self.rivals();
        self.spare.notes.clear();
        let probability = self.learner.predict_noting(record.row, &mut self.spare.notes);
        self.history.rows += 1;
        if let Some(label) = record.label {
            let mut pending = std::mem::take(&mut self.spare);
            pending.row.copy_from(record.row);
            (pending.number, pending.label, pending.weight) =
                (self.history.rows, label, record.weight);
            self.late.waiting.push_back(pending);
        }
        let signal = self.learn_due().max(overdue);
        self.conclude(Outcome::new(probability, signal), rivals)
    }

    fn learn_due(&mut self) -> Signal {
        let mut signal = Signal::Stable;
        while let Some(due) = self.late.pop_due(self.history.rows) {
            let example = Example::weighted(due.row.as_row(), due.label, due.weight);
            if let Some(example) = example {
                signal = signal.max(self.learner.learn_late(example, &due.notes));
            }
            self.history.receive(due.label, example.is_some());
            self.spare = due;
        }
        signal
    }

    #[inline]
    fn rivals(&self) -> (Label, Label) {
        (self.history.last_label, self.history.labels[1] > self.history.labels[0])
    }

    #[inline]
    fn conclude(&mut self, outcome: Outcome, (no_change, majority): (Label, Label)) -> Step {
        if outcome.signal == Signal::Drift {
            self.history.drifts.push(self.history.rows);
        }
        Step { probability: outcome.probability, no_change, majority, signal: outcome.signal }
    }

    /// The learner.
    pub fn learner(&self) -> &dyn Learner {
        &*self.learner
    }

    /// How many rows late each label arrives.
    pub fn delay(&self) -> u64 {
        self.late.delay
    }

    /// Changes the delay, for the rows that are waiting too.
    pub fn set_delay(&mut self, delay: u64) {
        self.late.delay = delay;
    }

    /// The rows predicted so far, with or without a label.
    pub fn rows_seen(&self) -> u64 {
        self.history.rows
    }

    /// The rows learned so far.
    pub fn rows_learned(&self) -> u64 {
        self.history.learned
    }

    /// The rows whose labels have not yet arrived.
    pub fn rows_pending(&self) -> usize {
        self.late.waiting.len()
    }

    /// Where the learner signalled drift, counting every row that it has seen.
    pub fn drifts(&self) -> &DriftLog {
        &self.history.drifts
    }
}

impl Persist for Prequential {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.history);
        out.write(&self.late);
        self.learner.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.history = input.read()?;
        let History { rows, learned, labels: [negatives, positives], .. } = self.history;
        let possible = rows < u64::MAX / 2 && learned.max(negatives).max(positives) <= rows;
        StateError::unless(possible, "its row counts are impossible")?;
        self.late = input.read()?;
        for pending in &self.late.waiting {
            input.check_row(pending.row.as_row())?;
        }
        self.learner.restore(input)
    }
}
