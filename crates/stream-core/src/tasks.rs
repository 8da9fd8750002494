//! What learners of many classes and of numbers can do.
//!
//! Both mirror [`Learner`](crate::Learner), whose methods say more about notes and frozen scoring.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Example, Gauge, Persist, Row, Signal, SpecError, Weights, suggest};

/// What is predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// A yes or a no.
    #[default]
    Binary,
    /// One of many classes.
    Multiclass,
    /// A number.
    Regression,
}

impl Task {
    /// Every task.
    pub const ALL: [Self; 3] = [Self::Binary, Self::Multiclass, Self::Regression];

    /// Its name, as `--task` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Multiclass => "multiclass",
            Self::Regression => "regression",
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Task {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let found = Self::ALL.into_iter().find(|task| task.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            let remedy = suggest(text, Self::ALL.map(Self::name));
            SpecError::new(format!("unknown task `{}`; {remedy}", text.escape_debug()))
        })
    }
}

/// One of many classes. They are numbered from 0 as they first appear.
pub type Class = u32;

/// The most classes that a model can have.
pub const MAX_CLASSES: usize = 4096;

/// A row with a class or a number as its label, and its importance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case<'a, L> {
    row: Row<'a>,
    label: L,
    weight: f64,
}

impl<'a> Case<'a, Class> {
    /// Nothing if the class is past [`MAX_CLASSES`], or the weight leaves nothing to learn.
    #[inline]
    pub fn of_class(row: Row<'a>, class: Class, weight: f64) -> Option<Self> {
        Self::weighted(row, class, weight).filter(|_| (class as usize) < MAX_CLASSES)
    }

    /// The same row, as a yes or a no to whether it is of `class`.
    #[inline]
    pub fn against_rest(self, class: Class) -> Example<'a> {
        let label = self.label == class;
        Example::weighted(self.row, label, self.weight).unwrap_or(Example::new(self.row, label))
    }
}

impl<'a> Case<'a, f64> {
    /// Learners take a larger label for this, so that its square is still finite.
    pub const MAX_LABEL: f64 = 1e100;

    /// Nothing if the number is not finite, or the weight leaves nothing to learn.
    #[inline]
    pub fn of_number(row: Row<'a>, number: f64, weight: f64) -> Option<Self> {
        let label = number.clamp(-Self::MAX_LABEL, Self::MAX_LABEL);
        Self::weighted(row, label, weight).filter(|_| number.is_finite())
    }
}

impl<'a, L: Copy> Case<'a, L> {
    #[inline]
    fn weighted(row: Row<'a>, label: L, weight: f64) -> Option<Self> {
        Example::weighted(row, true, weight).map(|example| Self {
            row,
            label,
            weight: example.weight(),
        })
    }

    /// The features.
    #[inline]
    pub fn row(self) -> Row<'a> {
        self.row
    }

    /// The right answer.
    #[inline]
    pub fn label(self) -> L {
        self.label
    }

    /// How much the case counts; always positive.
    #[inline]
    pub fn weight(self) -> f64 {
        self.weight
    }
}

/// A model that learns one of many classes, one row at a time. New classes may come at any time.
pub trait MultiLearner: Persist + Send + Sync {
    /// Replaces `probabilities` with that of each class up to the highest that has been learned.
    /// They sum to 1, unless nothing has been learned and there are none.
    fn predict(&self, row: Row<'_>, probabilities: &mut Vec<f64>);

    /// The current weights in favour of a class, if the learner is linear and has learned it.
    fn weights(&self, class: Class) -> Option<Weights> {
        let _ = class;
        None
    }

    /// Learns a case, and replaces `probabilities` with what was predicted for it just before.
    fn learn(&mut self, case: Case<'_, Class>, probabilities: &mut Vec<f64>) -> Signal;

    /// Predicts a row whose label will come late, and appends to `notes` what it will then need.
    fn predict_noting(&self, row: Row<'_>, probabilities: &mut Vec<f64>, notes: &mut Vec<f64>) {
        let _ = notes;
        self.predict(row, probabilities);
    }

    /// Learns a case that was predicted some rows ago.
    fn learn_late(&mut self, case: Case<'_, Class>, notes: &[f64]) -> Signal {
        let _ = notes;
        self.learn(case, &mut Vec::new())
    }

    /// Predicts one of many rows that are scored with no label in between.
    fn predict_frozen(&self, row: Row<'_>, probabilities: &mut Vec<f64>) {
        self.predict(row, probabilities);
    }

    /// Says that a row has been served and its label is still to come.
    fn row_served(&mut self) {}

    /// Readings that say how the learner is adapting, the most telling first.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }
}

/// A model that learns a number, one row at a time.
pub trait Regressor: Persist + Send + Sync {
    /// A finite number, which is 0 until something has been learned.
    fn predict(&self, row: Row<'_>) -> f64;

    /// The current weights, if the learner is linear.
    fn weights(&self) -> Option<Weights> {
        None
    }

    /// Learns a case, and returns what was predicted for it just before.
    fn learn(&mut self, case: Case<'_, f64>) -> (f64, Signal);

    /// Predicts a row whose label will come late, and appends to `notes` what it will then need.
    fn predict_noting(&self, row: Row<'_>, notes: &mut Vec<f64>) -> f64 {
        let _ = notes;
        self.predict(row)
    }

    /// Learns a case that was predicted some rows ago.
    fn learn_late(&mut self, case: Case<'_, f64>, notes: &[f64]) -> Signal {
        let _ = notes;
        self.learn(case).1
    }

    /// Predicts one of many rows that are scored with no label in between.
    fn predict_frozen(&self, row: Row<'_>) -> f64 {
        self.predict(row)
    }

    /// Says that a row has been served and its label is still to come.
    fn row_served(&mut self) {}

    /// Readings that say how the learner is adapting, the most telling first.
    fn gauges(&self) -> Vec<Gauge> {
        Vec::new()
    }
}

/// The class of the highest probability, and the first of equals.
#[inline]
pub fn likeliest(probabilities: &[f64]) -> Option<Class> {
    let pairs = (0..).zip(probabilities);
    pairs.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(class, _)| class)
}
