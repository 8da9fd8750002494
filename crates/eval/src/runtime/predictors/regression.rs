//! Regression, with the distribution of each row's label.

use quantiles::{Level, Levels, Spread, Support};
use serde::{Deserialize, Serialize};
use stream_core::math::mix;
use stream_core::{
    Learner, Persist, Record, Regression, Row, Section, Signal, StateError, StateReader,
    StateWriter,
};

use super::{Predictor, RegressionAnswer};
use crate::Forecast;
use crate::runtime::old_formats::intervals;

/// The share of labels that a prediction interval holds, unless another is asked for.
pub const DEFAULT_COVERAGE: f64 = 0.9;

const LABELS: Section = Section::new("labels", 2);
const DISTRIBUTION: Section = Section::new("distribution", 1);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Labels {
    labels: u64,
    /// Those that had any weight.
    learned: u64,
    last: f64,
    mean: f64,
}

#[derive(Default, Serialize, Deserialize)]
struct Distribution {
    coverage: f64,
    levels: Levels,
    support: Support,
    live: Spread,
    /// Around batch predictions, which may err more as they cannot lean on the latest labels.
    in_batch: Spread,
}

/// After so many labels, only one row in so many is also given a batch prediction, to learn that spread.
const LABELS_ALL_SAMPLED: u64 = 1024;
const SAMPLING_STRIDE: u64 = 8;

/// What the spreads need to know of an answer when its label comes: its prediction, a number that
/// is not used, the count of labels then, and the batch prediction or NaN.
type Note = [f64; 4];

pub(crate) struct RegressionPredictor {
    learner: Box<dyn Learner<Regression>>,
    labels: Labels,
    distribution: Distribution,
    /// The lower end of the interval, the median and the upper end.
    pub interval: [Level; 3],
}

impl RegressionPredictor {
    pub fn new(learner: Box<dyn Learner<Regression>>) -> Self {
        let distribution = Distribution { coverage: DEFAULT_COVERAGE, ..Distribution::default() };
        let interval = Level::of_interval(DEFAULT_COVERAGE).expect("it is a share");
        Self { learner, labels: Labels::default(), distribution, interval }
    }

    pub fn coverage(&self) -> f64 {
        self.distribution.coverage
    }

    pub fn set_coverage(&mut self, coverage: f64) {
        self.interval =
            Level::of_interval(coverage).expect("the options have checked the coverage");
        self.distribution.coverage = coverage;
    }

    pub fn levels(&self) -> &Levels {
        &self.distribution.levels
    }

    pub fn set_levels(&mut self, levels: Levels) {
        self.distribution.levels = levels;
    }

    #[inline]
    fn answer_by(&self, spread: &Spread, row: Row<'_>, prediction: f64) -> RegressionAnswer {
        let Labels { learned, last, mean, .. } = self.labels;
        let shape = spread.shape(row, prediction, self.distribution.support.range(prediction));
        let [lower, upper] = [0, 2].map(|end| shape.quantile(prediction, self.interval[end]));
        let forecast = if learned == 0 {
            Forecast::NONE
        } else {
            Forecast { prediction, lower, upper, shape }
        };
        RegressionAnswer { forecast, baselines: [last, mean] }
    }

    /// Rows are picked by a hash, as every eighth could keep step with the hours of a day.
    fn sample_in_batch(&self, row: Row<'_>) -> f64 {
        let hash = mix(row.mix_into(0), self.labels.labels);
        let is_picked =
            self.labels.labels < LABELS_ALL_SAMPLED || hash < u64::MAX / SAMPLING_STRIDE;
        if is_picked { self.learner.estimate_in_batch(row) } else { f64::NAN }
    }

    fn note_of(&self, prediction: f64, in_batch: f64) -> Note {
        [prediction, 0.0, self.labels.labels as f64, in_batch]
    }

