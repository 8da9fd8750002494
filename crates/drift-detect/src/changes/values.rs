//! Columns whose values have moved.

use std::ops::Range;

use stream_core::Task;

use super::bins;
use super::figures::{describe, distance};
use super::history::{Column, History};
use super::step::SCALES;
use super::step::{BLOCKS, Series, Step, Unrest, caution, critical_surprise};
use super::{Finding, Watched};

const WARM_UP: u64 = 768;
/// A column's range is trusted once it has been steady for so many rows.
const ROWS_OF_A_RANGE: u64 = 1024;

pub(super) fn examine(history: &mut History, task: Task) -> Vec<Finding> {
    let (mut findings, columns) = (Vec::new(), history.columns.len());
    let come_in_runs = history.is_restless();
    for (at, scale) in (0..columns).flat_map(|at| (0..SCALES.len()).map(move |scale| (at, scale))) {
        let Column { key, steady_since, .. } = history.columns[at];
        let Some(window) = history.window(scale, steady_since) else { continue };
        let is_categorical = match key {
            Watched::Label => task != Task::Regression,
            _ => matches!(key, Watched::Category(_)),
        };
        let critical = critical_surprise(scale, columns);
        let has_range = history.count.saturating_sub(steady_since) >= ROWS_OF_A_RANGE;
        let column = &mut history.columns[at];
        let codes = bins::codes(&column.values[window.clone()], is_categorical);
        // Until a few windows have shown how restless a column is, only a fault counts.
        let is_restless = come_in_runs || column.is_restless();
        let caution = caution(is_restless || history.count < WARM_UP, scale);
        let usual = Unrest::at(&column.unrest, scale);
        let (mut step, scatter) =
            Series { codes: &codes, responses: &[], usual, caution }.find_step(critical);
        match &step {
            Some(step) if is_restless || (steady_since > 0 && !has_range) => {
                column.unrest[scale].record(step.size)
            }
            Some(_) => {}
            None => column.unrest[scale].record(scatter),
        }
        if scale == 0
            && step.is_none()
            && let Some(codes) = faults(column, &window, is_categorical, has_range)
        {
            let series = Series {
                codes: &codes,
                responses: &[],
                usual: column.unrest_of_faults,
                caution: 1.0,
            };
            let scatter;
            (step, scatter) = series.find_step(critical);
            step.is_none().then(|| column.unrest_of_faults.record(scatter));
        }
        let Some(Step { cut, surprise, .. }) = step else { continue };
        let rows_before = cut * window.len() / BLOCKS;
        let cut = window.start + rows_before;
        if !history.are_waits_settling(&window, cut) && !history.is_of_calendar(at, &window, cut) {
            let mut finding = history.finding(key, &window, cut, surprise);
            let values = &history.columns[at].values[window.clone()];
            let distance = distance(values, rows_before, is_categorical);
            describe(&mut finding, values.split_at(rows_before).into(), is_categorical, distance);
            findings.push(finding);
        }
        history.columns[at].steady_since = history.count_after(&window, cut);
    }
    findings
}

/// Whether each value is missing, unheard of or stuck, or sound; nothing if few are not. However much
/// a column wanders, this stays still until it breaks.
fn faults(
    column: &mut Column,
    window: &Range<usize>,
    is_categorical: bool,
    has_range: bool,
) -> Option<Vec<u8>> {
    let values = &column.values[window.clone()];
    let (oldest, latest) = (&values[..values.len() / 4], &values[values.len() * 3 / 4..]);
    let common = bins::sample(oldest, 32);
    let earlier_range = column.range;
    if let Some([low, high]) = bulk(&common) {
        let high = if is_categorical { oldest.iter().copied().fold(high, f32::max) } else { high };
        let [least, most] = column.range.unwrap_or([low, high]);
        column.range = Some([least.min(low), most.max(high)]);
    }
    let codes = match column.range.filter(|_| has_range) {
        // Categories are numbered as they first appear, so a new one is above the range.
        Some([_, most]) if is_categorical => {
            // Those that are new within the window count from its start, or an id would seem to step.
            let most = earlier_range.map_or(most, |[_, most]| most);
            let is_new = |value: f32| value > most;
            let latest_new = latest.iter().filter(|&&value| is_new(value)).count();
            bins::or_missing(values, |value| {
                u8::from(is_new(value) && 2 * latest_new > latest.len())
            })
        }
        Some(_) if let Some([low, high]) = collapse(&common, latest) => {
            bins::or_missing(values, |value| u8::from((low..=high).contains(&value)))
        }
        Some([least, most]) => {
            let margin = 0.5 * (most - least) + bins::slack([least, most]);
            bins::or_missing(values, |value| {
                u8::from(value < least - margin || value > most + margin)
            })
        }
        None => bins::or_missing(values, |_| 0),
    };
    let faults = codes.iter().filter(|&&code| code != 0).count();
    (faults >= values.len() / 8).then_some(codes)
}

/// The ends of the middle three quarters of a sorted sample.
fn bulk(sorted: &[f32]) -> Option<[f32; 2]> {
    let tail = sorted.len() / 8;
    Some([*sorted.get(tail)?, sorted[sorted.len() - 1 - tail]])
}

/// The narrow band to which a column of many values has shrunk, as when a sensor sticks.
fn collapse(earlier: &[f32], latest: &[f32]) -> Option<[f32; 2]> {
    let ([least, most], [low, high]) = (bulk(earlier)?, bulk(&bins::sample(latest, 32))?);
    let (is_varied, width) =
        (2 * earlier.chunk_by(|a, b| a == b).count() > earlier.len(), high - low);
    // A column that is mostly at its least, as rainfall is, is often there for long.
    (is_varied && earlier[0] < least && 50.0 * width < most - least)
        .then_some([low - width, high + width])
}
