//! From a row of the table to the row that the learner reads.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use stream_core::{Activity, Code, Derivations, Derived, Row, RowBuf};

use super::indices::{Indices, Name};
use crate::column::{Column, is_whole, number_in};
use crate::evidence::{Advice, FIRST_CODE_COLUMN, NewCode};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Deriver {
    pub found: Derivations,
    pub indices: Indices,
}

/// Scratch space for one row.
#[derive(Default)]
pub(super) struct Work {
    pub row: RowBuf,
    /// Its features that had no index, in the order in which they were lent the next ones.
    pub new: Vec<Name>,
}

impl Deriver {
    /// Whether rows reach the learner as they are.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.found.codes.is_empty() && self.found.measures.is_empty()
    }

    /// Builds the learner's row. A feature that has no index is lent the one that it would get.
    pub fn derive(&self, row: Row<'_>, activity: &[Activity], work: &mut Work) {
        let Work { row: out, new } = work;
        out.clear();
        new.clear();
        let mut index_of = |name: Name| {
            self.indices.find(name).unwrap_or_else(|| {
                new.push(name);
                self.indices.count() + new.len() as u32 - 1
            })
        };
        for mut feature in row.features().iter().copied() {
            feature.set_index(index_of(Name::Own(feature.index())));
            out.push_feature(feature);
        }
        row.missing().iter().for_each(|&index| out.push_missing(index_of(Name::Own(index))));
        for (code, column) in self.found.codes.iter().zip(FIRST_CODE_COLUMN..) {
            let value = number_in(row, code.feature).filter(|&value| is_whole(value));
            let index = value.map(|value| index_of(self.indices.code(code.feature, value as i64)));
            index.into_iter().for_each(|index| out.push_category(index, column));
        }
        for &measure in &self.found.measures {
            let index = index_of(Name::Derived(Derived::Measure(measure)));
            match measure.level_in(activity) {
                0 => out.push_missing(index),
                // A 1 would be taken for an indicator.
                level => out.push_number(index, f64::from(level) + 1.0),
            }
        }
    }

    /// The advice in the learner's terms.
    pub fn translate(&mut self, advice: &Advice) -> Advice {
        let Self { found, indices } = self;
        let index_of = |&measure| indices.find_or_add(Name::Derived(Derived::Measure(measure)));
        let activity: Vec<u32> = found.measures.iter().map(index_of).collect();
        let own = advice.columns.iter().filter_map(|&(column, evidence)| match column {
            Column::Number(index) => {
                Some((Column::Number(indices.find(Name::Own(index))?), evidence))
            }
            category => Some((category, evidence)),
        });
        let columns = activity.iter().map(|&index| (Column::Number(index), f32::MAX)).chain(own);
        Advice {
            keys: advice.keys.clone(),
            columns: columns.collect(),
            activity,
            new_codes: Vec::new(),
        }
    }

    /// The latest codes, one for each set of `values`.
    pub fn latest_codes(&mut self, values: &[BTreeSet<i64>]) -> Vec<NewCode> {
        let Self { found, indices } = self;
        let new = |((code, column), values): ((&Code, u32), &BTreeSet<i64>)| {
            let category =
                |&value| (value as f64, indices.find_or_add(indices.code(code.feature, value)));
            let categories = values.iter().map(category).collect();
            Some(NewCode { feature: indices.find(Name::Own(code.feature))?, column, categories })
        };
        let known = found.codes.len().saturating_sub(values.len());
        found
            .codes
            .iter()
            .zip(FIRST_CODE_COLUMN..)
            .skip(known)
            .zip(values)
            .filter_map(new)
            .collect()
    }
}
