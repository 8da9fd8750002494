//! What a model that has had only tables expects of its first records.

use stream_core::{Feature, RowBuf};

use super::census::FIRST_BLOCK_END;
use super::{Key, Schema};
use crate::kind::Kind;

/// A number that a table has as zero more often than this may well be left out for being zero.
const MOST_ZEROS: f64 = 0.1;

impl Schema {
    /// Whether it has had any record, and so needs nothing to be presumed.
    #[inline]
    pub fn has_had_records(&self) -> bool {
        self.census.records > 0
    }

    /// Judges what records will have by a `sample` of the so many `rows` that tables have given.
    pub fn presume_columns(&mut self, sample: &[RowBuf], rows: u64) {
        if self.has_had_records() || rows < FIRST_BLOCK_END || sample.is_empty() {
            return;
        }
        let mut numbers = foldhash::HashMap::<u32, (usize, bool)>::default();
        let mut categories = vec![0; self.group_count as usize];
        for row in sample.iter().map(RowBuf::as_row) {
            let groups = row.features().iter().filter_map(|feature| feature.category_of());
            for group in groups {
                categories.get_mut(group as usize).into_iter().for_each(|rows| *rows += 1);
            }
            let values = row.features().iter().map(|&own: &Feature| (own.index(), own.value()));
            for (index, value) in values.chain(row.missing().iter().map(|&it| (it, f64::NAN))) {
                let (rows, is_quantity) = numbers.entry(index).or_default();
                (*rows, *is_quantity) = (*rows + 1, *is_quantity || value != 1.0);
            }
        }
        let is_expected = |&at: &usize| match (&self.columns[at], sample.len()) {
            (column, _) if column.rank != at as u64 => false,
            (column, all) if column.kind == Kind::Categorical => {
                column.group.is_some_and(|group| categories[group as usize] == all)
            }
            (column, all) => (self.find(Key::Name(column.name.as_bytes())))
                .and_then(|index| numbers.get(&index))
                .is_some_and(|&(rows, is_quantity)| {
                    is_quantity && (all - rows) as f64 <= MOST_ZEROS * all as f64
                }),
        };
        self.census.expected = (0..self.columns.len()).filter(is_expected).collect();
    }
}
