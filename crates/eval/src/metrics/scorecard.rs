//! The running metrics of a run of any task.

use serde::{Deserialize, Serialize};
use stream_core::Task;

use super::binary::BinaryMetrics;
use super::multiclass::MulticlassMetrics;
use super::regression::RegressionMetrics;
use super::{Health, ScoredForecast, ScoredLabel, Scoring, TaskMetrics};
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

    /// The rows so far, with or without a label.
    pub fn rows(&self) -> u64 {
        match &self.0 {
            Card::Binary(card) => card.progress.rows,
            Card::Multiclass(card) => card.progress.rows,
            Card::Regression(card) => card.progress.rows,
        }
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
        let progress = match &mut self.0 {
            Card::Binary(card) => &mut card.progress,
            Card::Multiclass(card) => &mut card.progress,
            Card::Regression(card) => &mut card.progress,
        };
        std::mem::take(progress.journal.get_or_insert_default())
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
