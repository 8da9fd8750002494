//! The predictions that the arbiter chose between, which begin the trace of every task.

use super::codec::{header, split_header};

/// The rows since the latest label, in powers of four.
pub(crate) const STALENESS_LEVELS: usize = 8;

const WORDS: usize = 4;
/// No other header has this bit, so a trace from before there was an arbiter is told apart.
const MARK: u64 = 1 << 43;
const SHARE_STEPS: f64 = 255.0;

/// Probabilities, or quantities in the label's own unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidates {
    /// The low bits of the number of its row.
    row: u32,
    pub staleness: usize,
    pub live: f64,
    pub slow: f64,
    pub constant: f64,
    slow_share: u8,
}

impl Candidates {
    #[inline]
    pub fn new(
        row: u64,
        staleness: usize,
        [live, slow, constant]: [f64; 3],
        slow_share: f64,
    ) -> Self {
        let slow_share = (slow_share * SHARE_STEPS + 0.5) as u8;
        Self { row: row as u32, staleness, live, slow, constant, slow_share }
    }

    #[inline]
    pub fn anchor(&self) -> f64 {
        self.slow + (1.0 - f64::from(self.slow_share) / SHARE_STEPS) * (self.constant - self.slow)
    }

    /// How many of so many `rows` came after its own. Nothing unless that is among them.
    #[inline]
    pub fn age_at(&self, rows: u64) -> Option<u64> {
        let age = (rows as u32).wrapping_sub(self.row);
        (age < 1 << 31 && u64::from(age) < rows).then_some(age.into())
    }

    /// Runs `predict`, which appends the rest of the trace, and puts what it returns in front.
    #[inline]
    pub fn encode_around(
        words: &mut Vec<f64>,
        predict: impl FnOnce(&mut Vec<f64>) -> Self,
    ) -> Self {
        let start = words.len();
        words.resize(start + WORDS, 0.0);
        let it = predict(words);
        let small = (it.staleness as u64) << 8 | u64::from(it.slow_share);
        let first = header(MARK | small << 32 | u64::from(it.row));
        words[start..start + WORDS].copy_from_slice(&[first, it.live, it.slow, it.constant]);
        it
    }

    /// Those that a trace begins with, if any, and the rest of it.
    #[inline]
    pub fn split(words: &[f64]) -> (Option<Self>, &[f64]) {
        match split_header(words) {
            Some((fields, &[live, slow, constant, ref rest @ ..])) if fields & MARK != 0 => {
                let (row, slow_share) = (fields as u32, (fields >> 32) as u8);
                let staleness = (fields >> 40) as usize % STALENESS_LEVELS;
                let it = Self { row, staleness, live, slow, constant, slow_share };
                ((live + slow + constant).is_finite().then_some(it), rest)
            }
            _ => (None, words),
        }
    }
}
