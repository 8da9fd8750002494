//! What every generator can do.

use serde::{Deserialize, Serialize};
use stream_core::{Domain, Entry, Param, RowBuf, Settings};

/// The source of all randomness in a stream.
pub type Random = rand_chacha::ChaCha8Rng;

/// The registration of a generator. Its parameters always include `rows`, and for a binary one `flips`.
pub type GeneratorEntry = Entry<dyn Generator>;

pub(crate) const ROWS: Param =
    Param::new("rows", "40000", Domain::Count(1, 1_000_000_000_000), "length of the stream");
pub(crate) const FLIPS: Param =
    Param::new("flips", "0", Domain::Closed(0.0, 1.0), "chance that a label is flipped");

/// The rule behind a stream.
pub trait Generator: Send + Sync {
    /// The number of features.
    fn width(&self) -> usize;

    /// Draws whatever is fixed before the first row.
    fn start(&mut self, _random: &mut Random) {}

    /// Fills the empty `row`, which has `position` rows before it, and returns its true label: 0 or
    /// 1, the number of a class, or a number.
    fn draw(&mut self, position: u64, random: &mut Random, row: &mut RowBuf) -> f64;

    /// Where the rule changes, in order. A rule that changes at random gives those so far.
    fn change_points(&self) -> Vec<ChangePoint> {
        Vec::new()
    }
}

/// A change of a stream's rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangePoint {
    /// The number of rows before the change begins.
    pub position: u64,
    /// The number of rows that it takes; 0 if it is abrupt.
    pub duration: u64,
}

impl ChangePoint {
    /// A change that is complete at once.
    pub fn abrupt(position: u64) -> Self {
        Self::gradual(position, 0)
    }

    /// A change that takes `duration` rows.
    pub fn gradual(position: u64, duration: u64) -> Self {
        Self { position, duration }
    }
}

/// A stream cut into parts of equal length.
#[derive(Clone, Copy)]
pub(crate) struct Segments {
    pub length: u64,
    rows: u64,
}

impl Segments {
    pub fn new(settings: &Settings, count: usize) -> Self {
        let rows = settings.number(&ROWS) as u64;
        Self { length: rows.div_ceil(count as u64), rows }
    }

    /// The segment that a row is in, and how far into it.
    pub fn locate(self, position: u64) -> (usize, u64) {
        ((position / self.length) as usize, position % self.length)
    }

    /// Where each segment after the first begins.
    pub fn boundaries(self) -> impl Iterator<Item = u64> {
        (self.length..self.rows).step_by(self.length as usize)
    }
}
