//! Batch scoring for a model whose labels came in an order that gave them away.
//!
//! If labels come in runs, or alternate, the last label explains them and the features may hardly
//! be learned. While that is so, recent rows of each class are kept. A batch prediction then comes
//! from a model that has learned those rows shuffled, if it fits them better than the live one.

use std::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use stream_core::math::ln;
use stream_core::state::bulk;
use stream_core::{Example, Row, RowBuf, StateError, StateReader};

use super::class_weights::Odds;
use super::online::{Online, Served, on_this_processor};
use crate::ensemble::{Part, Parts};
use crate::loss::Observation;

/// The most rows, and the most values in them, that are kept of each class.
const MAX_ROWS: usize = 2048;
const MAX_VALUES: usize = 1 << 16;
/// Rows are kept while a label's correlation with the last one is beyond this.
const TELLING_CORRELATION: f64 = 0.2;
/// The labels between looks at the correlation.
const REVIEW_EVERY: u64 = 64;
/// Fewer rows of a class than this are too few to refit on.
const MIN_ROWS: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LabelOrder {
    last: bool,
    /// How often each label has followed each.
    pairs: [[u64; 2]; 2],
    is_harmless: bool,
    samples: [Sample; 2],
}

/// The latest rows of one class, with their weights.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Sample {
    #[serde(with = "bulk")]
    rows: VecDeque<(RowBuf, f64)>,
    /// An index: the values in all of them.
    #[serde(skip)]
    values: usize,
}

pub(crate) struct Refit {
    model: Box<dyn Online>,
    /// From the sample's share of positives to the stream's.
    odds: Odds,
}

impl Refit {
    pub fn predict(&self, row: Row<'_>) -> f64 {
        self.odds.apply(self.model.predict(row, true, None))
    }
}

impl Sample {
    fn keep(&mut self, example: Example<'_>) {
        let mut spare = RowBuf::default();
        self.values += example.row().size();
        while (self.rows.len() >= MAX_ROWS || self.values > MAX_VALUES)
            && let Some((oldest, _)) = self.rows.pop_front()
        {
            self.values -= oldest.as_row().size();
            spare = oldest;
        }
        spare.copy_from(example.row());
        self.rows.push_back((spare, example.weight()));
    }
}

impl LabelOrder {
    #[inline]
    pub fn record(&mut self, example: Example<'_>) {
        let label = example.label();
        self.pairs[usize::from(self.last)][usize::from(label)] += 1;
        self.last = label;
        if !self.is_harmless {
            self.samples[usize::from(label)].keep(example);
        }
        if self.pairs.as_flattened().iter().sum::<u64>().is_multiple_of(REVIEW_EVERY) {
            self.review();
        }
    }

    /// Rows of a single class may be the first half of a sorted file, so they are not harmless.
    fn review(&mut self) {
        let [[no_no, no_yes], [yes_no, yes_yes]] = self.pairs.map(|pair| pair.map(|n| n as f64));
        let spread = (no_no + no_yes) * (yes_no + yes_yes) * (no_no + yes_no) * (no_yes + yes_yes);
        let covariance = no_no * yes_yes - no_yes * yes_no;
        self.is_harmless = covariance.abs() < TELLING_CORRELATION * spread.sqrt()
            && self.counts().iter().all(|&count| count > 1.0);
        if self.is_harmless {
            self.samples = Default::default();
        }
    }

    fn counts(&self) -> [f64; 2] {
        [0, 1].map(|class| (self.pairs[0][class] + self.pairs[1][class]) as f64)
    }

    /// The model to score with in place of `live`, if there is a better one.
    pub fn refit(&self, live: &dyn Online) -> Option<Refit> {
        if self.samples.iter().any(|sample| sample.rows.len() < MIN_ROWS) {
            return None;
        }
        let of_class = |label: bool| {
            let rows = self.samples[usize::from(label)].rows.iter();
            rows.filter_map(move |(row, weight)| Example::weighted(row.as_row(), label, *weight))
        };
        let mut examples: Vec<_> = of_class(false).chain(of_class(true)).collect();
        examples.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let stands_for =
            [0, 1].map(|c| self.counts()[c].max(1.0) / self.samples[c].rows.len() as f64);
        let odds = Odds(stands_for[1] / stands_for[0]);
        let mut model = on_this_processor(Parts::ALL.without(Part::LastLabel));
        let mut advantage = 0.0;
        for (position, &example) in examples.iter().enumerate() {
            let (row, seen) = (example.row(), Observation::of_label(example, 0.0));
            let refitted = odds.apply(model.learn(row, seen, Served::JustNow).prediction);
            // By the second half it has learned most of what it will.
            if position >= examples.len() / 2 {
                let fit = |yes: f64| ln((1.0 - (example.target() - yes).abs()).max(1e-4));
                let gain = fit(refitted) - fit(live.predict(row, true, None));
                advantage += gain * example.weight() * stands_for[usize::from(example.label())];
            }
        }
        (advantage > 0.0).then_some(Refit { model, odds })
    }

    /// Rebuilds the index after loading, and refuses what is unsound.
    pub fn reindex(&mut self, input: &StateReader<'_>) -> Result<(), StateError> {
        for Sample { rows, values } in &mut self.samples {
            rows.iter().try_for_each(|(row, _)| input.check_row(row.as_row()))?;
            *values = rows.iter().map(|(row, _)| row.as_row().size()).sum();
        }
        let is_sound = self.pairs.as_flattened().iter().all(|&count| count < 1 << 60);
        StateError::unless(is_sound, "its counts of labels are impossible")
    }
}
