//! The three tasks: as a value, and as the types that learners are generic over.

use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{SpecError, suggest};

/// What is predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Binary classification.
    #[default]
    Binary,
    /// Multiclass classification.
    Multiclass,
    /// Regression.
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

/// A [`Task`] as a type: [`Binary`], [`Multiclass`] or [`Regression`].
pub trait TaskKind: 'static {
    /// The same as a value.
    const TASK: Task;
    /// The right answer for a row.
    type Label: Label;
    /// What a learner says about a row.
    type Prediction;
}

/// Binary classification. A prediction is the probability of the positive class, `true`.
pub enum Binary {}

/// Multiclass classification, where new classes may come at any time. A prediction has the
/// probability of each class up to the highest that has been learned, and is empty before any.
pub enum Multiclass {}

/// Regression. A prediction is finite, and 0 until something has been learned.
pub enum Regression {}

impl TaskKind for Binary {
    const TASK: Task = Task::Binary;
    type Label = bool;
    type Prediction = f64;
}

impl TaskKind for Multiclass {
    const TASK: Task = Task::Multiclass;
    type Label = Class;
    type Prediction = Vec<f64>;
}

impl TaskKind for Regression {
    const TASK: Task = Task::Regression;
    type Label = f64;
    type Prediction = f64;
}

/// A class of a multiclass task. Classes are numbered from 0 as they first appear.
pub type Class = u32;

/// The most classes that a model can have.
pub const MAX_CLASSES: usize = 4096;

/// Regression takes a larger label for this, so that its square is still finite.
pub const MAX_LABEL: f64 = 1e100;

/// The label of one task. Rows and events carry the label of any task as a number: 0 or 1, the
/// number of a class, or the quantity itself.
pub trait Label: Copy + PartialEq + Into<f64> + Serialize + DeserializeOwned + Send + Sync {
    /// The label that a number stands for, if it can be one.
    fn from_number(number: f64) -> Option<Self>;
}

impl Label for bool {
    #[inline]
    fn from_number(number: f64) -> Option<Self> {
        (number == 0.0 || number == 1.0).then_some(number == 1.0)
    }
}

impl Label for Class {
    #[inline]
    fn from_number(number: f64) -> Option<Self> {
        let class = number as Self;
        (f64::from(class) == number && (class as usize) < MAX_CLASSES).then_some(class)
    }
}

impl Label for f64 {
    #[inline]
    fn from_number(number: f64) -> Option<Self> {
        number.is_finite().then(|| number.clamp(-MAX_LABEL, MAX_LABEL))
    }
}

/// The class of the highest probability, and the first of equals.
#[inline]
pub fn likeliest(probabilities: &[f64]) -> Option<Class> {
    let pairs = (0..).zip(probabilities);
    pairs.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(class, _)| class)
}
