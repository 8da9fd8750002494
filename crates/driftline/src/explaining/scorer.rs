//! A model as a function from the parts of a row to numbers that add up.

use std::collections::BTreeMap;

use eval::{Answer, Prequential};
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
    pub model: &'a Prequential,
    pub schema: &'a Schema,
    /// Whether the answers are those for rows with no label in between, and not for the next row.
    pub is_batch: bool,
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
        if self.is_batch { self.model.predict_in_batch(row) } else { self.model.predict_next(row) }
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

fn log_odds(probability: f64, most: f64) -> f64 {
    ln(probability / (1.0 - probability).max(0.0)).clamp(-most, most)
}

/// An answer in the unit of the effects: its one score, or that of a class.
pub(super) fn score(answer: &Answer, class: usize) -> f64 {
    match answer {
        Answer::Decision(own) => log_odds(own.probability, MOST_LOG_ODDS),
        Answer::Classes(own) => log_odds(own.probability(class as u32), MOST_LOG_ODDS_OF_CLASS),
        Answer::Forecast(forecast) => forecast.numbers().map_or(0.0, |[prediction, ..]| prediction),
    }
}

pub(super) fn scores(answer: &Answer) -> Vec<f64> {
    let count = if let Answer::Classes(own) = answer { own.probabilities().len() } else { 1 };
    (0..count.max(1)).map(|class| score(answer, class)).collect()
}
