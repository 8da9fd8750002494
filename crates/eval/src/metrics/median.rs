//! The error of always giving the median label, which no constant beats in absolute error.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Labels share a bin if they agree in their first nine bits.
const DROPPED_BITS: u32 = 44;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bin {
    rows: f64,
    sum: f64,
    ends: [f64; 2],
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct LabelBins(BTreeMap<i32, Bin>);

impl LabelBins {
    /// Adds a label, or with -1 `times` takes it out.
    pub fn add(&mut self, label: f64, times: f64) {
        let size = (label.abs().to_bits() >> DROPPED_BITS) as i32;
        let empty = Bin { rows: 0.0, sum: 0.0, ends: [label; 2] };
        let bin = self.0.entry(if label < 0.0 { -size } else { size }).or_insert(empty);
        (bin.rows, bin.sum) = (bin.rows + times, bin.sum + times * label);
        bin.ends = [bin.ends[0].min(label), bin.ends[1].max(label)];
    }

    /// Nothing unless it has all so many `rows`, and the bins give it to within 1%.
    pub fn median_mae(&self, rows: f64) -> Option<f64> {
        let bins = || self.0.values().filter(|bin| bin.rows > 0.0);
        let mut below = 0.0;
        let middle = bins().find(|bin| {
            below += bin.rows;
            2.0 * below >= rows
        })?;
        let median = middle.sum / middle.rows;
        let total: f64 = bins().map(|bin| (bin.sum - bin.rows * median).abs()).sum();
        let is_exact = middle.rows * (middle.ends[1] - middle.ends[0]) <= 0.01 * total;
        (is_exact && bins().map(|bin| bin.rows).sum::<f64>() == rows).then_some(total / rows)
    }
}
