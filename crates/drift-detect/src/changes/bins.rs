//! A window's values as small codes.

pub(super) const BINS: usize = 32;
pub(super) const MISSING: u8 = BINS as u8 - 1;
const OTHER: u8 = MISSING - 1;
const EDGES: usize = 7;

/// About `count` known values from all over the window, sorted.
pub(super) fn sample(values: &[f32], count: usize) -> Vec<f32> {
    // An even stride could fall in step with a cycle.
    let runs = values.chunks((values.len() / count).max(1)).enumerate();
    let picks = runs.map(|(at, run)| run[((at * 0x9e37 % 0x1_0000) * run.len()) >> 16]);
    let mut known: Vec<f32> = picks.filter(|value| !value.is_nan()).collect();
    known.sort_unstable_by(f32::total_cmp);
    known
}

/// Up to `most` of the commonest categories of a sample, in ascending order.
pub(super) fn commonest(sorted: &[f32], most: usize) -> Vec<f32> {
    let mut runs: Vec<&[f32]> = sorted.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let mut categories: Vec<f32> = runs.iter().take(most).map(|run| run[0]).collect();
    categories.sort_unstable_by(f32::total_cmp);
    categories
}

/// Codes that ascend with the values: octiles of numbers, or the commonest categories.
pub(super) fn codes(values: &[f32], is_categorical: bool) -> Vec<u8> {
    if is_categorical {
        let categories = commonest(&sample(values, 128), OTHER.into());
        let mut codes = or_missing(values, |_| OTHER);
        // A pass for each category has no branch to mispredict.
        for (own, category) in (0..).zip(categories) {
            let pairs = codes.iter_mut().zip(values);
            pairs.for_each(|(code, &value)| *code = if value == category { own } else { *code });
        }
        return codes;
    }
    let known = sample(values, 64);
    let edges: [f32; EDGES] = std::array::from_fn(|edge| {
        known.get((edge + 1) * known.len() / (EDGES + 1)).copied().unwrap_or(0.0)
    });
    // A value that is on an edge has a code of its own, as many may share it.
    let slack = slack([edges[0], edges[EDGES - 1]]);
    let edges = edges.map(|edge| [edge - slack, edge + slack]);
    or_missing(values, |value| {
        edges.iter().map(|&[low, high]| u8::from(high < value) + u8::from(low <= value)).sum()
    })
}

/// How far values between these ends may differ by rounding alone.
pub(super) fn slack([low, high]: [f32; 2]) -> f32 {
    (1e-4 * high - 1e-4 * low).max(16.0 * f32::EPSILON * low.abs().max(high.abs()))
}

#[inline]
pub(super) fn or_missing(values: &[f32], code: impl Fn(f32) -> u8) -> Vec<u8> {
    values.iter().map(|&value| if value.is_nan() { MISSING } else { code(value) }).collect()
}
