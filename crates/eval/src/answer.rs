//! What a loop of any task says.

use quantiles::{Level, Shape};
use serde::{Deserialize, Serialize};
use stream_core::{Class, likeliest};

use crate::LabelFate;

/// What was said about a row before its label was known.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A binary decision, with its probability.
    Decision(Decision),
    /// The probability of each class.
    Classes(Distribution),
    /// A number, with its interval.
    Forecast(Forecast),
}

impl Answer {
    /// The probability of a yes, if the task is binary.
    #[inline]
    pub fn probability(&self) -> Option<f64> {
        if let Self::Decision(decision) = self { Some(decision.probability) } else { None }
    }

    /// The decision, if the task is binary.
    #[inline]
    pub fn is_yes(&self) -> Option<bool> {
        if let Self::Decision(decision) = self { Some(decision.is_yes) } else { None }
    }
}

/// A binary decision as it was served, with the probability that it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The learner's probability of a yes.
    pub probability: f64,
    /// What the model's [`Policy`](crate::Policy) made of that. Without one, a yes is a probability above 0.5.
    pub is_yes: bool,
}

/// The probability of each class that had been learned. They are kept to single precision, as many
/// may be waiting for their labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    pub(crate) probabilities: Box<[f32]>,
    pub(crate) prediction: Option<Class>,
}

impl Distribution {
    pub(crate) fn of(probabilities: &[f64]) -> Self {
        Self {
            probabilities: probabilities.iter().map(|&p| p as f32).collect(),
            prediction: likeliest(probabilities),
        }
    }

    /// The likeliest class, unless none had been learned.
    pub fn prediction(&self) -> Option<Class> {
        self.prediction
    }

    /// The probability of each class that had been learned, by its number.
    pub fn probabilities(&self) -> &[f32] {
        &self.probabilities
    }

    /// The probability of a class, which is 0 if it had not been learned.
    pub fn probability(&self, class: Class) -> f64 {
        self.probabilities.get(class as usize).map_or(0.0, |&p| p.into())
    }
}

/// A predicted number, with the distribution of its label and an interval from that. Until a label
/// has been learned there is none, and all its numbers are NaN.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The learner's prediction, which is of the mean.
    pub prediction: f64,
    /// The ends of the interval, which are finite. They meet until a residual has been seen, and
    /// are not negative unless a recent label was. A skewed label's mean can lie beyond them.
    pub lower: f64,
    /// See `lower`.
    pub upper: f64,
    #[serde(skip)]
    pub(crate) shape: Shape,
}

impl Forecast {
    pub(crate) const NONE: Self =
        Self { prediction: f64::NAN, lower: f64::NAN, upper: f64::NAN, shape: Shape::POINT };

    /// The value that the label is at or below, with the probability of `level`.
    #[inline]
    pub fn quantile(&self, level: Level) -> f64 {
        if self.prediction.is_nan() {
            f64::NAN
        } else {
            self.shape.quantile(self.prediction, level)
        }
    }

    /// The prediction and the two ends, unless no label had been learned.
    #[inline]
    pub fn numbers(&self) -> Option<[f64; 3]> {
        (!self.prediction.is_nan()).then_some([self.prediction, self.lower, self.upper])
    }
}

impl PartialEq for Forecast {
    fn eq(&self, other: &Self) -> bool {
        self.numbers() == other.numbers()
    }
}

/// What came of one event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    /// It was a row, and this is the answer that was served.
    Answer(Answer),
    /// It was a label for an id.
    Label(LabelFate),
}

impl Reply {
    /// The answer, if the event was a row.
    #[inline]
    pub fn answer(&self) -> Option<&Answer> {
        if let Self::Answer(answer) = self { Some(answer) } else { None }
    }

    /// The probability of a yes, if the event was a row and the task is binary.
    #[inline]
    pub fn probability(&self) -> Option<f64> {
        self.answer()?.probability()
    }
}
