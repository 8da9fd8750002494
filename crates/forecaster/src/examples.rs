//! Past origins of a panel's series, with what came of them.

use featurizer::draw;
use rayon::prelude::*;
use tracker::TrainingSet;

use crate::local::Setting;
use crate::outlook::{Outlook, Prospect, Track, stride};
use crate::{Panel, Series};

/// A fit reads about so many origins and examples at most, so its cost does not grow with the panel.
const ORIGINS: usize = 30_000;
const EXAMPLES: usize = 150_000;

/// Where an example is from.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    /// From 0.
    pub step: usize,
    /// How many periods its label is before its series' last.
    pub age: usize,
    /// Of its series.
    pub length: usize,
}

#[derive(Default)]
pub(crate) struct Examples {
    pub set: TrainingSet,
    pub sources: Vec<Source>,
    /// About how many labels they have among them, as each is forecast from several origins.
    pub labels: f32,
}

struct Sampling {
    /// The periods between the origins of a series, and the most of them.
    spacing: usize,
    origins: usize,
    steps_per_origin: usize,
}

impl Examples {
    /// Those whose labels are before `cut`.
    pub fn new(panel: &Panel, setting: &Setting, cut: i64) -> Self {
        // The experts take longer over a long window.
        let budget = ORIGINS * 400 / setting.window().max(400);
        let stride = stride(setting);
        let usable = |series: &Series| series.length_before(cut).min(budget * stride / 4);
        let periods: usize = panel.series.iter().map(usable).sum();
        let spacing = if periods <= budget { 1 } else { stride };
        let steps_per_origin = EXAMPLES.div_ceil(budget.min(periods / spacing).max(1));
        let sampling =
            Sampling { spacing, origins: budget * stride / 4 / spacing, steps_per_origin };
        let share = (budget * spacing) as f64 / periods as f64;
        let picked = panel
            .series
            .par_iter()
            .filter(|it| f64::from(draw(it.seed(), 0)) <= share * f64::from(u32::MAX));
        let parts: Vec<_> = picked
            .map(|it| Self::of_series(it, it.length_before(cut), setting, &sampling))
            .collect();
        let mut all = Self::default();
        for part in parts {
            all.set.values.extend(part.set.values);
            all.set.targets.extend(part.set.targets);
            all.sources.extend(part.sources);
            all.labels += part.labels;
        }
        if let Some(features) = all.set.values.len().checked_div(all.sources.len()) {
            all.set.is_categorical =
                Outlook::is_categorical(setting, panel.series[0].keys.len(), features);
        }
        all
    }

    fn of_series(series: &Series, length: usize, setting: &Setting, sampling: &Sampling) -> Self {
        let (mut own, mut track, seed) =
            (Self::default(), Track::new(series, setting), series.seed());
        let origins = (1..length)
            .rev()
            .skip(seed as usize % sampling.spacing)
            .step_by(sampling.spacing)
            .take(sampling.origins);
        let mut is_used = vec![false; length];
        for origin in origins.filter(|&it| it >= 2 && !series.labels[it - 1].is_nan()) {
            let outlook = track.outlook(origin);
            let draw =
                |step: usize, purpose: u32| draw(seed ^ draw(purpose, origin as u32), step as u32);
            for (step, &label) in
                series.labels[origin..length].iter().take(setting.steps).enumerate()
            {
                if label.is_nan()
                    || draw(step, 0) as usize % setting.steps >= sampling.steps_per_origin
                {
                    continue;
                }
                let Prospect { centre, unit } = outlook.describe(step, &mut own.set.values);
                // A count's quantiles are those of the count plus noise, rounded (Machado and Santos Silva 2005).
                let noise = f64::from(outlook.range.is_whole)
                    * (f64::from(draw(step, 1)) / f64::from(u32::MAX) - 0.5);
                // The errors of a series' first forecasts say little of its later ones.
                let weight =
                    (origin as f32 / (length as f32 * 0.15).min(setting.window() as f32)).min(1.0);
                own.set
                    .targets
                    .push((((label + noise - centre) / unit).clamp(-1e4, 1e4) as f32, weight));
                own.sources.push(Source { step, age: length - 1 - origin - step, length });
                is_used[origin + step] = true;
            }
            track.forget_from(origin);
        }
        own.labels = is_used.iter().filter(|&&it| it).count() as f32;
        own
    }
}
