//! The features of one row.

use serde::{Deserialize, Serialize};

use crate::math::mix;
use crate::{Activity, Season};

/// A number other than zero, or the category that a column takes in this row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    index: u32,
    /// The categorical column, a season's code, or `NUMERIC`. It fills what would otherwise be padding.
    column: u32,
    value: f64,
}

const NUMERIC: u32 = u32::MAX;
/// A categorical column's number has so many bits, and its tag is above them.
const COLUMN_BITS: u32 = 21;

impl Feature {
    /// The largest magnitude that [`Row::tame`] lets through. An `f64` sum that has absorbed a
    /// value much above it no longer registers a step of 1.
    pub const TAME_LIMIT: f64 = 1e15;

    /// The feature's position in a model. Each category of a column has its own.
    #[inline]
    pub fn index(self) -> u32 {
        self.index
    }

    /// Moves the feature to another position.
    #[inline]
    pub fn set_index(&mut self, index: u32) {
        self.index = index;
    }

    /// Finite and never zero; 1 for a category.
    #[inline]
    pub fn value(self) -> f64 {
        self.value
    }

    /// For a category, the column that it belongs to. A row has at most one category per column.
    #[inline]
    pub fn category_of(self) -> Option<u32> {
        (self.column != NUMERIC && self.season().is_none())
            .then_some(self.column % (1 << COLUMN_BITS))
    }

    /// A column's number for [`RowBuf::push_category`], with a tag that tells apart the categories
    /// which share an index.
    #[inline]
    pub fn tagged(column: u32, tag: u8) -> u32 {
        column | u32::from(tag) << COLUMN_BITS
    }

    /// For a category, its index with its tag.
    #[inline]
    pub fn identity(self) -> u64 {
        u64::from(self.column >> COLUMN_BITS) << 32 | u64::from(self.index)
    }

    /// For the indicator of an hour, a weekday or a month, its place in the calendar.
    #[inline]
    pub fn season(self) -> Option<Season> {
        Season::from_code(self.column)
    }
}

/// A sparse row, borrowed from a [`RowBuf`] or a [`Batch`](crate::Batch).
///
/// A zero is an absent feature. Indices are distinct, in no particular order, and count up from 0
/// with few gaps, because models keep their state in arrays. The bias is not part of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row<'a> {
    pub(crate) features: &'a [Feature],
    pub(crate) missing: &'a [u32],
    pub(crate) activity: &'a [Activity],
}

impl<'a> Row<'a> {
    /// The features that are present.
    #[inline]
    pub fn features(self) -> &'a [Feature] {
        self.features
    }

    /// The features within [`Feature::TAME_LIMIT`]. Learners that sum raw values use these, so
    /// that one value of 1e308 neither overflows nor drowns all later rows.
    #[inline]
    pub fn tame(self) -> impl Iterator<Item = Feature> + Clone + 'a {
        let is_tame = |feature: &Feature| feature.value.abs() <= Feature::TAME_LIMIT;
        self.features.iter().copied().filter(is_tame)
    }

    /// The numeric features whose value is unknown, as opposed to zero.
    #[inline]
    pub fn missing(self) -> &'a [u32] {
        self.missing
    }

    /// What its entities had done before it. Only `auto` reads this.
    #[inline]
    pub fn activity(self) -> &'a [Activity] {
        self.activity
    }

    /// The same row, with that activity.
    #[inline]
    pub fn with_activity(self, activity: &'a [Activity]) -> Self {
        Self { activity, ..self }
    }

    /// How many features it holds, present or missing.
    #[inline]
    pub fn size(self) -> usize {
        self.features.len() + self.missing.len()
    }

    /// Mixes its present features into a hash.
    #[inline]
    pub fn mix_into(self, hash: u64) -> u64 {
        self.features.iter().map(|it| it.value.to_bits() ^ u64::from(it.index)).fold(hash, mix)
    }

    /// Where the stream's clock stands in each cycle, without the seasons of other dates.
    #[inline]
    pub fn clock_seasons(self) -> impl DoubleEndedIterator<Item = Season> + 'a {
        let seasons = self.features.iter().filter_map(|feature| feature.season());
        seasons.filter(|season| season.column() < Season::FIRST_OTHER_DATE)
    }

    /// One more than the largest index that the row mentions.
    pub fn width(self) -> usize {
        let present = self.features.iter().map(|feature| feature.index);
        let largest = present.chain(self.missing.iter().copied()).max();
        largest.map_or(0, |index| index as usize + 1)
    }
}

