//! Regression, with prediction intervals.

use serde::{Deserialize, Serialize};
use stream_core::math::mix;
use stream_core::{
    Learner, Persist, Record, Regression, Row, Section, Signal, StateError, StateReader,
    StateWriter,
};

use super::Predictor;
use super::floor::{Floor, Least};
use super::interval::Interval;
use crate::runtime::old_formats::format_2;
use crate::{Answer, Forecast};

/// The share of labels that a prediction interval holds, unless another is asked for.
pub const DEFAULT_COVERAGE: f64 = 0.9;

const LABELS: Section = Section::new("labels", 1);
const LEAST: Section = Section::new("least", 1);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RegressionAnswer {
    pub forecast: Forecast,
    /// The last label that had arrived, and the mean of all.
    pub baselines: [f64; 2],
}

impl From<RegressionAnswer> for Answer {
    #[inline]
    fn from(answer: RegressionAnswer) -> Self {
        Self::Forecast(answer.forecast)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Labels {
    labels: u64,
    /// Those that had any weight.
    learned: u64,
    last: f64,
    mean: f64,
    interval: Interval,
    /// Around batch predictions, which may err more as they cannot lean on the latest labels.
    batch_interval: Interval,
    floor: Floor,
    /// The floor of the negated labels.
    ceiling: Floor,
}

/// After so many labels, only one row in so many is also given a batch prediction, to size that interval.
const LABELS_ALL_SAMPLED: u64 = 512;
const SAMPLING_STRIDE: u64 = 8;

/// What the intervals need to know of an answer when its label comes: its prediction and its
/// half-width, the count of labels then, and the batch prediction or NaN.
type Note = [f64; 4];

pub(crate) struct RegressionPredictor {
    learner: Box<dyn Learner<Regression>>,
    labels: Labels,
    least: Least,
}

impl RegressionPredictor {
    pub fn new(learner: Box<dyn Learner<Regression>>) -> Self {
        let (interval, floor) = (Interval::new(DEFAULT_COVERAGE), Floor::default());
        let (labels, learned, last, mean) = Default::default();
        let (batch_interval, ceiling) = (interval, floor);
        let labels =
            Labels { labels, learned, last, mean, interval, batch_interval, floor, ceiling };
        Self { learner, labels, least: Least::default() }
    }

    pub fn coverage(&self) -> f64 {
        self.labels.interval.coverage
    }

    pub fn set_coverage(&mut self, coverage: f64) {
        assert!(coverage > 0.0 && coverage < 1.0, "the options have checked the coverage");
        self.labels.interval.aim_at(coverage);
        self.labels.batch_interval.aim_at(coverage);
    }

    fn answer_within(&self, interval: &Interval, prediction: f64) -> RegressionAnswer {
        let (Labels { learned, last, mean, floor, ceiling, .. }, half_width) =
            (&self.labels, interval.half_width());
        let lower = self.least.raise(floor.raise(prediction - half_width, prediction), prediction);
        let upper = -ceiling.raise(-(prediction + half_width), -prediction);
        let [lower, upper] = [lower, upper].map(|end| self.least.keep_sign(end));
        let forecast =
            if *learned == 0 { Forecast::NONE } else { Forecast { prediction, lower, upper } };
        RegressionAnswer { forecast, baselines: [*last, *mean] }
    }

    /// Rows are picked by a hash, as every eighth could keep step with the hours of a day.
    fn sample_in_batch(&self, row: Row<'_>) -> f64 {
        let hash = mix(row.mix_into(0), self.labels.labels);
        let is_picked =
            self.labels.labels < LABELS_ALL_SAMPLED || hash < u64::MAX / SAMPLING_STRIDE;
        if is_picked { self.learner.estimate_in_batch(row) } else { f64::NAN }
    }

    fn note_of(&self, prediction: f64, in_batch: f64) -> Note {
        [prediction, self.labels.interval.half_width(), self.labels.labels as f64, in_batch]
    }

    /// Must come before the label is received.
    fn learn_intervals(&mut self, label: f64, note: Note) {
        let Labels { labels, mean, interval, batch_interval, .. } = &mut self.labels;
        let [prediction, served, labels_then, in_batch] = note;
        if labels_then > 0.0 {
            let lateness = (*labels as f64 - labels_then).max(0.0);
            interval.learn((label - prediction).abs(), served, lateness);
            if !in_batch.is_nan() {
                batch_interval.learn((label - in_batch).abs(), 0.0, 0.0);
            }
        } else if *labels > 0 {
            // A prediction from before any label says nothing, so the labels' own spread stands in.
            for own in [interval, batch_interval] {
                own.learn((label - *mean).abs(), 0.0, 0.0);
            }
        }
    }
}

impl Predictor for RegressionPredictor {
    type Task = Regression;
    type Answer = RegressionAnswer;
    type Kept = RegressionAnswer;

    fn learner(&self) -> &dyn Learner<Regression> {
        &*self.learner
    }

    fn learner_mut(&mut self) -> &mut dyn Learner<Regression> {
        &mut *self.learner
    }

    fn rows_learned(&self) -> u64 {
        self.labels.learned
    }

    fn answer(&self, prediction: f64) -> RegressionAnswer {
        self.answer_within(&self.labels.interval, prediction)
    }

    fn receive(&mut self, label: f64) {
        let Labels { labels, learned, last, mean, floor, ceiling, .. } = &mut self.labels;
        floor.learn(label);
        self.least.learn(label);
        ceiling.learn(-label);
        (*labels, *learned) = (*labels + 1, learned.saturating_add(1));
        (*last, *mean) = (label, *mean + (label - *mean) / *labels as f64);
    }

    fn is_sound(RegressionAnswer { forecast, baselines }: &RegressionAnswer) -> bool {
        forecast.numbers().iter().flatten().chain(baselines).all(|value| value.is_finite())
    }

    fn predict_in_batch(&self, row: Row<'_>) -> RegressionAnswer {
        self.answer_within(&self.labels.batch_interval, self.learner.predict_in_batch(row))
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> RegressionAnswer {
        let prediction = self.learner.predict_traced(row, trace);
        trace.extend(self.note_of(prediction, self.sample_in_batch(row)));
        self.answer(prediction)
    }

    fn learn(&mut self, record: Record<'_>, label: f64) -> (RegressionAnswer, Signal) {
        let in_batch = self.sample_in_batch(record.row);
        let (answer, signal) = self.train(record, label);
        if signal.is_some() {
            self.learn_intervals(label, self.note_of(answer.forecast.prediction, in_batch));
            self.receive(label);
        }
        (answer, signal.unwrap_or_default())
    }

    fn learner_trace(trace: &[f64]) -> &[f64] {
        trace.split_last_chunk().map_or(trace, |(own, _): (_, &Note)| own)
    }

    fn settle_trace(&mut self, label: f64, trace: &[f64]) {
        trace.last_chunk().into_iter().for_each(|&note| self.learn_intervals(label, note));
    }

    #[inline]
    fn gist(answer: &RegressionAnswer) -> f64 {
        answer.forecast.prediction
    }
}

impl Persist for RegressionPredictor {
    fn save(&self, out: &mut StateWriter) {
        out.record(LABELS, &self.labels);
        out.record(LEAST, &self.least);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.labels = input.record_or::<format_2::RegressionLabels, _>(LABELS)?;
        let least = input.section(LEAST, StateReader::read_record_or::<format_2::Least, _>)?;
        self.least = least.unwrap_or_default();
        let Labels { labels, last, mean, interval, batch_interval, .. } = self.labels;
        let is_sound = labels < u64::MAX / 2
            && (last + mean).is_finite()
            && interval.is_sound()
            && batch_interval.is_sound();
        StateError::unless(is_sound, "its record of labels is impossible")
    }
}
