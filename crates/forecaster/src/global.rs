//! Boosted trees over all series, which correct each one's own forecast and give its quantiles.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stream_core::math::mix;
use tracker::QuantileTrees;

use crate::blend::{Blend, Errors};
use crate::examples::{Examples, Source};
use crate::local::Setting;
use crate::outlook::{Prospect, Track};
use crate::{Distribution, Panel, Series, cycles};

/// The steps are blended in so many groups.
const GROUPS: usize = 3;
/// The share of each series, at its end, on which trees are tried that have learned from the rest.
const HELD_OUT: f32 = 0.2;
const MOST_TREES: f32 = 300.0;
/// The labels of the smallest leaf.
const LEAST_LEAF: f32 = 30.0;
/// The trees are fitted again before the series have grown by one part in so many.
const FITS_IN_A_HISTORY: usize = 32;

/// What is learned from all series together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlobalModel {
    /// A hash of all that it was fitted to.
    fingerprint: u64,
    setting: Setting,
    errors: Errors,
    trees: QuantileTrees,
    blends: [Blend; GROUPS],
}

/// The period before which the labels are fitted to. It moves in fixed strides, so most updates
/// keep their trees, and one long run has the trees of many short ones.
fn cut_of(panel: &Panel) -> i64 {
    let mut lengths: Vec<_> = panel.series.iter().map(|it| it.labels.len()).collect();
    lengths.sort_unstable();
    let usual = lengths.get(lengths.len() / 2).copied().unwrap_or(0);
    let end = panel.series.iter().map(Series::end).max().unwrap_or(0);
    end - end.rem_euclid(1 << (usual / FITS_IN_A_HISTORY).max(1).ilog2())
}

fn fingerprint_of(panel: &Panel, cut: i64, steps: usize) -> u64 {
    let of_series = |series: &Series| {
        let length = series.length_before(cut);
        let labels = series.labels[..length].iter().map(|it| it.to_bits());
        let columns = series
            .columns
            .iter()
            .take(length * panel.is_categorical.len())
            .map(|it| it.to_bits().into());
        (length > 0).then(|| {
            series.keys.iter().copied().chain(labels).chain(columns).fold(series.start as u64, mix)
        })
    };
    let each: Vec<_> = panel.series.par_iter().filter_map(of_series).collect();
    let kinds = panel.is_categorical.iter().map(|&it| it.into());
    each.into_iter()
        .chain(kinds)
        .chain(panel.calendar.iter().map(|it| it.to_bits()))
        .fold(steps as u64, mix)
}

impl GlobalModel {
    /// For forecasts of so many `steps`. If `earlier` is what a fit would give, it is returned.
    pub fn fit(panel: &Panel, steps: usize, earlier: Option<Self>) -> Self {
        let cut = cut_of(panel);
        let fingerprint = fingerprint_of(panel, cut, steps);
        let suits = |it: &Self| {
            it.fingerprint == fingerprint
                && (it.setting.steps, &it.setting.is_categorical) == (steps, &panel.is_categorical)
        };
        if let Some(earlier) = earlier.filter(suits) {
            return earlier;
        }
        let setting = Setting {
            cycles: cycles::find(panel, cut),
            steps,
            is_categorical: panel.is_categorical.clone(),
        };
        let mut examples = Examples::new(panel, &setting, cut);
        let errors = Errors::new(&examples, steps);
        let Examples { set, sources, labels } = &mut examples;
        set.targets
            .iter_mut()
            .zip(&*sources)
            .for_each(|((target, _), it)| *target /= errors.widths[it.step]);

        let is_held_out = |it: &Source| (it.age as f32) < HELD_OUT * it.length as f32;
        let all: Vec<_> = (0..sources.len()).collect();
        let (held_out, earlier): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&at| is_held_out(&sources[at]));
        let size = (
            (2.0 * labels.sqrt()).min(MOST_TREES) as u32,
            (LEAST_LEAF * all.len() as f32 / labels.max(1.0)).max(40.0),
        );
        let fit = |rows: &[usize], seed| QuantileTrees::fit(set, rows, errors.shape, size, seed);
        let choose_blends = || {
            let (trees, width) = (fit(&earlier, 0), set.is_categorical.len());
            let (evidence, usual) =
                (*labels * HELD_OUT / (steps as f32).sqrt(), *labels / (*labels + 1000.0));
            std::array::from_fn(|group| {
                let own =
                    held_out.par_iter().filter(|&&at| sources[at].step * GROUPS / steps == group);
                let trials: Vec<_> = own
                    .map(|&at| {
                        (trees.estimate(&set.values[at * width..][..width]), set.targets[at].0)
                    })
                    .collect();
                Blend::choose(&errors.shape, &trials, evidence, usual)
            })
        };
        let (blends, trees) = rayon::join(choose_blends, || fit(&all, 1));
        Self { fingerprint, setting, errors, trees, blends }
    }

    /// The lengths of the seasons that it looks for in each series, the shorter first.
    pub fn seasons(&self) -> Vec<usize> {
        self.setting.seasons()
    }

    /// The next steps of one of its panel's series.
    pub fn forecast(&self, series: &Series) -> Vec<Distribution> {
        let (mut track, mut features, steps) =
            (Track::new(series, &self.setting), Vec::new(), self.setting.steps);
        let outlook = track.outlook(series.labels.len());
        let at_step = |step| {
            features.clear();
            let Prospect { centre, unit } = outlook.describe(step, &mut features);
            let estimate = self.blends[step * GROUPS / steps]
                .apply(&self.errors.shape, &self.trees.estimate(&features));
            Distribution {
                centre,
                unit: unit * f64::from(self.errors.widths[step]),
                estimate,
                range: outlook.range,
            }
        };
        (0..steps).map(at_step).collect()
    }

    /// Whether it can have been saved.
    pub fn is_sound(&self) -> bool {
        let Self { setting, errors, .. } = self;
        let blends = self.blends.iter().flat_map(|it| [&it.share, &it.widening]);
        self.trees.is_sound()
            && setting.cycles.len() <= 2
            && setting.cycles.iter().all(|it| (2.0..1e4).contains(it))
            && errors.widths.len() == setting.steps
            && errors.widths.iter().chain(&errors.shape).chain(blends).all(|it| it.is_finite())
    }
}
