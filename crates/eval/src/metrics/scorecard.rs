//! The running metrics of a run of any task.

use serde::{Deserialize, Serialize};
use stream_core::{RowBuf, Task};

use super::binary::BinaryMetrics;
use super::multiclass::MulticlassMetrics;
use super::progress::Progress;
use super::regression::RegressionMetrics;
use super::{Health, Review, ScoredForecast, ScoredLabel, Scoring, TaskMetrics};
use crate::OperatingPoint;
use crate::runtime::predictors::Predictor;
use crate::runtime::predictors::binary::BinaryPredictor;
use crate::runtime::predictors::multiclass::MulticlassPredictor;
use crate::runtime::predictors::regression::RegressionPredictor;

/// The running metrics of one run. Snapshots hold their fields by name, so one that is added needs
/// a default.
#[derive(Serialize, Deserialize)]
pub struct Scorecard(Card);

#[derive(Serialize, Deserialize)]
enum Card {
    Binary(Box<BinaryMetrics>),
    Multiclass(Box<MulticlassMetrics>),
    Regression(Box<RegressionMetrics>),
}

impl Scorecard {
    /// A scorecard with nothing on it.
    pub fn new(task: Task, scoring: Scoring) -> Self {
        Self(match task {
            Task::Binary => Card::Binary(BinaryMetrics::new(scoring).into()),
            Task::Multiclass => Card::Multiclass(MulticlassMetrics::new(scoring).into()),
            Task::Regression => Card::Regression(RegressionMetrics::new(scoring).into()),
        })
    }

    fn progress(&self) -> &Progress {
        match &self.0 {
            Card::Binary(card) => &card.progress,
            Card::Multiclass(card) => &card.progress,
            Card::Regression(card) => &card.progress,
        }
    }

    fn progress_mut(&mut self) -> &mut Progress {
        match &mut self.0 {
            Card::Binary(card) => &mut card.progress,
            Card::Multiclass(card) => &mut card.progress,
            Card::Regression(card) => &mut card.progress,
        }
    }

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        self.progress().rows
    }

    /// Reviews the rows from now on, unless it does already. `earlier_rows` are a sample of the
    /// model's.
    pub fn begin_review(&mut self, task: Task, earlier_rows: &[RowBuf]) {
        let Progress { review, rows, .. } = self.progress_mut();
        review.get_or_insert_with(|| Review::new(task, *rows, earlier_rows).into());
    }

    /// Reviews them no longer.
    pub fn end_review(&mut self) {
        self.progress_mut().review = None;
    }

    /// What it has found.
    pub fn review(&self) -> Option<&Review> {
        self.progress().review.as_deref()
    }

    /// Notes that later rows are decided by another policy.
    pub fn change_policy(&mut self) {
        self.progress_mut().rows_of_earlier_policies = self.rows();
    }

    /// The rows that came before the present policy.
    pub fn rows_of_earlier_policies(&self) -> u64 {
        self.progress().rows_of_earlier_policies
    }

    /// The latest window beside a constant.
    pub fn health(&self) -> Health {
        match &self.0 {
            Card::Binary(card) => card.health(),
            Card::Multiclass(card) => card.health(),
            Card::Regression(card) => card.health(),
        }
    }

    /// The labels of its own rows that it has scored since the last call. The first call only
    /// begins to keep them.
    pub fn take_journal(&mut self) -> Vec<ScoredLabel> {
        std::mem::take(self.progress_mut().journal.get_or_insert_default())
    }

    /// In binary classification, what a spread of thresholds would have made of the run, falling.
    pub fn operating_points(&self) -> Vec<OperatingPoint> {
        if let Card::Binary(card) = &self.0 { card.ranking.operating_points() } else { Vec::new() }
    }

    /// In regression, the forecasts of the latest window, in the order in which their labels came.
    pub fn recent_forecasts(&self) -> Vec<ScoredForecast> {
        if let Card::Regression(card) = &self.0 { card.recent.clone().into() } else { Vec::new() }
    }
}

/// A predictor, with its own kind of scorecard. Both methods panic at another kind.
pub(crate) trait Measured: Predictor + Sized {
    type Metrics: TaskMetrics<Self>;

    fn metrics(scorecard: &Scorecard) -> &Self::Metrics;

    fn metrics_mut(scorecard: &mut Scorecard) -> &mut Self::Metrics;
}

macro_rules! measured {
    ($($task:ident: $predictor:ty => $metrics:ty,)*) => {$(
        impl Measured for $predictor {
            type Metrics = $metrics;

            fn metrics(scorecard: &Scorecard) -> &$metrics {
                let Card::$task(card) = &scorecard.0 else { panic!("it is of another task") };
                card
            }

            #[inline]
            fn metrics_mut(scorecard: &mut Scorecard) -> &mut $metrics {
                let Card::$task(card) = &mut scorecard.0 else { panic!("it is of another task") };
                card
            }
        }
    )*};
}

measured! {
    Binary: BinaryPredictor => BinaryMetrics,
    Multiclass: MulticlassPredictor => MulticlassMetrics,
    Regression: RegressionPredictor => RegressionMetrics,
}
