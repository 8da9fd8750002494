//! The task of predicting a number.

mod floor;
mod interval;
mod scorecard;

use serde::{Deserialize, Serialize};
use stream_core::{
    Case, Persist, Regressor, Row, Signal, Silence, StateError, StateReader, StateWriter,
};

use self::floor::{Floor, Least};
use self::interval::Interval;
pub use self::scorecard::{Errors, Outturn, RegressionScorecard, RegressionSummary};
use crate::face::face;
use crate::task::{Labelled, Task};

/// A predicted number, with an interval that is meant to hold the label.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The learner's prediction.
    pub prediction: f64,
    /// The ends of the interval, which are finite. They meet until a residual has been seen.
    pub lower: f64,
    /// See `lower`.
    pub upper: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Answer {
    forecast: Forecast,
    /// The last label that had arrived, and the mean of all.
    rivals: [f64; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct History {
    labels: u64,
    /// Those that had any weight.
    learned: u64,
    last: f64,
    mean: f64,
    interval: Interval,
    /// Around frozen predictions, which may err more as they cannot lean on the latest labels.
    frozen_interval: Interval,
    floor: Floor,
    /// The floor of the negated labels.
    ceiling: Floor,
}

/// After so many labels, only one row in so many is also predicted frozen, to size that interval.
const LABELS_ALL_FROZEN: u64 = 512;
const FROZEN_STRIDE: u64 = 8;

/// What the intervals need to know of an answer when its label comes: its prediction and its
/// half-width, the count of labels then, and the frozen prediction or NaN.
type Note = [f64; 4];

pub(crate) struct Regression {
    learner: Box<dyn Regressor>,
    history: History,
    least: Least,
}

impl Regression {
    fn answer(&self, prediction: f64) -> Answer {
        self.answer_within(&self.history.interval, prediction)
    }

    fn answer_within(&self, interval: &Interval, prediction: f64) -> Answer {
        let (History { last, mean, floor, ceiling, .. }, half_width) =
            (&self.history, interval.half_width());
        let lower = self.least.raise(floor.raise(prediction - half_width, prediction), prediction);
        let upper = -ceiling.raise(-(prediction + half_width), -prediction);
        Answer { forecast: Forecast { prediction, lower, upper }, rivals: [*last, *mean] }
    }

    /// Rows are picked by a hash, as every eighth could keep step with the hours of a day.
    fn sample_frozen(&self, row: Row<'_>) -> f64 {
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let features = row.features().iter().map(|f| f.value().to_bits() ^ u64::from(f.index()));
        let hash = features.chain([self.history.labels]).fold(0, mix);
        let is_picked = self.history.labels < LABELS_ALL_FROZEN || hash < u64::MAX / FROZEN_STRIDE;
        if is_picked { self.learner.predict_frozen(row) } else { f64::NAN }
    }

    fn note_of(&self, prediction: f64, frozen: f64) -> Note {
        [prediction, self.history.interval.half_width(), self.history.labels as f64, frozen]
    }

    fn receive(&mut self, label: f64, note: Option<Note>, is_learned: bool) {
        let History { labels, learned, last, mean, interval, frozen_interval, floor, ceiling } =
            &mut self.history;
        floor.learn(label);
        self.least.learn(label);
        ceiling.learn(-label);
        *learned = learned.saturating_add(is_learned.into());
        match note {
            Some([prediction, served, labels_then, frozen]) if labels_then > 0.0 => {
                let lateness = (*labels as f64 - labels_then).max(0.0);
                interval.learn((label - prediction).abs(), served, lateness);
                if !frozen.is_nan() {
                    frozen_interval.learn((label - frozen).abs(), 0.0, 0.0);
                }
            }
            // A prediction from before any label says nothing, so the labels' own spread stands in.
            Some(_) if *labels > 0 => {
                for own in [interval, frozen_interval] {
                    own.learn((label - *mean).abs(), 0.0, 0.0);
                }
            }
            _ => {}
        }
        *labels += 1;
        (*last, *mean) = (label, *mean + (label - *mean) / *labels as f64);
    }
}

impl Task for Regression {
    type Label = f64;
    type Answer = Answer;

    fn predict(&self, row: Row<'_>) -> Answer {
        self.answer(self.learner.predict(row))
    }

    fn predict_frozen(&self, row: Row<'_>) -> Answer {
        self.answer_within(&self.history.frozen_interval, self.learner.predict_frozen(row))
    }

    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> Answer {
        let prediction = self.learner.predict_noting(row, notes);
        notes.extend(self.note_of(prediction, self.sample_frozen(row)));
        self.answer(prediction)
    }

    fn learn(&mut self, Labelled { row, label, weight }: Labelled<'_, f64>) -> (Answer, Signal) {
        let case = Case::of_number(row, label, weight);
        let frozen = self.sample_frozen(row);
        let (prediction, signal) = match case {
            Some(case) => self.learner.learn(case),
            None => (self.learner.predict(row), Signal::Stable),
        };
        let answer = self.answer(prediction);
        self.receive(label, Some(self.note_of(prediction, frozen)), case.is_some());
        (answer, signal)
    }

    fn learn_late(
        &mut self,
        Labelled { row, label, weight }: Labelled<'_, f64>,
        notes: &[f64],
        _: f64,
    ) -> Signal {
        let (own, note) =
            notes.split_last_chunk().map_or((notes, None), |(own, note)| (own, Some(*note)));
        let case = Case::of_number(row, label, weight);
        self.receive(label, note, case.is_some());
        case.map_or(Signal::Stable, |case| self.learner.learn_late(case, own))
    }

    fn row_served(&mut self) {
        self.learner.row_served();
    }

    fn learn_from_silence(&mut self, _: Row<'_>, _: &[f64], _: Silence) {}

    fn is_positive(_: f64) -> Option<bool> {
        None
    }

    fn is_sound(Answer { forecast, rivals }: &Answer) -> bool {
        [forecast.prediction, forecast.lower, forecast.upper]
            .iter()
            .chain(rivals)
            .all(|value| value.is_finite())
    }
}

impl Persist for Regression {
    fn save(&self, out: &mut StateWriter) {
        out.section("labels", |out| out.write(&self.history));
        out.section("least", |out| out.write(&self.least));
        out.section("learner", |out| self.learner.save(out));
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.history = input.required_section("labels", StateReader::read)?;
        let History { labels, last, mean, interval, frozen_interval, .. } = self.history;
        let is_sound = labels < u64::MAX / 2
            && (last + mean).is_finite()
            && interval.is_sound()
            && frozen_interval.is_sound();
        StateError::unless(is_sound, "its record of labels is impossible")?;
        self.least = input.section("least", StateReader::read)?.unwrap_or_default();
        input.required_section("learner", |input| self.learner.restore(input))
    }
}

face! {
    /// A learner of numbers that predicts each row, with an interval, before it learns it.
    RegressionPrequential(Regression) {
        learner: dyn Regressor,
        label: f64 = |target| target.is_finite().then(|| target.clamp(-Case::MAX_LABEL, Case::MAX_LABEL)),
        scorecard: RegressionScorecard,
        served: Forecast = forecast,
    }
}

impl RegressionPrequential {
    /// The share of labels that an interval holds, unless another is asked for.
    pub const DEFAULT_COVERAGE: f64 = 0.9;

    /// A loop whose intervals are to hold the share `coverage` of the labels, if that is strictly
    /// between 0 and 1.
    pub fn new(learner: Box<dyn Regressor>, coverage: f64) -> Option<Self> {
        let interval = Interval::new(coverage);
        let history = History {
            labels: 0,
            learned: 0,
            last: 0.0,
            mean: 0.0,
            interval,
            frozen_interval: interval,
            floor: Floor::default(),
            ceiling: Floor::default(),
        };
        (coverage > 0.0 && coverage < 1.0)
            .then(|| Self::of(Regression { learner, history, least: Least::default() }))
    }

    /// The share of labels that its intervals are to hold.
    pub fn coverage(&self) -> f64 {
        self.0.task.history.interval.coverage
    }

    /// Aims at another share from now on, and says whether that is strictly between 0 and 1.
    #[must_use]
    pub fn set_coverage(&mut self, coverage: f64) -> bool {
        let is_share = coverage > 0.0 && coverage < 1.0;
        if is_share {
            self.0.task.history.interval.aim_at(coverage);
            self.0.task.history.frozen_interval.aim_at(coverage);
        }
        is_share
    }
}