/// An owned, reusable row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowBuf {
    pub(crate) features: Vec<Feature>,
    pub(crate) missing: Vec<u32>,
    #[serde(skip)]
    activity: Vec<Activity>,
}

impl RowBuf {
    /// A row whose feature `i` is `values[i]`.
    pub fn from_dense(values: &[f64]) -> Self {
        let mut row = Self::default();
        row.set_dense(values);
        row
    }

    /// Replaces the contents, so that feature `i` is `values[i]`.
    #[inline]
    pub fn set_dense(&mut self, values: &[f64]) {
        self.clear();
        for (index, &value) in (0..).zip(values) {
            self.push_number(index, value);
        }
    }

    /// Replaces the contents with a copy of `row`, reusing the allocation.
    #[inline]
    pub fn copy_from(&mut self, row: Row<'_>) {
        self.clear();
        self.extend(row);
    }

    /// Adds all of `row`, which must share no index with what is there.
    #[inline]
    pub fn extend(&mut self, row: Row<'_>) {
        self.features.extend_from_slice(row.features);
        self.missing.extend_from_slice(row.missing);
        self.activity.extend_from_slice(row.activity);
    }

    /// Adds a feature of another row.
    #[inline]
    pub fn push_feature(&mut self, feature: Feature) {
        self.features.push(feature);
    }

    /// Adds a number. Zero adds nothing, and a value that is not finite counts as missing.
    #[inline]
    pub fn push_number(&mut self, index: u32, value: f64) {
        if !value.is_finite() {
            self.missing.push(index);
        } else if value != 0.0 {
            self.features.push(Feature { index, column: NUMERIC, value });
        }
    }

    #[inline(always)]
    pub(crate) fn extend_numbers(
        &mut self,
        numbers: impl Iterator<Item = (u32, f64)>,
    ) -> &mut [Feature] {
        let start = self.features.len();
        self.features.extend(numbers.map(|(index, value)| Feature {
            index,
            column: NUMERIC,
            value,
        }));
        &mut self.features[start..]
    }

    /// Adds the category that `column` takes.
    #[inline]
    pub fn push_category(&mut self, index: u32, column: u32) {
        self.features.push(Feature { index, column, value: 1.0 });
    }

    /// Adds the indicator of a season. To most learners it is a number like any other.
    #[inline]
    pub fn push_season(&mut self, index: u32, season: Season) {
        self.features.push(Feature { index, column: season.code(), value: 1.0 });
    }

    /// Marks a numeric feature as unknown.
    #[inline]
    pub fn push_missing(&mut self, index: u32) {
        self.missing.push(index);
    }

    /// Empties the row and keeps its allocation.
    #[inline]
    pub fn clear(&mut self) {
        self.features.clear();
        self.missing.clear();
        self.activity.clear();
    }

    /// Borrows the row.
    #[inline]
    pub fn as_row(&self) -> Row<'_> {
        Row { features: &self.features, missing: &self.missing, activity: &self.activity }
    }
}

impl From<Row<'_>> for RowBuf {
    fn from(row: Row<'_>) -> Self {
        Self {
            features: row.features.to_vec(),
            missing: row.missing.to_vec(),
            activity: row.activity.to_vec(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_are_absent_and_nan_is_missing() {
        let row = RowBuf::from_dense(&[0.0, 2.5, f64::NAN, -0.0, 1e308]);
        let indices: Vec<_> = row.as_row().features().iter().map(|f| f.index()).collect();
        assert_eq!(indices, [1, 4]);
        assert_eq!(row.as_row().missing(), [2]);
        assert_eq!(row.as_row().tame().count(), 1);
        assert_eq!(row.as_row().width(), 5);
    }
}
