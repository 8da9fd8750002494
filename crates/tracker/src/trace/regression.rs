//! The trace of regression.

use super::codec::{header, pack, split_header, unpack_lanes};
use super::tabular::TabularTrace;
use crate::simd::Portable;

/// Its margins are on the label scale that there was at the time.
#[derive(Clone, Debug, Default)]
pub(crate) struct RegressionTrace {
    /// The labels that had been learned.
    pub labels: u64,
    pub answer: f32,
    /// The bank's margins, less their mixture.
    pub lanes: Portable,
    pub tabular: TabularTrace,
}

impl RegressionTrace {
    /// The whole trace of a row that is served while there is no label scale.
    pub fn encode_unscaled(words: &mut Vec<f64>) {
        words.push(header(0));
    }

    /// `scale` is the number of the label scale.
    pub fn encode(&self, scale: u32, words: &mut Vec<f64>) {
        words.extend([header(scale.into()), self.labels as f64, self.answer.into()]);
        pack(&self.lanes.0, self.tabular.unit, words);
        self.tabular.encode(words);
    }

    /// A trace from an earlier scale is of no use.
    pub fn decode(&mut self, scale: u32, words: &[f64]) -> Option<()> {
        let (_, words) = split_header(words).filter(|&(then, _)| then == u64::from(scale))?;
        let (&[labels, answer, first, second], tabular) = words.split_first_chunk()?;
        (self.labels, self.answer) = (labels as u64, answer as f32);
        self.tabular.decode(tabular)?;
        self.lanes = unpack_lanes(&[first, second]) * self.tabular.unit.size();
        self.answer.is_finite().then_some(())
    }
}
