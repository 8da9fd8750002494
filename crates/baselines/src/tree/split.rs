//! The tests that a node can make, and the search for the best.

use serde::{Deserialize, Serialize};
use stream_core::Row;

use crate::bayes::{Classes, Normal, Statistics};

/// Thresholds tried for each number, evenly spaced inside its range.
pub(crate) const THRESHOLDS: u32 = 10;
/// Two branches must each get more than this share of the weight.
pub(crate) const MIN_SHARE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Test {
    /// Branch 0 up to the threshold, and branch 1 above it. A missing value takes the heavier.
    Number { index: u32, threshold: f64, missing_is_above: bool },
    /// A branch for each of the sorted categories, and a last one for any other, or none.
    Column { column: u32, categories: Vec<u32> },
}

impl Test {
    pub fn branches(&self) -> usize {
        match self {
            Self::Number { .. } => 2,
            Self::Column { categories, .. } => categories.len() + 1,
        }
    }

    #[inline]
    pub fn branch(&self, row: Row<'_>) -> usize {
        let mut features = row.features().iter();
        match self {
            Self::Number { index, threshold, missing_is_above } => {
                usize::from(match features.find(|feature| feature.index() == *index) {
                    Some(feature) => feature.value() > *threshold,
                    None if row.missing().contains(index) => *missing_is_above,
                    None => 0.0 > *threshold,
                })
            }
            Self::Column { column, categories } => features
                .find(|feature| feature.category_of() == Some(*column))
                .and_then(|feature| categories.binary_search(&feature.index()).ok())
                .unwrap_or(categories.len()),
        }
    }
}

/// A test, with what it would do to the rows so far.
pub(crate) struct Split<C = Classes> {
    pub test: Test,
    /// Information gain, in bits a row.
    pub gain: f64,
    /// The estimated classes of each branch.
    pub branches: Vec<C>,
}

/// The best split, and its lead in gain over the best on any other feature.
pub(super) fn best_split(statistics: &Statistics) -> Option<(Split, f64)> {
    let seen = statistics.classes();
    if !seen.is_mixed() {
        return None;
    }
    let (mut best, mut runner_up) = (None::<Split>, 0.0_f64);
    let mut offer = |gain: f64, describe: &dyn Fn() -> (Test, Vec<Classes>)| {
        let best_gain = best.as_ref().map_or(0.0, |split| split.gain);
        runner_up = runner_up.max(gain.min(best_gain));
        if gain > best_gain {
            let (test, branches) = describe();
            best = Some(Split { test, gain, branches });
        }
    };
    // Leaving out the rare numbers, which cannot fill a branch, keeps a wide leaf cheap.
    for (index, normals) in statistics.numbers(MIN_SHARE * seen.total()) {
        let Some((saved, threshold, sides)) = best_threshold(normals) else { continue };
        let missing_is_above = sides[1].total() > sides[0].total();
        offer(saved / seen.total(), &|| {
            (Test::Number { index, threshold, missing_is_above }, sides.to_vec())
        });
    }
    for group in statistics.categories().chunk_by(|a, b| a.0 == b.0) {
        let branches = group.iter().map(|&(_, _, classes)| classes);
        let whole = branches.clone().fold(Classes::default(), Classes::plus);
        let Some(left) = information_left(branches.clone(), whole) else { continue };
        offer((whole.information() - left) / seen.total(), &|| {
            let categories = group.iter().map(|&(_, index, _)| index).collect();
            // The last branch starts as one row of the usual mix.
            let other = seen.as_one_row();
            (
                Test::Column { column: group[0].0, categories },
                branches.clone().chain([other]).collect(),
            )
        });
    }
    best.map(|split| {
        let lead = split.gain - runner_up;
        (split, lead)
    })
}

/// The bits that the best threshold saves, that threshold, and the classes on each side of it.
fn best_threshold(normals: [Normal; 2]) -> Option<(f64, f64, [Classes; 2])> {
    let [no, yes] = normals;
    let whole = Classes([no.weight, yes.weight]);
    let (min, max) = (no.min.min(yes.min), no.max.max(yes.max));
    let step = (max - min) / f64::from(THRESHOLDS + 1);
    let candidates = (1..=THRESHOLDS).filter_map(|position| {
        let threshold = min + step * f64::from(position);
        let below = Classes(normals.map(|normal| weight_up_to(normal, threshold)));
        let sides = [below, whole.minus(below)];
        Some((information_left(sides.into_iter(), whole)?, threshold, sides))
    });
    let (left, threshold, sides) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((whole.information() - left, threshold, sides))
}

pub(crate) fn weight_up_to(normal: Normal, threshold: f64) -> f64 {
    if threshold < normal.min {
        0.0
    } else if threshold >= normal.max {
        normal.weight
    } else {
        let scale = (2.0 * normal.variance).max(f64::MIN_POSITIVE).sqrt();
        0.5 * normal.weight * libm::erfc((normal.mean - threshold) / scale)
    }
}

/// The bits still needed for the labels after a split, unless it is too lopsided.
fn information_left(
    branches: impl Iterator<Item = Classes> + Clone,
    whole: Classes,
) -> Option<f64> {
    let filled = branches.clone().filter(|branch| branch.total() > MIN_SHARE * whole.total());
    (filled.count() >= 2).then(|| branches.map(Classes::information).sum())
}
