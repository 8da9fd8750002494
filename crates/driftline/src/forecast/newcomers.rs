//! Forecasts of series that have no history.

use std::collections::BTreeMap;

use forecaster::Distribution;

use super::layout::Layout;

/// A new series gets the distribution of the latest labels of those that share one of
/// its keys. The key is the one whose series are most alike, such as the product and not the store.
pub(super) struct Newcomers<'a> {
    by_key: Vec<(usize, BTreeMap<&'a str, Distribution>)>,
    of_all: Distribution,
}

impl<'a> Newcomers<'a> {
    pub fn new(layout: &Layout<'a>) -> Self {
        let latest = |place: usize| {
            layout.panel.series[place]
                .labels
                .iter()
                .rev()
                .filter(|it| !it.is_nan())
                .take(12)
                .copied()
        };
        let of_key = |key: usize| {
            let mut labels = BTreeMap::<_, Vec<_>>::new();
            layout.rows.iter().enumerate().for_each(|(place, rows)| {
                labels.entry(&*rows.keys[key]).or_default().extend(latest(place))
            });
            let scatter = |labels: &Vec<f64>| {
                let mean = labels.iter().sum::<f64>() / labels.len() as f64;
                labels.iter().map(|it| (it - mean).abs()).sum::<f64>()
            };
            (
                labels.values().map(scatter).sum::<f64>(),
                key,
                labels
                    .into_iter()
                    .map(|(name, own)| (name, Distribution::of_sample(own)))
                    .collect(),
            )
        };
        let mut by_key: Vec<_> = (0..layout.rows[0].keys.len()).map(of_key).collect();
        by_key.sort_by(|a, b| a.0.total_cmp(&b.0));
        let by_key = by_key.into_iter().map(|(_, key, own)| (key, own)).collect();
        Self {
            by_key,
            of_all: Distribution::of_sample((0..layout.rows.len()).flat_map(latest).collect()),
        }
    }

    pub fn forecast(&self, keys: &[String]) -> Distribution {
        self.by_key
            .iter()
            .find_map(|(key, own)| own.get(&*keys[*key]).copied())
            .unwrap_or(self.of_all)
    }
}
