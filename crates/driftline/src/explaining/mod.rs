//! Each column's share of an answer, for any learner and task.
//!
//! The shares are Shapley values. A few reference rows stand for the recent ones, and each is turned
//! into the row to explain one column at a time, in a shuffled order and then in its reverse. A
//! column gets what the answer moved by on its steps, so the shares add up whatever the learner is.

mod derived;
mod importance;
mod kept_reference;
mod naming;
mod reference;
mod scorer;
mod walk;

use eval::Answer;
use serde::Serialize;

pub use self::derived::Treatment;
pub use self::importance::Importance;
pub(crate) use self::kept_reference::KeptReference;
use self::reference::Reference;
pub(crate) use self::scorer::Scorer;

/// Why a row got its answer: `base` and the effects add up to `total`.
///
/// The unit is the label's own in regression, the log-odds of the positive class in binary
/// classification, and those of the predicted class against all the others in multiclass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The answer that is explained. It is not serialised.
    #[serde(skip)]
    pub answer: Answer,
    /// In multiclass, the predicted class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The answer, in the unit of the effects.
    pub total: f64,
    /// The same for a usual recent row.
    pub base: f64,
    /// One for each column, the largest first.
    pub effects: Vec<Effect>,
}

/// One column's share of an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// Its name in the input.
    pub column: String,
    /// What the model saw in it.
    pub value: ColumnValue,
    /// How far that moved the answer, beside the column's usual values.
    pub effect: f64,
    /// In a column of text, each word with its own effect, the largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<(String, f64)>,
}

/// What a model saw in a column. It serialises to a number, a string or null.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ColumnValue {
    /// A number.
    Number(f64),
    /// A category, the words of a text, or a time such as `hour=9 weekday=Mon`.
    Text(String),
    /// Nothing.
    Missing,
}
