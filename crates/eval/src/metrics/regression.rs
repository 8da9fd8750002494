//! The metrics of regression.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use stream_core::Gauge;

use super::health::{Health, mean};
use super::median::LabelBins;
use super::pinball::Pinball;
use super::progress::Progress;
use super::ratio::ratio;
use super::review::Sums;
use super::task_metrics::TaskMetrics;
use crate::runtime::predictors::regression::RegressionPredictor;
use crate::runtime::predictors::{Predictor, RegressionAnswer};
use crate::{CurvePoint, Forecast, RegressionScores, RegressionSummary, Scoring, Summary};

/// A forecast beside the label that came for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ScoredForecast {
    /// The number of its row in this run; 0 if an earlier run predicted it.
    pub row: u64,
    /// What was served.
    pub forecast: Forecast,
    /// What came.
    pub label: f64,
    #[serde(alias = "rivals")]
    baselines: [f64; 2],
}

impl ScoredForecast {
    /// Of the learner and of each baseline.
    fn absolute_errors(&self) -> [f64; 3] {
        [self.forecast.prediction, self.baselines[0], self.baselines[1]]
            .map(|said| (self.label - said).abs())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RegressionMetrics {
    #[serde(alias = "course")]
    pub progress: Progress,
    /// For the learner and each baseline, the sums of absolute and of squared errors.
    sums: [[f64; 2]; 3],
    label_mean: f64,
    label_squares: f64,
    covered: u64,
    widths: f64,
    /// The rows that an earlier release forecast as 0 for want of a label, and scored.
    blind_rows: u64,
    /// The learner's summed absolute errors on the other rows.
    informed_errors: f64,
    #[serde(default)]
    labels: LabelBins,
    #[serde(default)]
    pinball: Pinball,
    pub recent: VecDeque<ScoredForecast>,
}

impl RegressionMetrics {
    pub fn new(scoring: Scoring) -> Self {
        let (sums, label_mean, label_squares, covered, widths, recent) = Default::default();
        let progress = Progress::new(scoring);
        Self {
            progress,
            sums,
            label_mean,
            label_squares,
            covered,
            widths,
            blind_rows: 0,
            informed_errors: 0.0,
            labels: LabelBins::default(),
            pinball: Pinball::default(),
            recent,
        }
    }

    /// Adds a row's errors to the totals, or with -1 `times` takes them out.
    fn count(&mut self, scored: &ScoredForecast, times: f64) {
        let add = |sum: &mut f64, value: f64| *sum = (*sum + times * value).max(0.0);
        for ([absolute, squared], error) in self.sums.iter_mut().zip(scored.absolute_errors()) {
            add(absolute, error);
            add(squared, error * error);
        }
        self.labels.add(scored.label, times);
        self.pinball.count(&scored.forecast, scored.label, times);
        add(&mut self.informed_errors, scored.absolute_errors()[0]);
        if (scored.forecast.lower..=scored.forecast.upper).contains(&scored.label) {
            self.covered = self.covered.saturating_add_signed(times as i64);
        }
    }

    fn task_summary(&self) -> RegressionSummary {
        let rows = self.progress.scored as f64;
        let [model, no_change, mean] = std::array::from_fn(|source| {
            let [absolute, squared] = self.sums[source];
            let recent = self.recent.iter().map(|scored| scored.absolute_errors()[source]);
            RegressionScores {
                mae: ratio(absolute, rows),
                recent_mae: ratio(recent.sum(), self.recent.len() as f64),
                rmse: ratio(squared, rows).map(f64::sqrt),
                r2: ratio(squared, self.label_squares).map(|unexplained| 1.0 - unexplained),
            }
        });
        RegressionSummary {
            rows: self.progress.labelled(),
            unlabelled_rows: self.progress.unlabelled(),
            model,
            no_change,
            mean,
            coverage: ratio(self.covered as f64, rows),
            width: ratio(self.widths, rows),
            pinball_loss: self.pinball.mean_loss(),
            pinball_levels: self.pinball.levels.clone().into(),
            median_prediction_mae: self.pinball.median_mae(),
            blind_rows: self.blind_rows + self.progress.unanswered,
            informed_mae: ratio(self.informed_errors, rows - self.blind_rows as f64),
            drifts: self.progress.drifts.clone(),
            arrivals: self.progress.arrivals,
        }
    }
}

impl TaskMetrics<RegressionPredictor> for RegressionMetrics {
    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    fn follow(&mut self, predictor: &RegressionPredictor) {
        let asked = predictor.levels();
        self.pinball.score_at(if asked.is_empty() { &predictor.interval } else { asked });
    }

    fn point(&self, gauges: &[Gauge]) -> CurvePoint {
        CurvePoint {
            errors: self.progress.scored - self.covered,
            absolute_errors: Some([self.sums[0][0], self.sums[1][0]]),
            ..self.progress.point(gauges)
        }
    }

    fn summary(&self, predictor: &RegressionPredictor) -> Summary {
        let regression = Some(Box::new(self.task_summary()));
        Summary { regression, ..self.progress.summary(self.point(&predictor.learner().gauges())) }
    }

    fn health(&self) -> Health {
        Health {
            recent_mean_prediction: mean(self.recent.iter().map(|it| it.forecast.prediction)),
            recent_mean_label: mean(self.recent.iter().map(|it| it.label)),
            median_mae: self.labels.median_mae(self.progress.scored as f64),
            ..Health::default()
        }
    }

    fn can_score(answer: &RegressionAnswer) -> bool {
        answer.forecast.numbers().is_some()
    }

    fn score(
        &mut self,
        RegressionAnswer { forecast, baselines }: &RegressionAnswer,
        label: f64,
        rows_ago: u64,
    ) {
        let row = self.progress.rows.saturating_sub(rows_ago);
        let scored = ScoredForecast { row, forecast: *forecast, label, baselines: *baselines };
        self.count(&scored, 1.0);
        self.recent.push_back(scored);
        if self.recent.len() > self.progress.scoring.window {
            self.recent.pop_front();
        }
        let gap = label - self.label_mean;
        self.label_mean += gap / self.progress.scored as f64;
        self.label_squares += gap * (label - self.label_mean);
        self.widths += forecast.upper - forecast.lower;
    }

    fn sums(&RegressionAnswer { forecast, baselines }: &RegressionAnswer, label: f64) -> Sums {
        let errors = ScoredForecast { row: 0, forecast, label, baselines }.absolute_errors();
        Sums {
            rows: 1.0,
            errors,
            predictions: forecast.prediction,
            labels: label,
            ..Sums::default()
        }
    }

    fn rescore(&mut self, answer: &RegressionAnswer, labels: [f64; 2], since: Option<usize>) {
        let (RegressionAnswer { forecast, baselines }, [wrong, right]) = (*answer, labels);
        for (label, times) in [(right, 1.0), (wrong, -1.0)] {
            self.count(&ScoredForecast { row: 0, forecast, label, baselines }, times);
        }
        let recent = since.and_then(|since| self.recent.iter_mut().nth_back(since));
        recent.into_iter().for_each(|recent| recent.label = right);
        let before = self.label_mean;
        self.label_mean += (right - wrong) / self.progress.scored as f64;
        let change = (right - wrong) * (right - self.label_mean + wrong - before);
        self.label_squares = (self.label_squares + change).max(0.0);
    }
}
