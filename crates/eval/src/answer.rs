//! What a loop of any task says.

use crate::{Decision, Distribution, Forecast, LabelFate};

/// What was said about a row before its label was known.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A yes or a no, with its probability.
    Decision(Decision),
    /// The probability of each of many classes.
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

    /// The yes or no, if the task is binary.
    #[inline]
    pub fn is_yes(&self) -> Option<bool> {
        if let Self::Decision(decision) = self { Some(decision.is_yes) } else { None }
    }
}

impl From<Decision> for Answer {
    #[inline]
    fn from(decision: Decision) -> Self {
        Self::Decision(decision)
    }
}

impl From<Distribution> for Answer {
    #[inline]
    fn from(distribution: Distribution) -> Self {
        Self::Classes(distribution)
    }
}

impl From<Forecast> for Answer {
    #[inline]
    fn from(forecast: Forecast) -> Self {
        Self::Forecast(forecast)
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

    #[inline]
    pub(crate) fn of(handled: Result<impl Into<Answer>, LabelFate>) -> Self {
        handled.map_or_else(Self::Label, |served| Self::Answer(served.into()))
    }
}
