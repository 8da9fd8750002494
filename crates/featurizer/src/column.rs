//! The columns of a table, as a sparse row shows them.

use serde::{Deserialize, Serialize};
use stream_core::{Feature, Row};

/// Beyond this, a float no longer tells one whole number from the next.
const MAX_WHOLE: f64 = (1_u64 << 62) as f64;

/// A column of numbers by the index of its feature, or one of categories by its own number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Column {
    /// Zero where a row lacks it.
    Number(u32),
    /// Its values are the identities of its categories.
    Category(u32),
}

impl Column {
    /// The column of a feature, and its value there. A part of the calendar has none.
    #[inline]
    pub(crate) fn of(feature: Feature) -> Option<(Self, f64)> {
        match feature.category_of() {
            Some(column) => Some((Self::Category(column), feature.identity() as f64)),
            None if feature.season().is_some() => None,
            None => Some((Self::Number(feature.index()), feature.value())),
        }
    }

    /// The feature that a row has in it.
    #[inline]
    pub(crate) fn feature_in(self, row: Row<'_>) -> Option<Feature> {
        row.features().iter().copied().find(|feature| match self {
            Self::Number(index) => feature.index() == index,
            Self::Category(column) => feature.category_of() == Some(column),
        })
    }
}

/// The number in the column of this index, unless it is missing.
#[inline]
pub(crate) fn number_in(row: Row<'_>, index: u32) -> Option<f64> {
    let absent = || (!row.missing().contains(&index)).then_some(0.0);
    Column::Number(index).feature_in(row).map(Feature::value).or_else(absent)
}

#[inline]
pub(crate) fn is_whole(value: f64) -> bool {
    value.abs() < MAX_WHOLE && value as i64 as f64 == value
}

/// The cells of one column in some rows, in the order of their values. Missing ones are NaN.
pub(crate) struct Cells {
    pub column: Column,
    /// Each with the place of its row. A zero and an absent category have no cell.
    pub cells: Vec<(f64, u32)>,
}

impl Cells {
    /// Every column that has at least so many cells, in their own order.
    pub fn of_each<'a>(rows: impl Iterator<Item = Row<'a>>, least: usize) -> Vec<Self> {
        let mut columns = foldhash::HashMap::<Column, Vec<(f64, u32)>>::default();
        for (row, at) in rows.zip(0..) {
            let missing = row.missing().iter().map(|&index| (Column::Number(index), f64::NAN));
            for (column, value) in
                row.features().iter().copied().filter_map(Column::of).chain(missing)
            {
                columns.entry(column).or_default().push((value, at));
            }
        }
        let common = columns.into_iter().filter(|(_, cells)| cells.len() >= least);
        let mut all: Vec<Self> = common.map(|(column, cells)| Self { column, cells }).collect();
        all.iter_mut().for_each(|it| it.cells.sort_by(|a, b| a.0.total_cmp(&b.0)));
        all.sort_unstable_by_key(|it| it.column);
        all
    }

    /// The cells that are not missing.
    pub fn known(&self) -> &[(f64, u32)] {
        &self.cells[..self.cells.partition_point(|cell| !cell.0.is_nan())]
    }

    pub fn distinct(&self) -> usize {
        self.known().chunk_by(|a, b| a.0 == b.0).count()
    }

    pub fn is_whole(&self) -> bool {
        self.known().iter().all(|cell| is_whole(cell.0))
    }

    /// The same with a cell for each of so many rows: a zero, or for no category, a missing one.
    pub fn filled(&self, rows: usize) -> Self {
        let mut lacks = vec![true; rows];
        self.cells.iter().for_each(|cell| lacks[cell.1 as usize] = false);
        let value = if matches!(self.column, Column::Number(_)) { 0.0 } else { f64::NAN };
        let absent = (0..).zip(lacks).filter(|it| it.1).map(|(at, _)| (value, at));
        let (below, above) = self
            .cells
            .split_at(self.cells.partition_point(|cell| cell.0.total_cmp(&value).is_le()));
        let cells = below.iter().copied().chain(absent).chain(above.iter().copied()).collect();
        Self { column: self.column, cells }
    }

    /// The runs of cells of one value. The missing ones are the last.
    pub fn by_value(&self) -> impl Iterator<Item = &[(f64, u32)]> {
        self.cells.chunk_by(|a, b| a.0.to_bits() == b.0.to_bits())
    }

    /// Categories by value, and numbers in runs of at least `size` cells that part no equal ones.
    pub fn bins(&self, size: usize) -> impl Iterator<Item = &[(f64, u32)]> {
        let size = if matches!(self.column, Column::Number(_)) { size.max(1) } else { 1 };
        let (mut rest, missing) = self.cells.split_at(self.known().len());
        let known = std::iter::from_fn(move || {
            let last = rest.get(size - 1).or(rest.last())?.0;
            rest.split_off(..rest.partition_point(|cell| cell.0 <= last))
        });
        known.chain(Some(missing).filter(|cells| !cells.is_empty()))
    }
}
