//! The labelled rows that the next review looks at.

use serde::{Deserialize, Serialize};
use stream_core::state::packed_row;
use stream_core::{Activity, RowBuf, Task};

use crate::draw;

/// A review is due at each doubling from the first of these to the second, or at so many bytes.
const FIRST_REVIEW: u32 = 128;
const MOST_ROWS: u32 = 16_384;
const MOST_BYTES: usize = 8 << 20;
/// After a full sample, so many labels pass before the next is begun. That one is reviewed once.
const REST: u32 = 4 * MOST_ROWS;
/// Of two classes, the commoner is thinned out to so many times the other.
const MOST_IMBALANCE: f32 = 8.0;
const SHARE_MEMORY: f32 = 4096.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Labelled {
    #[serde(with = "packed_row")]
    pub row: RowBuf,
    pub activity: Vec<Activity>,
    pub label: f64,
    /// The prediction that it was served, in one number.
    pub served: Option<f64>,
    /// The rows that it stands for.
    pub weight: f32,
    /// When it was served and when it was learned, in events.
    pub moments: [u64; 2],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    #[serde(with = "serde_bytes")]
    packed: Vec<u8>,
    rows: u32,
    labels: u64,
    /// The labels that are still to be passed over.
    rest: u32,
    has_been_full: bool,
    /// The recent share of positive labels.
    positives: f32,
    /// Scratch space.
    #[serde(skip)]
    next: Labelled,
}

impl Sample {
    /// Counts a label. If its row is wanted, returns the rows that it stands for.
    #[inline]
    pub fn wants(&mut self, task: Task, label: f64) -> Option<f32> {
        self.labels = self.labels.wrapping_add(1);
        let mut chance = 1.0;
        if task == Task::Binary {
            self.positives += (label as f32 + 1e-6 - self.positives)
                / (self.labels as f32).clamp(1.0, SHARE_MEMORY);
            let own = if label == 1.0 { self.positives } else { 1.0 - self.positives };
            let other = (1.0 - own).max(1.0 / self.labels as f32);
            chance = (MOST_IMBALANCE * other / own).min(1.0);
        }
        let is_resting = self.rest > 0;
        self.rest = self.rest.saturating_sub(1);
        let is_drawn = || draw(7, self.labels as u32) as f32 <= chance * u32::MAX as f32;
        (!is_resting && is_drawn()).then(|| 1.0 / chance)
    }

    /// Keeps the row that `fill` writes. If a review is due, returns all, in the order of their labels.
    pub fn keep(&mut self, fill: impl FnOnce(&mut Labelled)) -> Option<Packed> {
        fill(&mut self.next);
        postcard::to_io(&self.next, &mut self.packed).expect("a vector takes any bytes");
        self.rows = self.rows.saturating_add(1);
        let is_full = self.rows >= MOST_ROWS || self.packed.len() >= MOST_BYTES;
        let has_doubled = self.rows >= FIRST_REVIEW && self.rows.is_power_of_two();
        let rows = self.rows;
        let bytes = if is_full {
            (self.rows, self.rest, self.has_been_full) = (0, REST, true);
            std::mem::take(&mut self.packed)
        } else {
            (has_doubled && !self.has_been_full).then(|| self.packed.clone())?
        };
        (rows >= FIRST_REVIEW).then_some(Packed { bytes, rows })
    }

    pub fn unpacked(&self) -> impl Iterator<Item = Labelled> {
        unpacked(&self.packed)
    }
}

/// The rows of a sample as they were at one time.
pub(crate) struct Packed {
    bytes: Vec<u8>,
    pub rows: u32,
}

impl Packed {
    pub fn unpacked(&self) -> impl Iterator<Item = Labelled> {
        unpacked(&self.bytes)
    }
}

fn unpacked(mut rest: &[u8]) -> impl Iterator<Item = Labelled> {
    std::iter::from_fn(move || {
        let row;
        (row, rest) = postcard::take_from_bytes(rest).ok()?;
        Some(row)
    })
}
