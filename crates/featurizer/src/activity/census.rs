//! Which columns may name entities, and which hold amounts. No label is needed to tell.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use stream_core::Row;
use stream_core::math::ln_1p;

use crate::Column;
use crate::column::{Cells, number_in};

/// With fewer values than this, a column of numbers is neither.
const LEAST_DISTINCT: usize = 8;
/// Amounts are on a logarithmic scale down to this share of their median.
const LINEAR_BELOW: f64 = 1.0 / 16.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Amount {
    pub feature: u32,
    unit: f64,
}

impl Amount {
    pub fn is_sound(self) -> bool {
        self.unit > 0.0
    }

    pub fn in_row(self, row: Row<'_>) -> Option<f32> {
        let value = number_in(row, self.feature)?;
        Some(ln_1p((value.abs() / self.unit).min(f64::MAX)).copysign(value) as f32)
    }
}

/// The likeliest first: those with the most values, by turns of categories and of whole numbers.
pub(super) fn entities(columns: &[Cells]) -> Vec<Column> {
    let ranked = |is_kind: fn(&Cells) -> bool| {
        let mut own: Vec<_> = columns.iter().filter(|it| is_kind(it)).collect();
        own.sort_by_cached_key(|it| Reverse(it.distinct()));
        own.into_iter().map(|it| it.column).enumerate()
    };
    let categories = ranked(|it| matches!(it.column, Column::Category(_)) && it.distinct() > 1);
    let numbers = ranked(|it| {
        matches!(it.column, Column::Number(_)) && it.is_whole() && it.distinct() >= LEAST_DISTINCT
    });
    let mut all: Vec<_> = categories.chain(numbers).collect();
    all.sort_by_key(|&(rank, _)| rank);
    all.into_iter().map(|(_, column)| column).collect()
}

/// The likeliest first. Sums of money and sizes are positive and skewed, and ids are not skewed.
pub(super) fn amounts(columns: &[Cells]) -> Vec<Amount> {
    let scored = |cells: &Cells| {
        let (Column::Number(feature), known) = (cells.column, cells.known()) else { return None };
        if cells.distinct() < LEAST_DISTINCT {
            return None;
        }
        let [least, low, median, high] = [2, 10, 50, 90].map(|at| known[known.len() * at / 100].0);
        let skew = (high + low - 2.0 * median) / (high - low);
        let unit = if least > 0.0 { LINEAR_BELOW * median } else { high - low };
        let score = skew + f64::from(least > 0.0) + f64::from(!cells.is_whole()) / 2.0;
        (unit.is_normal() && score.is_finite()).then_some((score, Amount { feature, unit }))
    };
    let mut all: Vec<_> = columns.iter().filter_map(scored).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().map(|(_, amount)| amount).collect()
}
