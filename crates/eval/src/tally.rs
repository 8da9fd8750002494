//! Counts of who said what about which label.

use serde::{Deserialize, Serialize};
use stream_core::Label;

use crate::binary::BinaryAnswer;
use crate::{Outcomes, Scores};

/// One scored row in five bits, so that every count costs a single increment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Verdicts(u8);

/// Whose answer a bit of [`Verdicts`] holds. Bit 0 is the label.
#[derive(Clone, Copy)]
pub(crate) enum Voice {
    Model = 1,
    AsServed = 2,
    NoChange = 3,
    Majority = 4,
}

const COMBINATIONS: usize = 32;

impl Verdicts {
    #[inline]
    pub fn new(answer: &BinaryAnswer, label: Label, threshold: f64) -> Self {
        let bit = |yes: bool, voice: Voice| u8::from(yes) << voice as u8;
        Self(
            u8::from(label)
                | bit(answer.probability > 0.5, Voice::Model)
                | bit(answer.says_yes(threshold), Voice::AsServed)
                | bit(answer.no_change, Voice::NoChange)
                | bit(answer.majority, Voice::Majority),
        )
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tally([u64; COMBINATIONS]);

impl Tally {
    #[inline]
    pub fn add(&mut self, verdicts: Verdicts) {
        self.0[usize::from(verdicts.0) % COMBINATIONS] += 1;
    }

    /// Counts by label, then by the voice's answer.
    fn confusion(&self, voice: Voice) -> [[u64; 2]; 2] {
        let mut table = [[0; 2]; 2];
        for (bits, count) in self.0.iter().enumerate() {
            table[bits & 1][(bits >> voice as u8) & 1] += count;
        }
        table
    }

    pub fn outcomes(&self, voice: Voice) -> Outcomes {
        Outcomes::of(self.confusion(voice))
    }

    pub fn rows(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn positives(&self) -> u64 {
        self.confusion(Voice::Model)[1].iter().sum()
    }

    pub fn errors(&self, voice: Voice) -> u64 {
        let [[_, false_alarms], [misses, _]] = self.confusion(voice);
        false_alarms + misses
    }

    /// The scores of `voice`, with precision and recall taken from `alerting`.
    pub fn scores(&self, recent: &Self, voice: Voice, alerting: Voice) -> Scores {
        let (rows, errors) = (self.rows() as f64, self.errors(voice) as f64);
        let said_yes = self.confusion(voice).iter().map(|row| row[1] as f64).sum::<f64>();
        let positives = self.positives() as f64;
        let chance_errors = (positives * (rows - said_yes) + (rows - positives) * said_yes) / rows;
        let gain_over = |rival_errors| ratio(errors, rival_errors).map(|share| 1.0 - share);
        Scores {
            errors: self.errors(voice),
            error_rate: ratio(errors, rows),
            recent_error_rate: ratio(recent.errors(voice) as f64, recent.rows() as f64),
            precision: self.outcomes(alerting).precision(),
            recall: self.outcomes(alerting).recall(),
            kappa: gain_over(chance_errors),
            temporal_kappa: gain_over(self.errors(Voice::NoChange) as f64),
        }
    }
}

impl FromIterator<Verdicts> for Tally {
    fn from_iter<I: IntoIterator<Item = Verdicts>>(rows: I) -> Self {
        let mut tally = Self::default();
        rows.into_iter().for_each(|verdicts| tally.add(verdicts));
        tally
    }
}

/// `None` where there is nothing to divide by, so that no score is ever made up.
pub(crate) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
