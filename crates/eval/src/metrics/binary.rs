//! The metrics of binary classification.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Gauge, Learner, Weights};

use super::health::{Health, LEAST_LIKELIHOOD, log_loss, mean};
use super::progress::Progress;
use super::ranking::Ranking;
use super::ratio::ratio;
use super::review::Sums;
use super::tally::{ScoredRow, Source, Tally};
use super::task_metrics::TaskMetrics;
use crate::runtime::predictors::Predictor;
use crate::runtime::predictors::binary::{BinaryAnswer, BinaryPredictor};
use crate::{CalibrationBin, CurvePoint, Decisions, Scoring, Summary};

const CALIBRATION_BINS: usize = 10;
/// Probabilities are binned this many at a time. One by one, the next row would wait for each.
const UNSETTLED_ROWS: usize = 256;

#[derive(Serialize, Deserialize)]
pub(crate) struct BinaryMetrics {
    pub progress: Progress,
    /// Those that got a yes.
    alerts: u64,
    tally: Tally,
    /// A ring of the latest scored rows, and where the next one goes once it is full.
    recent: Vec<ScoredRow>,
    oldest: usize,
    /// Probabilities, with their labels, that the likelihood and the bins still lack.
    unsettled: Vec<(f64, bool)>,
    /// The latest of the others.
    #[serde(default)]
    settled: VecDeque<(f64, bool)>,
    /// Likelihoods are multiplied, and a logarithm is only taken when the product nears underflow.
    likelihood: f64,
    log_likelihood: f64,
    pub ranking: Ranking,
    /// Rows, summed probability and positives.
    calibration: [[f64; 3]; CALIBRATION_BINS],
    #[serde(skip)]
    movement: Option<(f64, Weights)>,
}

#[inline]
fn likelihood(probability: f64, label: bool) -> f64 {
    [1.0 - probability, probability][usize::from(label)].max(LEAST_LIKELIHOOD)
}

#[inline]
fn calibration_bin(probability: f64) -> usize {
    ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)
}

impl BinaryMetrics {
    pub fn new(scoring: Scoring) -> Self {
        Self {
            progress: Progress::new(scoring),
            alerts: 0,
            tally: Tally::default(),
            recent: Vec::new(),
            oldest: 0,
            unsettled: Vec::with_capacity(UNSETTLED_ROWS),
            settled: VecDeque::new(),
            likelihood: 1.0,
            log_likelihood: 0.0,
            ranking: Ranking::default(),
            calibration: Default::default(),
            movement: scoring.movement.then(Default::default),
        }
    }

    #[inline]
    fn weigh(&mut self, probability: f64, label: bool) {
        self.likelihood *= likelihood(probability, label);
        if self.likelihood < 1e-280 {
            self.log_likelihood += ln(std::mem::replace(&mut self.likelihood, 1.0));
        }
        self.ranking.add(probability, label);
        let [rows, predicted, positives] = &mut self.calibration[calibration_bin(probability)];
        *rows += 1.0;
        *predicted += probability;
        *positives += f64::from(label);
    }

    fn follow_weights(&mut self, learner: &dyn Learner) {
        self.movement = self.movement.take().zip(learner.weights()).map(|((sum, before), now)| {
            let at = |weights: &Weights, index| weights.features.get(index).copied().unwrap_or(0.0);
            let indices = 0..now.features.len().max(before.features.len());
            let steps = indices
                .map(|index| at(&now, index) - at(&before, index))
                .chain([now.bias - before.bias]);
            (sum + steps.map(|step| step * step).sum::<f64>(), now)
        });
    }
}

impl TaskMetrics<BinaryPredictor> for BinaryMetrics {
    #[inline]
    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    #[inline]
    fn serve(&mut self, answer: &BinaryAnswer) {
        self.alerts += u64::from(answer.says_yes(self.progress.scoring.threshold));
    }

    #[inline(always)]
    fn score(&mut self, answer: &BinaryAnswer, label: bool, _: u64) {
        let scored = ScoredRow::new(answer, label, self.progress.scoring.threshold);
        self.tally.add(scored);
        if self.recent.len() < self.progress.scoring.window {
            self.recent.push(scored);
        } else if let Some(oldest) = self.recent.get_mut(self.oldest) {
            *oldest = scored;
            self.oldest = if self.oldest + 1 == self.recent.len() { 0 } else { self.oldest + 1 };
        }
        self.unsettled.push((answer.probability, label));
        if self.unsettled.len() == UNSETTLED_ROWS {
            self.settle();
        }
    }

