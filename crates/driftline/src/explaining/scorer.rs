//! A model as a function from the parts of a row to numbers that add up.

use std::collections::BTreeMap;

use eval::{Answer, AnyPrequential};
use stream_core::math::ln;
use stream_core::{Row, RowBuf};
use stream_io::{Origin, Schema};

/// Beyond this a probability no longer tells one log-odds from the next.
const MOST_LOG_ODDS: f64 = 30.0;
/// Many learners give most classes no chance at all, and such steps would drown the others.
const MOST_LOG_ODDS_OF_CLASS: f64 = 15.0;

/// A row's features, by what they were made from.
pub(super) type Parts = BTreeMap<Origin, RowBuf>;

#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    pub model: &'a AnyPrequential,
    pub schema: &'a Schema,
    /// Whether the answers are those for rows with no label in between, and not for the next row.
    pub is_frozen: bool,
}

impl Scorer<'_> {
    pub(super) fn split(&self, row: Row<'_>) -> Parts {
        let mut parts = Parts::new();
        for &feature in row.features() {
            parts.entry(self.schema.origin(feature.index())).or_default().push_feature(feature);
        }
        for &index in row.missing() {
            parts.entry(self.schema.origin(index)).or_default().push_missing(index);
        }
        parts
    }

    pub(super) fn answer(&self, row: Row<'_>) -> Answer {
        if self.is_frozen { self.model.predict_frozen(row) } else { self.model.predict_next(row) }
    }

    /// The answer for the row that `parts` make up, which is built in `buffer`.
    pub(super) fn answer_to<'p>(
        &self,
        parts: impl IntoIterator<Item = Row<'p>>,
        buffer: &mut RowBuf,
    ) -> Answer {
        buffer.clear();
        parts.into_iter().for_each(|part| buffer.extend(part));
        self.answer(buffer.as_row())
    }
}

fn log_odds(yes: f64, no: f64, most: f64) -> f64 {
    if yes == no { 0.0 } else { ln(yes / no.max(0.0)).clamp(-most, most) }
}

/// An answer in the unit of the effects: one score, or one for each of many classes.
pub(super) fn scores(answer: &Answer) -> impl Iterator<Item = f64> {
    let (classes, sum) = match answer {
        Answer::Classes(own) => {
            (own.probabilities().len(), own.probabilities().iter().map(|&p| f64::from(p)).sum())
        }
        _ => (1, 1.0),
    };
    (0..classes.max(1)).map(move |class| match answer {
        Answer::Probability(yes) => log_odds(*yes, 1.0 - yes, MOST_LOG_ODDS),
        Answer::Forecast(forecast) => forecast.prediction,
        Answer::Classes(own) => {
            let yes = own.probability(class as u32);
            log_odds(yes, sum - yes, MOST_LOG_ODDS_OF_CLASS)
        }
    })
}
