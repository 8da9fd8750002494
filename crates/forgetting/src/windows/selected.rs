//! Windows made of the earlier batches that agree with the newest.

use stream_core::{
    Domain, Example, Gauge, Learner, LearnerEntry, Outcome, Param, Persist, Row, Settings, Signal,
    StateError, StateReader, StateWriter,
};

use crate::base::{BASE, BATCH, Base, Model, flip_example};
use crate::rows::History;

const BATCHES: Param =
    Param::new("batches", "20", Domain::Count(1, 100_000), "the most batches that are stored");
const EPSILON: Param = Param::new(
    "epsilon",
    "0.3",
    Domain::Above(0.0, 1.0),
    "error below which an earlier batch agrees with the newest",
);

/// `adaptive-window`: a window that grows while the stream is calm and collapses at a drift.
///
/// # Equations
///
/// When a batch is complete, a model is fitted on it alone and tried on the earlier batches, newest
/// first, until its weighted error on one is `epsilon` or more. The base learner is refitted on the
/// batches that passed and the newest, and goes on learning row by row. Losing more than half of
/// the batches in use is reported as a drift, if the error on the latest of them is two standard
/// errors above `epsilon`.
///
/// # Parameters
///
/// `base`, the rows in a `batch`, the most `batches` stored, and `epsilon`. That must lie above the
/// base learner's error on a calm stream, or the window stays at one batch.
///
/// # Example
///
#[doc = flip_example!("adaptive-window")]
///
/// # Paper
///
/// The survey, section 4.4 and Figure 3.
pub const ADAPTIVE_WINDOW: LearnerEntry = LearnerEntry {
    name: "adaptive-window",
    summary: "any learner, fitted on the longest run of batches that agree with the newest",
    params: &[BASE, BATCH, BATCHES, EPSILON],
    build: |settings| Ok(Box::new(Selected::new(settings, false))),
};

/// `batch-selection`: an [`ADAPTIVE_WINDOW`] with gaps, which recalls a concept when it returns.
///
/// # Equations
///
/// As [`ADAPTIVE_WINDOW`], but every stored batch with an error below `epsilon` is used, whether or
/// not the batches after it are.
///
/// # Parameters
///
/// The same. A concept is recalled only if it was last seen within `batch * batches` rows.
///
/// # Example
///
#[doc = flip_example!("batch-selection")]
///
/// # Paper
///
/// The survey, section 4.4 and Figure 4, after Scholz and Klinkenberg.
pub const BATCH_SELECTION: LearnerEntry = LearnerEntry {
    name: "batch-selection",
    summary: "any learner, fitted on every stored batch that agrees with the newest",
    params: &[BASE, BATCH, BATCHES.with_default("40"), EPSILON],
    build: |settings| Ok(Box::new(Selected::new(settings, true))),
};

struct Selected {
    base: Base,
    epsilon: f64,
    allows_gaps: bool,
    history: History,
    /// Whether `model` has learned each full batch, newest first.
    in_use: Vec<bool>,
    model: Model,
}

impl Selected {
    fn new(settings: &Settings, allows_gaps: bool) -> Self {
        let (base, epsilon) = (Base::new(settings), settings.number(&EPSILON));
        let history = History::new(settings.count(&BATCH), settings.count(&BATCHES));
        Self { model: base.fresh(), base, epsilon, allows_gaps, history, in_use: Vec::new() }
    }

    fn reselect(&mut self) -> Signal {
        let batches = &self.history.full;
        let Some((newest, earlier)) = batches.split_last() else {
            return Signal::Stable;
        };
        let judge = self.base.fit(newest.iter());
        let (mut is_open, mut latest_error) = (true, None);
        let verdicts = earlier.iter().rev().map(|batch| {
            let agrees = is_open && {
                let error = batch.error_of(&*judge);
                latest_error.get_or_insert(error);
                error < self.epsilon
            };
            is_open = agrees || self.allows_gaps;
            agrees
        });
        let chosen: Vec<bool> = std::iter::once(true).chain(verdicts).collect();

        let (mut kept, mut lost) = (0, 0);
        for (_, &stays) in self.in_use.iter().zip(&chosen[1..]).filter(|(was_used, _)| **was_used) {
            *(if stays { &mut kept } else { &mut lost }) += 1;
        }
        // If only the newest batch was added, the model has already learned exactly these rows.
        if chosen[1..] != self.in_use {
            let used = batches.iter().zip(chosen.iter().rev()).filter(|(_, is_used)| **is_used);
            self.model = self.base.fit(used.flat_map(|(batch, _)| batch.iter()));
        }
        self.in_use = chosen;
        let chance = (self.epsilon * (1.0 - self.epsilon) / newest.len() as f64).sqrt();
        let is_clear = latest_error.is_some_and(|error| error > self.epsilon + 2.0 * chance);
        // A window of one batch has nothing left to collapse.
        if is_clear && lost > kept.max(1) { Signal::Drift } else { Signal::Stable }
    }
}

impl Learner for Selected {
    fn predict(&self, row: Row<'_>) -> f64 {
        self.model.predict(row)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.model.learn(example).prediction;
        let signal = if self.history.push(example) { self.reselect() } else { Signal::Stable };
        Outcome::new(probability, signal)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let batches = self.in_use.iter().filter(|&&is_used| is_used).count();
        vec![Gauge::new("window_rows", self.history.span(batches))]
    }
}

impl Persist for Selected {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.in_use);
        self.history.save(out);
        self.model.save(out);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.in_use = input.read()?;
        self.history.restore(input)?;
        self.model.restore(input)
    }
}