    fn sums(answer: &BinaryAnswer, label: bool) -> Sums {
        let said = [answer.probability > 0.5, answer.no_change, answer.majority];
        Sums {
            rows: 1.0,
            errors: said.map(|said| f64::from(said != label)),
            log_loss: log_loss(likelihood(answer.probability, label)),
            predictions: answer.probability,
            labels: label.into(),
            waits: 0.0,
        }
    }

    fn rescore(&mut self, answer: &BinaryAnswer, labels: [bool; 2], labels_since: Option<usize>) {
        self.settle();
        let (probability, threshold) = (answer.probability, self.progress.scoring.threshold);
        let [wrong, right] = labels.map(|label| ScoredRow::new(answer, label, threshold));
        self.tally.remove(wrong);
        self.tally.add(right);
        let count = self.recent.len();
        if let Some(at) = labels_since.and_then(|since| count.checked_sub(since + 1)) {
            self.recent[(self.oldest + at) % count] = right;
        }
        let settled = labels_since.and_then(|since| self.settled.iter_mut().nth_back(since));
        settled.into_iter().for_each(|(_, label)| *label = labels[1]);
        let [before, after] = labels.map(|label| ln(likelihood(probability, label)));
        self.log_likelihood += after - before;
        self.ranking.flip(probability, labels[0]);
        self.calibration[calibration_bin(probability)][2] += if labels[1] { 1.0 } else { -1.0 };
    }

    #[inline]
    fn close_row(&mut self, predictor: &BinaryPredictor) {
        if self.movement.is_some() {
            self.follow_weights(predictor.learner());
        }
    }

    fn settle(&mut self) {
        let mut unsettled = std::mem::take(&mut self.unsettled);
        self.settled.extend(&unsettled);
        self.settled.drain(..self.settled.len().saturating_sub(self.progress.scoring.window));
        unsettled.drain(..).for_each(|(probability, label)| self.weigh(probability, label));
        self.unsettled = unsettled;
    }

    fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        let served = self.tally.outcomes(Source::AsServed);
        CurvePoint {
            errors: self.tally.errors(Source::Model),
            no_change_errors: self.tally.errors(Source::NoChange),
            outcomes: Some([served.true_positives, served.false_positives, served.false_negatives]),
            ..self.progress.point(gauges)
        }
    }

    fn health(&self) -> Health {
        let (positives, recent) = (self.tally.positives(), self.settled.iter());
        let counts = [self.tally.rows() - positives, positives].map(|rows| rows as f64);
        let likelihoods = recent.clone().map(|&(p, label)| (label.into(), likelihood(p, label)));
        Health {
            recent_mean_prediction: mean(recent.clone().map(|&(probability, _)| probability)),
            recent_mean_label: mean(recent.map(|&(_, label)| f64::from(label))),
            ..Health::of_classes(&counts, likelihoods)
        }
    }

    fn summary(&self, predictor: &BinaryPredictor) -> Summary {
        let recent: Tally = self.recent.iter().copied().collect();
        let (auc, pr_auc) = self.ranking.areas();
        let calibration = self.calibration.iter().filter(|bin| bin[0] > 0.0).map(
            |&[rows, predicted, positives]| CalibrationBin {
                rows: rows as u64,
                predicted: predicted / rows,
                observed: positives / rows,
            },
        );
        let common = self.progress.summary(self.point(&predictor.learner().gauges()));
        Summary {
            positives: self.tally.positives(),
            threshold: predictor.policy().map_or(common.threshold, |_| predictor.threshold()),
            model: self.tally.scores(&recent, Source::Model, Source::AsServed),
            no_change: self.tally.scores(&recent, Source::NoChange, Source::NoChange),
            majority: self.tally.scores(&recent, Source::Majority, Source::Majority),
            log_loss: ratio((self.log_likelihood + ln(self.likelihood)).abs(), common.rows as f64),
            auc,
            pr_auc,
            calibration: calibration.collect(),
            movement: self.movement.as_ref().map(|(sum, _)| *sum),
            decisions: Some(Decisions {
                policy: predictor.policy(),
                rows: self.progress.rows,
                alerts: self.alerts,
                outcomes: self.tally.outcomes(Source::AsServed),
                recent: recent.outcomes(Source::AsServed),
            }),
            ..common
        }
    }
}
