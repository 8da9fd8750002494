//! Counts of who said what about which label.

use serde::{Deserialize, Serialize};

use super::ratio::ratio;
use crate::runtime::predictors::binary::BinaryAnswer;
use crate::{Outcomes, Scores};

/// One scored row in five bits, so that every count costs a single increment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ScoredRow(u8);

/// Whose answer a bit of [`ScoredRow`] holds. Bit 0 is the label.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Model = 1,
    AsServed = 2,
    NoChange = 3,
    Majority = 4,
}

const COMBINATIONS: usize = 32;

impl ScoredRow {
    #[inline]
    pub fn new(answer: &BinaryAnswer, label: bool, threshold: f64) -> Self {
        let bit = |yes: bool, source: Source| u8::from(yes) << source as u8;
        Self(
            u8::from(label)
                | bit(answer.probability > 0.5, Source::Model)
                | bit(answer.says_yes(threshold), Source::AsServed)
                | bit(answer.no_change, Source::NoChange)
                | bit(answer.majority, Source::Majority),
        )
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally([u64; COMBINATIONS]);

impl Tally {
    #[inline]
    pub fn add(&mut self, scored: ScoredRow) {
        self.0[usize::from(scored.0) % COMBINATIONS] += 1;
    }

    pub fn remove(&mut self, scored: ScoredRow) {
        let count = &mut self.0[usize::from(scored.0) % COMBINATIONS];
        *count = count.saturating_sub(1);
    }

    /// Counts by label, then by the source's answer.
    fn confusion(&self, source: Source) -> [[u64; 2]; 2] {
        let mut table = [[0; 2]; 2];
        for (bits, count) in self.0.iter().enumerate() {
            table[bits & 1][(bits >> source as u8) & 1] += count;
        }
        table
    }

    pub fn outcomes(&self, source: Source) -> Outcomes {
        Outcomes::of(self.confusion(source))
    }

    pub fn rows(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn positives(&self) -> u64 {
        self.confusion(Source::Model)[1].iter().sum()
    }

    pub fn errors(&self, source: Source) -> u64 {
        let [[_, false_alarms], [misses, _]] = self.confusion(source);
        false_alarms + misses
    }

    /// The scores of `source`, with precision and recall taken from `alerting`.
    pub fn scores(&self, recent: &Self, source: Source, alerting: Source) -> Scores {
        let (rows, errors) = (self.rows() as f64, self.errors(source) as f64);
        let said_yes = self.confusion(source).iter().map(|row| row[1] as f64).sum::<f64>();
        let positives = self.positives() as f64;
        let chance_errors = (positives * (rows - said_yes) + (rows - positives) * said_yes) / rows;
        let gain_over = |baseline_errors| ratio(errors, baseline_errors).map(|share| 1.0 - share);
        Scores {
            errors: self.errors(source),
            error_rate: ratio(errors, rows),
            recent_error_rate: ratio(recent.errors(source) as f64, recent.rows() as f64),
            precision: self.outcomes(alerting).precision(),
            recall: self.outcomes(alerting).recall(),
            kappa: gain_over(chance_errors),
            temporal_kappa: gain_over(self.errors(Source::NoChange) as f64),
        }
    }
}

impl FromIterator<ScoredRow> for Tally {
    fn from_iter<I: IntoIterator<Item = ScoredRow>>(rows: I) -> Self {
        let mut tally = Self::default();
        rows.into_iter().for_each(|scored| tally.add(scored));
        tally
    }
}