    /// Must come before the label is received.
    fn learn_spreads(&mut self, row: Row<'_>, label: f64, note: Note, served: &Forecast) {
        let Distribution { support, live, in_batch, .. } = &mut self.distribution;
        let [prediction, _, labels_then, batch_prediction] = note;
        let Labels { labels, mean, .. } = self.labels;
        if labels == 0 {
            return;
        }
        // A prediction from before any label says nothing, so the labels' own spread stands in.
        let predictions =
            if labels_then > 0.0 { [prediction, batch_prediction] } else { [mean; 2] };
        live.correct(
            &served.shape,
            served.prediction,
            label,
            (labels as f64 - labels_then).max(0.0),
        );
        for (spread, prediction) in [live, in_batch].into_iter().zip(predictions) {
            if !prediction.is_nan() {
                spread.learn(row, prediction, support.range(prediction), label);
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

    fn answer(&self, row: Row<'_>, prediction: f64) -> RegressionAnswer {
        self.answer_by(&self.distribution.live, row, prediction)
    }

    fn receive(&mut self, label: f64) {
        self.distribution.support.learn(label);
        let Labels { labels, learned, last, mean } = &mut self.labels;
        (*labels, *learned) = (*labels + 1, learned.saturating_add(1));
        (*last, *mean) = (label, *mean + (label - *mean) / *labels as f64);
    }

    fn is_sound(RegressionAnswer { forecast, baselines }: &RegressionAnswer) -> bool {
        forecast.numbers().iter().flatten().chain(baselines).all(|value| value.is_finite())
            && forecast.shape.is_sound()
    }

    fn predict_in_batch(&self, row: Row<'_>) -> RegressionAnswer {
        self.answer_by(&self.distribution.in_batch, row, self.learner.predict_in_batch(row))
    }

    fn predict_traced(&self, row: Row<'_>, trace: &mut Vec<f64>) -> RegressionAnswer {
        let prediction = self.learner.predict_traced(row, trace);
        trace.extend(self.note_of(prediction, self.sample_in_batch(row)));
        self.answer(row, prediction)
    }

    fn learn(&mut self, record: Record<'_>, label: f64) -> (RegressionAnswer, Signal) {
        let in_batch = self.sample_in_batch(record.row);
        let (answer, signal) = self.train(record, label);
        if signal.is_some() {
            let note = self.note_of(answer.forecast.prediction, in_batch);
            self.learn_spreads(record.row, label, note, &answer.forecast);
            self.receive(label);
        }
        (answer, signal.unwrap_or_default())
    }

    fn learner_trace(trace: &[f64]) -> &[f64] {
        trace.split_last_chunk().map_or(trace, |(own, _): (_, &Note)| own)
    }

    fn settle(&mut self, row: Row<'_>, label: f64, served: &RegressionAnswer, trace: &[f64]) {
        if let Some(&note) = trace.last_chunk() {
            self.learn_spreads(row, label, note, &served.forecast);
        }
    }

    #[inline]
    fn gist(answer: &RegressionAnswer) -> f64 {
        answer.forecast.prediction
    }
}

impl Persist for RegressionPredictor {
    fn save(&self, out: &mut StateWriter) {
        out.record(LABELS, &self.labels);
        out.record(DISTRIBUTION, &self.distribution);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        let mut old = None;
        input.required_section(LABELS, |input| match input.version() {
            0 | 1 => input.read_record_or::<intervals::Labels, _>().map(|it| old = Some(it)),
            _ => input.read_record().map(|labels| self.labels = labels),
        })?;
        self.distribution = match old {
            Some(old @ intervals::Labels { labels, learned, last, mean, .. }) => {
                self.labels = Labels { labels, learned, last, mean };
                let (support, [live, in_batch]) = (old.support(input)?, old.spreads());
                Distribution {
                    coverage: old.coverage(),
                    levels: Levels::default(),
                    support,
                    live,
                    in_batch,
                }
            }
            None => input.record(DISTRIBUTION)?,
        };
        let Distribution { coverage, support, live, in_batch, .. } = &self.distribution;
        let interval = Level::of_interval(*coverage);
        self.interval = interval.unwrap_or(self.interval);
        let is_sound = self.labels.labels < u64::MAX / 2
            && (self.labels.last + self.labels.mean).is_finite()
            && interval.is_some()
            && support.is_sound()
            && live.is_sound()
            && in_batch.is_sound();
        StateError::unless(is_sound, "its record of labels is impossible")
    }
}
