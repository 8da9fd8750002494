//! Accumulates the metrics of a run.

use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Label, Learner, Time, Weights};

use crate::binary::{Binary, BinaryAnswer};
use crate::ranking::Ranking;
use crate::tally::{Tally, Verdicts, Voice, ratio};
use crate::task::Metrics;
use crate::{
    Arrivals, CalibrationBin, Curve, CurvePoint, Decisions, DriftLog, OperatingPoint, Summary,
};

/// What to measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scoring {
    /// The probability above which precision and recall count a yes, unless the model has a
    /// [`Policy`](crate::Policy).
    pub threshold: f64,
    /// The number of labelled rows that count as recent.
    pub window: usize,
    /// The most evenly spaced points that the curve keeps; it keeps at least half as many.
    pub curve_points: usize,
    /// Whether to sum the movement of the weights, which costs O(all features) a row.
    pub movement: bool,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { threshold: 0.5, window: 1000, curve_points: 200, movement: false }
    }
}

/// A certain and wrong answer costs 34.5 nats instead of infinitely many.
pub(crate) const LEAST_LIKELIHOOD: f64 = 1e-15;
const CALIBRATION_BINS: usize = 10;
/// Probabilities are binned this many at a time. One by one, the next row would wait for each.
const UNSETTLED_ROWS: usize = 256;

/// The running metrics of one run.
#[derive(Serialize, Deserialize)]
pub struct Scorecard {
    scoring: Scoring,
    rows: u64,
    /// Those that got a yes.
    alerts: u64,
    /// Scored rows that an earlier run predicted.
    inherited: u64,
    clock: Option<Time>,
    arrivals: Arrivals,
    tally: Tally,
    /// A ring of the latest scored rows, and where the next one goes once it is full.
    recent: Vec<Verdicts>,
    oldest: usize,
    /// Probabilities, with their labels, that the likelihood and the bins still lack.
    unsettled: Vec<(f64, Label)>,
    /// Likelihoods are multiplied, and a logarithm is only taken when the product nears underflow.
    likelihood: f64,
    log_likelihood: f64,
    ranking: Ranking,
    /// Rows, summed probability and positives.
    calibration: [[f64; 3]; CALIBRATION_BINS],
    drifts: DriftLog,
    curve: Curve,
    next_point: u64,
    #[serde(skip)]
    movement: Option<(f64, Weights)>,
}

impl Scorecard {
    /// A scorecard with nothing on it.
    pub fn new(scoring: Scoring) -> Self {
        Self {
            scoring,
            rows: 0,
            alerts: 0,
            inherited: 0,
            clock: None,
            arrivals: Arrivals::default(),
            tally: Tally::default(),
            recent: Vec::new(),
            oldest: 0,
            unsettled: Vec::with_capacity(UNSETTLED_ROWS),
            likelihood: 1.0,
            log_likelihood: 0.0,
            ranking: Ranking::default(),
            calibration: Default::default(),
            drifts: DriftLog::default(),
            curve: Curve::new(scoring.curve_points),
            next_point: 1,
            movement: scoring.movement.then(Default::default),
        }
    }

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The learner's error rate so far.
    pub fn error_rate(&self) -> Option<f64> {
        ratio(self.tally.errors(Voice::Model) as f64, self.tally.rows() as f64)
    }

    /// What a spread of thresholds would have made of the run, falling.
    pub fn operating_points(&self) -> Vec<OperatingPoint> {
        self.ranking.operating_points()
    }

    /// Must follow the last event before any summary.
    pub(crate) fn settle(&mut self) {
        let mut unsettled = std::mem::take(&mut self.unsettled);
        unsettled.drain(..).for_each(|(probability, label)| self.weigh(probability, label));
        self.unsettled = unsettled;
    }

