//! A model as a function from the parts of a row to numbers that add up.

use std::collections::BTreeMap;

use eval::{Answer, Prequential};
use stream_core::math::ln;
use stream_core::{Activity, Measure, Row, RowBuf};
use stream_io::{Origin, Schema};

/// Beyond this a probability no longer tells one log-odds from the next.
const MOST_LOG_ODDS: f64 = 30.0;
/// Many learners give most classes no chance at all, and such steps would drown the others.
const MOST_LOG_ODDS_OF_CLASS: f64 = 15.0;

/// What gets a share of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Own(Origin),
    Activity(Measure),
}

/// A row's features, by what they were made from.
pub(super) type Parts = BTreeMap<Part, RowBuf>;

#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    pub model: &'a Prequential,
    pub schema: &'a Schema,
    /// Whether the answers are those for rows with no label in between, and not for the next row.
    pub is_batch: bool,
    /// Whether the rows to explain have activity, so that the usual rows are to keep theirs.
    pub has_activity: bool,
}

impl Scorer<'_> {
    pub(super) fn split(&self, row: Row<'_>) -> Parts {
        let mut parts = Parts::new();
        for &feature in row.features() {
            parts
                .entry(Part::Own(self.schema.origin(feature.index())))
                .or_default()
                .push_feature(feature);
        }
        for &index in row.missing() {
            parts.entry(Part::Own(self.schema.origin(index))).or_default().push_missing(index);
        }
        let found = self.model.derivations().filter(|_| self.has_activity);
        for &measure in found.into_iter().flat_map(|found| &found.measures) {
            let mut own = Activity { entity: measure.entity(), levels: Default::default() };
            own.levels[measure.place()] = measure.level_in(row.activity());
            parts.insert(Part::Activity(measure), Row::default().with_activity(&[own]).into());
        }
        parts
    }

    /// The index of a part that is a quantity, so that a value between two of its own means something.
    pub(super) fn quantity(&self, part: Part) -> Option<u32> {
        let Part::Own(Origin::Number(index)) = part else { return None };
        let mut codes = self.model.derivations().into_iter().flat_map(|found| &found.codes);
        codes.all(|code| code.feature != index).then_some(index)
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
