//! A row as the trees see it: the experts' margins, the target statistics, and its own columns.

use serde::{Deserialize, Serialize};

use crate::features::{Keys, LABEL_SPANS, Layout, MAX_KEYS, MAX_SOURCES, PER_KEY, SLOW_LABEL};
use crate::gbdt::{Input, Kind, MAX_COLUMNS};
use crate::trace::TabularTrace;

/// The filter's margin, which the recent trees start from.
pub(crate) const OFFSET: usize = 0;
const BASE: usize = 1;
const LONG_TERM: usize = 2;
/// For each key, a target encoding: how far its slowest mean is from that of all rows.
const FIRST_ENCODING: usize = 3;
const FIRST_STATISTIC: usize = FIRST_ENCODING + MAX_KEYS;
pub(crate) const FIRST_OWN: usize = FIRST_STATISTIC + MAX_KEYS * PER_KEY;
const _: () = assert!(FIRST_OWN + MAX_SOURCES <= MAX_COLUMNS);

/// In fewer rows, the target encodings are mostly noise.
const ROWS_FOR_ENCODINGS: usize = 8192;

/// Which trees are meant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// Reads the row, and no statistic that goes stale.
    #[default]
    LongTerm,
    /// Reads everything, and corrects the filter.
    Recent,
}

/// Fills in the columns that the long-term trees read, besides the row's own.
pub(crate) fn set_encodings(trace: &TabularTrace, values: &mut [f32]) {
    let statistics = trace.statistics();
    for (value, means) in values[FIRST_ENCODING..FIRST_STATISTIC].iter_mut().zip(statistics) {
        *value = means[SLOW_LABEL] - statistics[0][SLOW_LABEL];
    }
}

/// Fills in the rest. Margins are relative to the filter's, so that a trend keeps them in range.
pub(crate) fn set_recent(trace: &TabularTrace, values: &mut [f32]) {
    let filtered = trace.filtered();
    values[OFFSET] = trace.base + filtered;
    (values[BASE], values[LONG_TERM]) = (filtered, trace.long_term() - filtered);
    let by_key = values[FIRST_STATISTIC..FIRST_OWN].as_chunks_mut::<PER_KEY>().0;
    for (values, means) in by_key.iter_mut().zip(trace.statistics()) {
        *values = *means;
        values[..LABEL_SPANS].iter_mut().for_each(|mean| *mean -= filtered);
    }
}

/// What a fit to so many rows may read.
pub(crate) fn inputs(role: Role, rows: usize, layout: &Layout, keys: &Keys) -> Vec<Input> {
    let number = |place: usize| Input { place: place as u8, kind: Kind::Smooth };
    let mut inputs = layout.inputs(FIRST_OWN);
    match role {
        Role::LongTerm if rows < ROWS_FOR_ENCODINGS => {}
        Role::LongTerm => {
            let categorical = (0..keys.len()).filter(|&key| keys.has_many_categories(key, layout));
            inputs.extend(categorical.map(|key| number(FIRST_ENCODING + key)));
        }
        Role::Recent => {
            let margins = [OFFSET, BASE, LONG_TERM].into_iter();
            inputs.extend(margins.chain(FIRST_STATISTIC..FIRST_OWN).map(number));
        }
    }
    inputs
}
