//! What counts as a miss in each task, since a detector takes only hits and misses.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::{Binary, Class, MAX_CLASSES, Multiclass, Regression, TaskKind, likeliest};

pub(super) trait Misses:
    Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    type Task: TaskKind;
    /// Whether a late label is held against a model for an answer that its predecessor gave.
    const COUNTS_PREDECESSOR: bool = false;

    /// Makes the current model's prediction fit to serve, and returns what it is judged by.
    fn serve(&self, prediction: &mut <Self::Task as TaskKind>::Prediction) -> f64;

    /// Whether what is served now can be judged, in a task where that is not always so.
    fn can_judge(&self) -> Option<bool> {
        None
    }

    /// Takes a label, and says whether what was `served` for it was a miss.
    fn judge(
        &mut self,
        label: <Self::Task as TaskKind>::Label,
        served: Option<f64>,
    ) -> Option<bool>;

    fn after_restart(&mut self) {}

    fn is_sound(&self) -> bool {
        true
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct WrongSide;

impl Misses for WrongSide {
    type Task = Binary;
    const COUNTS_PREDECESSOR: bool = true;

    fn serve(&self, probability: &mut f64) -> f64 {
        *probability
    }

    fn judge(&mut self, label: bool, served: Option<f64>) -> Option<bool> {
        served.map(|probability| (probability > 0.5) != label)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct WrongClass {
    /// All that have been learned. The current model may know fewer, and gives the rest no chance.
    classes: usize,
}

impl Misses for WrongClass {
    type Task = Multiclass;

    /// No prediction is a miss.
    fn serve(&self, probabilities: &mut Vec<f64>) -> f64 {
        probabilities.resize(self.classes, 0.0);
        likeliest(probabilities).map_or(-1.0, f64::from)
    }

    fn judge(&mut self, label: Class, served: Option<f64>) -> Option<bool> {
        self.classes = self.classes.max(label as usize + 1);
        served.map(|class| class != f64::from(label))
    }

    fn is_sound(&self) -> bool {
        self.classes <= MAX_CLASSES
    }
}

/// The share of residuals that are misses while nothing changes.
const MISS_RATE: f64 = 0.2;
/// The tolerance moves so slowly that residuals twice as large cause about 70 extra misses.
const TRACKING_RATE: f64 = 0.01;
/// The rate at a model's `n`th residual is at least this over `n`, to follow its early progress.
const EARLY_RATE: f64 = 20.0;

/// A residual among the largest fifth of the current model's usual ones. So any detector will do,
/// in any unit, and a wild label is only one miss.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct LargeResidual {
    /// The logarithm of that quantile, which is tracked by gradient steps.
    log_tolerance: f64,
    residuals: u32,
    /// Until then the prediction is 0, and its residual says only where the labels lie.
    has_learned: bool,
}

impl Misses for LargeResidual {
    type Task = Regression;

    fn serve(&self, prediction: &mut f64) -> f64 {
        *prediction
    }

    fn can_judge(&self) -> Option<bool> {
        Some(self.has_learned)
    }

    fn judge(&mut self, label: f64, served: Option<f64>) -> Option<bool> {
        self.has_learned = true;
        let residual = label - served?;
        // An exact fit says nothing of the size of a miss.
        if residual == 0.0 {
            return Some(false);
        }
        let log_size = ln(residual.abs());
        if self.residuals == 0 {
            self.log_tolerance = log_size;
        }
        self.residuals = self.residuals.saturating_add(1);
        let is_miss = log_size > self.log_tolerance;
        let rate = (EARLY_RATE / f64::from(self.residuals)).clamp(TRACKING_RATE, 1.0);
        self.log_tolerance += rate * (f64::from(is_miss) - MISS_RATE);
        Some(is_miss)
    }

    fn after_restart(&mut self) {
        (self.log_tolerance, self.residuals) = (0.0, 0);
    }

    fn is_sound(&self) -> bool {
        self.log_tolerance.is_finite()
    }
}
