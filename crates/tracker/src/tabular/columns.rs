//! A row as the trees see it: the experts' margins, the target statistics, and its own columns.

use serde::{Deserialize, Serialize};

use stream_core::{Row, Season};

use crate::features::{
    Keys, LABEL_SPANS, Layout, MAX_KEYS, MAX_SOURCES, PER_KEY, SLOW_LABEL, Source,
};
use crate::gbdt::{Input, Kind, MAX_COLUMNS};
use crate::trace::TabularTrace;

/// The filter's margin, which the recent trees start from.
pub(crate) const OFFSET: usize = 0;
pub(crate) const BASE: usize = 1;
const LONG_TERM: usize = 2;
/// The batch model reads no margins, and has in this place how late in the window a row is.
pub(crate) const PERIOD: usize = LONG_TERM;
/// For each key, a target encoding: how far its slowest mean is from that of all rows.
const FIRST_ENCODING: usize = 3;
/// The first key has all rows and so no encoding. In its place is the month, from 1, which only the
/// batch model reads: the others would learn the present month from its quickest labels alone.
pub(crate) const MONTH: usize = FIRST_ENCODING;
const FIRST_STATISTIC: usize = FIRST_ENCODING + MAX_KEYS;
pub(crate) const FIRST_OWN: usize = FIRST_STATISTIC + MAX_KEYS * PER_KEY;
/// The columns that only the recent trees read, but for the margins.
pub(crate) const STATISTICS: std::ops::Range<usize> = FIRST_STATISTIC..FIRST_OWN;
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

/// Replaces `values` with the row's own columns and its month, and zeros for the rest.
pub(crate) fn lay_out(row: Row<'_>, layout: &Layout, values: &mut Vec<f32>) {
    values.clear();
    values.resize(FIRST_OWN, 0.0);
    layout.lay_out(row, values);
    if layout.has_clock() {
        let month = row.clock_seasons().find_map(Season::month);
        values[MONTH] = month.map_or(0.0, |month| f32::from(month + 1));
    }
}

/// Fills in the columns that the long-term trees read, besides the row's own.
pub(crate) fn set_encodings(trace: &TabularTrace, values: &mut [f32]) {
    let statistics = trace.statistics();
    for (value, means) in values[FIRST_ENCODING..FIRST_STATISTIC].iter_mut().zip(statistics).skip(1)
    {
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

/// What the batch model may read, but for the clock's month. A target encoding is not among them: it
/// carries the level of the latest labels, which a batch outlives.
pub(crate) fn batch_inputs(layout: &Layout) -> Vec<Input> {
    let is_month = |it: &Source| it.is_of_clock() && matches!(it, Source::Month(_));
    let inputs = layout.inputs(FIRST_OWN).into_iter().zip(layout.sources());
    inputs.filter(|(_, source)| !is_month(source)).map(|(input, _)| input).collect()
}
