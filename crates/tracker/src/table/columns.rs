//! A row as the trees see it: the experts' margins, then the history, then the row's own columns.

use super::forests::Role;
use super::history::{LABEL_SPANS, PER_KEY, SLOW_LABEL};
use super::keys::{Keys, MAX_KEYS};
use super::layout::{self, Layout, Source};
use super::served::Served;
use crate::boosting::{Input, Kind, MAX_COLUMNS};

/// The filter's margin, which the recent trees start from.
pub(super) const OFFSET: usize = 0;
const BASE: usize = 1;
const LASTING: usize = 2;
/// For each key, how far its slowest mean is from that of all rows.
const FIRST_STANDING: usize = 3;
const FIRST_HISTORY: usize = FIRST_STANDING + MAX_KEYS;
pub(super) const FIRST_OWN: usize = FIRST_HISTORY + MAX_KEYS * PER_KEY;
const _: () = assert!(FIRST_OWN + layout::MAX_COLUMNS <= MAX_COLUMNS);

/// In fewer rows, the standings of groups are mostly noise.
const ROWS_FOR_STANDINGS: usize = 8192;

/// Fills in the columns that the lasting trees read, besides the row's own.
pub(super) fn set_standings(served: &Served, values: &mut [f32]) {
    let history = served.history();
    for (value, means) in values[FIRST_STANDING..FIRST_HISTORY].iter_mut().zip(history) {
        *value = means[SLOW_LABEL] - history[0][SLOW_LABEL];
    }
}

/// Fills in the rest. Margins are relative to the filter's, so that a trend keeps them in range.
pub(super) fn set_recent(served: &Served, values: &mut [f32]) {
    let filtered = served.filtered();
    values[OFFSET] = served.base + filtered;
    (values[BASE], values[LASTING]) = (filtered, served.lasting() - filtered);
    let by_key = values[FIRST_HISTORY..FIRST_OWN].as_chunks_mut::<PER_KEY>().0;
    for (values, means) in by_key.iter_mut().zip(served.history()) {
        *values = *means;
        values[..LABEL_SPANS].iter_mut().for_each(|mean| *mean -= filtered);
    }
}

/// What a fit to so many rows may read.
pub(super) fn inputs(role: Role, rows: usize, layout: &Layout, keys: &Keys) -> Vec<Input> {
    let number = |place: usize| Input { place: place as u8, kind: Kind::Smooth };
    let mut inputs = own_inputs(layout, FIRST_OWN);
    match role {
        Role::Lasting if rows < ROWS_FOR_STANDINGS => {}
        Role::Lasting => {
            let categorical = (0..keys.len()).filter(|&key| keys.has_many_categories(key, layout));
            inputs.extend(categorical.map(|key| number(FIRST_STANDING + key)));
        }
        Role::Recent => {
            inputs.extend(
                [OFFSET, BASE, LASTING].into_iter().chain(FIRST_HISTORY..FIRST_OWN).map(number),
            );
        }
    }
    inputs
}

/// The layout's columns, if they start at the place `first`.
pub(crate) fn own_inputs(layout: &Layout, first: usize) -> Vec<Input> {
    let input = |(source, place): (&Source, usize)| Input {
        place: place as u8,
        kind: if matches!(source, Source::Category(_)) { Kind::Category } else { Kind::Number },
    };
    layout.sources().iter().zip(first..).map(input).collect()
}
