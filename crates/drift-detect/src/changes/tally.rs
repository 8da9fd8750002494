//! Chi-squared tests between two stretches of a window.

use std::ops::Range;

use stream_core::math::ln;

use super::bins::BINS;

/// A bin of fewer rows is left out, as its statistic would have a heavy tail.
const LEAST_ROWS: f64 = 12.0;
const LEAST_ROWS_A_SIDE: f64 = 4.0;
/// A bin's variance is taken to be at least this share of the overall one.
const VARIANCE_FLOOR: f64 = 0.1;

#[derive(Clone, Copy, Default)]
pub(super) struct ChiSquared {
    pub value: f64,
    pub freedom: f64,
}

impl ChiSquared {
    pub fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, freedom: self.freedom + other.freedom }
    }

    /// Minus the logarithm of Chernoff's bound on the chance of so high a value.
    pub fn surprise(self) -> f64 {
        let Self { value, freedom } = self;
        let is_high = freedom > 0.0 && value > freedom;
        if is_high { 0.5 * (value - freedom - freedom * ln(value / freedom)) } else { 0.0 }
    }
}

/// For each bin: its rows, and the sums of a response and of its square.
type Sums = [[f64; 3]; BINS];

/// Running sums over the equal blocks of a window. With no response it tests how the rows are
/// spread over the bins, and otherwise how each response differs from bin to bin.
pub(super) struct Tally {
    series: Vec<Vec<Sums>>,
    has_responses: bool,
}

impl Tally {
    pub fn new(codes: &[u8], responses: &[Vec<f32>], blocks: usize) -> Self {
        let size = codes.len() / blocks;
        let running = |add: &dyn Fn(Range<usize>, &mut Sums)| {
            let mut sums = Vec::with_capacity(blocks + 1);
            sums.push([[0.0; 3]; BINS]);
            for block in 0..blocks {
                sums.push(sums[block]);
                add(block * size..(block + 1) * size, &mut sums[block + 1]);
            }
            sums
        };
        let count = |rows: Range<usize>, sums: &mut Sums| {
            codes[rows].iter().for_each(|&code| sums[usize::from(code) % BINS][0] += 1.0);
        };
        let of_response = |response: &Vec<f32>| {
            running(&|rows, sums| {
                for (&code, &value) in codes[rows.clone()].iter().zip(&response[rows]) {
                    let (bin, value) = (&mut sums[usize::from(code) % BINS], f64::from(value));
                    *bin = [bin[0] + 1.0, bin[1] + value, bin[2] + value * value];
                }
            })
        };
        let has_responses = !responses.is_empty();
        let series = match has_responses {
            true => responses.iter().map(of_response).collect(),
            false => vec![running(&count)],
        };
        Self { series, has_responses }
    }

    /// Tests the blocks from `start` to `cut` against those from there to `end`.
    pub fn contrast(&self, start: usize, cut: usize, end: usize) -> ChiSquared {
        let test = |running: &Vec<Sums>| {
            let between = |from: usize, to: usize, bin: usize| -> [f64; 3] {
                std::array::from_fn(|sum| running[to][bin][sum] - running[from][bin][sum])
            };
            let bins = (0..BINS)
                .filter(|&bin| running[end][bin][0] - running[start][bin][0] >= LEAST_ROWS)
                .map(|bin| [between(start, cut, bin), between(cut, end, bin)]);
            if self.has_responses { of_responses(bins) } else { of_counts(bins) }
        };
        let sum = self.series.iter().map(test).fold(ChiSquared::default(), ChiSquared::plus);
        // Several responses are classes, of which any one follows from the others.
        let count = self.series.len() as f64;
        let share = (count - 1.0).max(1.0) / count;
        ChiSquared { value: share * sum.value, freedom: share * sum.freedom }
    }
}

/// Pearson's test of homogeneity.
fn of_counts(bins: impl Iterator<Item = [[f64; 3]; 2]>) -> ChiSquared {
    let (mut before, mut after, mut squares, mut count) = (0.0, 0.0, 0.0, 0.0);
    for [[early, ..], [late, ..]] in bins {
        (before, after, count) = (before + early, after + late, count + 1.0);
        squares += late * late / (early + late);
    }
    if before == 0.0 || after == 0.0 {
        return ChiSquared::default();
    }
    let share = after / (before + after);
    ChiSquared { value: (squares - after * share) / (share * (1.0 - share)), freedom: count - 1.0 }
}

/// Cochran's test of whether the response moved by the same amount in every bin.
fn of_responses(bins: impl Iterator<Item = [[f64; 3]; 2]> + Clone) -> ChiSquared {
    let add = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let variance = |[rows, sum, squares]: [f64; 3]| (squares - sum * sum / rows) / (rows - 1.0);
    let floor = VARIANCE_FLOOR * variance(bins.clone().flatten().fold([0.0; 3], add));
    let (mut weights, mut sum, mut squares, mut count) = (0.0, 0.0, 0.0, 0.0);
    for [early, late] in bins.filter(|[early, late]| early[0].min(late[0]) >= LEAST_ROWS_A_SIDE) {
        let pooled = variance(add(early, late)).max(floor) * (1.0 / early[0] + 1.0 / late[0]);
        let weight = 1.0 / pooled.max(variance(early) / early[0] + variance(late) / late[0]);
        let step = late[1] / late[0] - early[1] / early[0];
        (weights, count) = (weights + weight, count + 1.0);
        (sum, squares) = (sum + weight * step, squares + weight * step * step);
    }
    let value = squares - sum * sum / weights;
    if value.is_finite() {
        ChiSquared { value, freedom: count - 1.0 }
    } else {
        ChiSquared::default()
    }
}