    #[inline]
    fn weigh(&mut self, probability: f64, label: Label) {
        self.likelihood *=
            [1.0 - probability, probability][usize::from(label)].max(LEAST_LIKELIHOOD);
        if self.likelihood < 1e-280 {
            self.log_likelihood += ln(std::mem::replace(&mut self.likelihood, 1.0));
        }
        self.ranking.add(probability, label);
        let bin = ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
        let [rows, predicted, positives] = &mut self.calibration[bin];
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

    fn point(&self, learner: &dyn Learner) -> CurvePoint {
        let served = self.tally.outcomes(Voice::AsServed);
        CurvePoint {
            row: self.rows,
            scored: self.tally.rows(),
            errors: self.tally.errors(Voice::Model),
            no_change_errors: self.tally.errors(Voice::NoChange),
            gauge: learner.gauges().first().map(|gauge| gauge.value),
            time: self.clock,
            absolute_errors: None,
            outcomes: Some([served.true_positives, served.false_positives, served.false_negatives]),
        }
    }

    /// The results so far, for the `learner` that made the predictions.
    pub fn summary(&self, learner: &dyn Learner) -> Summary {
        let recent: Tally = self.recent.iter().copied().collect();
        let rows = self.tally.rows();
        let (auc, pr_auc) = self.ranking.areas();
        let calibration = self.calibration.iter().filter(|bin| bin[0] > 0.0).map(
            |&[rows, predicted, positives]| CalibrationBin {
                rows: rows as u64,
                predicted: predicted / rows,
                observed: positives / rows,
            },
        );
        Summary {
            rows,
            unlabelled_rows: (self.rows + self.inherited).saturating_sub(rows),
            positives: self.tally.positives(),
            recent_rows: recent.rows(),
            threshold: self.scoring.threshold,
            model: self.tally.scores(&recent, Voice::Model, Voice::AsServed),
            no_change: self.tally.scores(&recent, Voice::NoChange, Voice::NoChange),
            majority: self.tally.scores(&recent, Voice::Majority, Voice::Majority),
            log_loss: ratio((self.log_likelihood + ln(self.likelihood)).abs(), rows as f64),
            auc,
            pr_auc,
            calibration: calibration.collect(),
            drifts: self.drifts.clone(),
            curve: self.curve.ending_at(self.point(learner)),
            movement: self.movement.as_ref().map(|(sum, _)| *sum),
            arrivals: self.arrivals,
            decisions: Some(Decisions {
                policy: None,
                rows: self.rows,
                alerts: self.alerts,
                outcomes: self.tally.outcomes(Voice::AsServed),
                recent: recent.outcomes(Voice::AsServed),
            }),
            multiclass: None,
            regression: None,
        }
    }
}

impl Metrics<Binary> for Scorecard {
    #[inline]
    fn open_row(&mut self, time: Option<Time>) {
        self.rows += 1;
        self.clock = time;
    }

    #[inline]
    fn serve(&mut self, answer: &BinaryAnswer) {
        self.alerts += u64::from(answer.says_yes(self.scoring.threshold));
    }

    #[inline(always)]
    fn score(&mut self, answer: &BinaryAnswer, label: Label, rows_ago: u64) {
        self.inherited += u64::from(rows_ago >= self.rows);
        let verdicts = Verdicts::new(answer, label, self.scoring.threshold);
        self.tally.add(verdicts);
        if self.recent.len() < self.scoring.window {
            self.recent.push(verdicts);
        } else if let Some(oldest) = self.recent.get_mut(self.oldest) {
            *oldest = verdicts;
            self.oldest = if self.oldest + 1 == self.recent.len() { 0 } else { self.oldest + 1 };
        }
        self.unsettled.push((answer.probability, label));
        if self.unsettled.len() == UNSETTLED_ROWS {
            self.settle();
        }
    }

    fn drift(&mut self, time: Option<Time>) {
        self.drifts.push(self.rows, time);
    }

    #[inline]
    fn close_row(&mut self, task: &Binary) {
        if self.rows == self.next_point {
            self.next_point = self.curve.push(self.point(&*task.learner));
        }
        if self.movement.is_some() {
            self.follow_weights(&*task.learner);
        }
    }

    fn count(&mut self, change: impl Fn(&mut Arrivals)) {
        change(&mut self.arrivals);
    }
}
