//! The part of a history that is kept with its forecasts, to be drawn.

use std::collections::BTreeMap;

use forecaster::Distribution;

use super::forecasts::{Past, Points};
use super::layout::Layout;
use super::targets::Wanted;

const SERIES_SHOWN: usize = 200;

/// The last so many `periods`.
pub(super) fn of(
    layout: &Layout<'_>,
    series: &[(Wanted, Vec<Distribution>)],
    periods: usize,
) -> Past {
    let labels = |place: usize| {
        let own = &layout.panel.series[place];
        let latest =
            own.labels.iter().zip(own.start..).skip(own.labels.len().saturating_sub(periods));
        latest
            .filter(|(_, period)| layout.grid.is_open(*period))
            .map(|(&label, period)| (period, label))
    };
    let timed = |place: usize, values: &mut dyn Iterator<Item = (i64, f64)>| -> Points {
        let clock = layout.clock(layout.rows[place]);
        values.filter_map(|(period, value)| Some((clock(period)?, value))).collect()
    };
    let (mut past, mut totals, mut latest) =
        (Past::default(), [BTreeMap::new(), BTreeMap::new()], 0);
    for (wanted, distributions) in series {
        if let Some(place) = wanted.place {
            if layout.panel.series[place].end() < layout.end {
                continue;
            }
            latest = place;
            labels(place)
                .filter(|it| !it.1.is_nan())
                .for_each(|(period, label)| *totals[0].entry(period).or_insert(0.0) += label);
        }
        wanted
            .targets
            .iter()
            .zip(distributions)
            .for_each(|(it, said)| *totals[1].entry(it.period).or_insert(0.0) += said.mean());
        past.series_in_total += 1;
    }
    past.totals = totals.map(|total| timed(latest, &mut total.into_iter()));
    let mut sizes: Vec<_> = series
        .iter()
        .map(|it| it.1.iter().map(|said| said.mean().abs()).sum::<f64>())
        .enumerate()
        .collect();
    sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shown = |&(at, _): &(usize, f64)| {
        (at, series[at].0.place.map(|place| timed(place, &mut labels(place))).unwrap_or_default())
    };
    past.shown = sizes.iter().take(SERIES_SHOWN).map(shown).collect();
    past
}
