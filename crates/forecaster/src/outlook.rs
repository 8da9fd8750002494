//! A series as seen from one origin: its experts' forecast, and the features that the trees read.

use std::collections::BTreeMap;

use quantiles::Range;
use stream_core::math::{exp, ln};

use crate::Series;
use crate::distribution::range_of;
use crate::local::statistics::{mean, mean_change, median, slope, tail};
use crate::local::{Mixture, Paths, Setting, without_wild};

/// The experts are judged by their forecasts from so many strides back.
const TRIALS: [usize; 4] = [1, 2, 4, 7];
/// The most columns that the trees read.
pub const MOST_COLUMNS: usize = 40;
/// Nor do they read more keys.
const MOST_KEYS: usize = 8;

/// The periods between the origins of a series that are learned from. It shares no factor with a
/// season, so that they fall in all its places.
pub(crate) fn stride(setting: &Setting) -> usize {
    let is_apart = |stride: &usize| {
        setting.seasons().iter().all(|season| {
            (2..=*stride).all(|it| !(stride.is_multiple_of(it) && season.is_multiple_of(it)))
        })
    };
    (setting.steps.div_ceil(4).max(2)..).find(is_apart).expect("there is no last prime")
}

/// A series with the forecasts that its experts have made so far.
pub(crate) struct Track<'a> {
    series: &'a Series,
    setting: &'a Setting,
    paths: BTreeMap<usize, Paths>,
}

/// What one step's forecast is built from.
pub(crate) struct Prospect {
    /// The experts' mix.
    pub centre: f64,
    /// About the size of its error.
    pub unit: f64,
}

pub(crate) struct Outlook<'a> {
    series: &'a Series,
    setting: &'a Setting,
    length: usize,
    paths: &'a Paths,
    seasons: Vec<usize>,
    mixture: Mixture,
    noise: f64,
    /// The mean of the last four labels.
    latest: f64,
    /// Values in the label's unit, which the trees compare with the centre.
    levels: Vec<f64>,
    /// Those that need no such thing.
    ratios: Vec<f64>,
    /// Of each column, lately.
    usual: Vec<f64>,
    pub range: Range,
}

impl<'a> Track<'a> {
    pub fn new(series: &'a Series, setting: &'a Setting) -> Self {
        Self { series, setting, paths: BTreeMap::new() }
    }

    /// Frees the forecasts from this origin and from later ones.
    pub fn forget_from(&mut self, length: usize) {
        self.paths.split_off(&length);
    }

    /// From the first `length` periods, of which the last is known.
    pub fn outlook(&mut self, length: usize) -> Outlook<'_> {
        let Self { series, setting, .. } = *self;
        let known_until = |length: usize| {
            series.labels[..length].iter().rposition(|it| !it.is_nan()).map(|at| at + 1)
        };
        let stride = stride(setting);
        let mut trials: Vec<_> = TRIALS
            .iter()
            .filter_map(|strides| known_until(length.checked_sub(strides * stride)?))
            .collect();
        trials.retain(|origin| length - origin <= setting.window());
        for &origin in trials.iter().chain([&length]) {
            self.paths.entry(origin).or_insert_with(|| Paths::new(series, origin, setting));
        }
        let seasons = setting.seasons();
        let labels = &*without_wild(tail(&series.labels[..length], setting.window()), &seasons);
        let outcomes = trials.iter().flat_map(|&origin| {
            let pairs =
                self.paths[&origin].forecasts.iter().zip(tail(labels, length - origin)).enumerate();
            pairs
                .filter(|(_, (_, label))| !label.is_nan())
                .map(|(step, (said, &label))| (step, said.map(|it| label - it)))
        });
        let mixture = Mixture::new(outcomes, setting.steps);
        let Mixture { losses, count: counts, error, bias, .. } = mixture;

        let season = seasons.first().copied().unwrap_or(1).max(4);
        let size = mean(labels.iter().map(|it| it.abs()));
        let or_else = |value: f64, other: f64| if value > 0.0 { value } else { other };
        let recent = tail(labels, (2 * season).max(24));
        let change = or_else(
            mean_change(recent),
            or_else(mean_change(labels), if labels.len() < 3 { 0.3 * size } else { 0.0 }),
        );
        let lag = seasons.first().copied().filter(|&it| 3 * it < 2 * labels.len()).unwrap_or(1);
        let seasonal_change =
            mean(labels.iter().zip(&labels[lag..]).map(|(then, now)| (now - then).abs()));
        let seasonal_change =
            if seasonal_change.is_nan() || labels.len() < 3 { change } else { seasonal_change };
        // The errors are few, so the series' own changes help to size the next.
        let prior = 10.0 + counts / 2.0;
        let noise = (error + prior * change.min(seasonal_change).max(0.7 * seasonal_change))
            / (counts + prior);
        let range = range_of(labels);
        let noise =
            or_else(noise.max(1e-6 * size), 1e-9).max(if range.is_whole { 0.3 } else { 0.0 });

        let paths = &self.paths[&length];
        let back =
            |periods: usize| labels.len().checked_sub(periods).map_or(f64::NAN, |at| labels[at]);
        let mut levels = vec![back(1), back(2), back(3), median(tail(labels, season)), paths.level];
        levels.extend(
            [4, season, 2 * season, 4 * season]
                .map(|count| mean(tail(labels, count).iter().copied())),
        );
        let zeros = |count: usize| {
            mean(
                tail(labels, count)
                    .iter()
                    .filter(|it| !it.is_nan())
                    .map(|&it| f64::from(it == 0.0)),
            )
        };
        let mut ratios = losses.map(|loss| loss / error).to_vec();
        let surprise = trials.first().map_or(f64::NAN, |origin| {
            self.paths[origin]
                .forecasts
                .get(length - 1 - origin)
                .map_or(f64::NAN, |said| back(1) - said[0])
        });
        ratios.extend(
            [
                bias / counts,
                error / counts,
                change,
                seasonal_change,
                mean_change(tail(labels, 6)),
                slope(tail(labels, 3 * season)) * season as f64,
                surprise,
                paths.forecasts[0][0] - back(1),
            ]
            .map(|it| it / noise),
        );
        ratios.extend([
            ln(noise),
            length.min(setting.window()) as f64,
            zeros(6),
            zeros(season),
            zeros(labels.len()),
        ]);
        ratios.push(labels.iter().rev().take_while(|&&it| it == 0.0).count() as f64);
        let width = setting.is_categorical.len();
        let usual = |column| {
            mean(
                (length.saturating_sub(season.max(12))..length)
                    .map(|at| series.column(at, (column, width)).into()),
            )
        };
        Outlook {
            series,
            setting,
            length,
            paths,
            seasons,
            mixture,
            noise,
            latest: mean(tail(labels, 4).iter().copied()),
            levels,
            ratios,
            usual: (0..width.min(MOST_COLUMNS)).map(usual).collect(),
            range,
        }
    }
}

impl Outlook<'_> {
    /// Whether each feature is a code, for series with so many keys.
    pub fn is_categorical(setting: &Setting, keys: usize, features: usize) -> Vec<bool> {
        let codes = keys.min(MOST_KEYS) * usize::from(keys > 1)
            + setting.is_categorical.iter().take(MOST_COLUMNS).filter(|&&it| it).count();
        (0..features).map(|at| at >= features - codes).collect()
    }

    /// Appends the features of a step, which counts from 0.
    pub fn describe(&self, step: usize, features: &mut Vec<f32>) -> Prospect {
        let Self { series, setting, length, .. } = *self;
        let (said, [effect, seasonal]) = (&self.paths.forecasts[step], self.paths.lifts[step]);
        let centre = self.mixture.mix(said, step);
        let unit = self.noise * exp((0.7 * effect + 0.5 * seasonal).clamp(-2.0, 3.0));
        let mut push = |value: f64| features.push(value.clamp(-1e30, 1e30) as f32);
        said.iter().chain(&self.levels).for_each(|value| push((value - centre) / unit));
        self.ratios.iter().for_each(|&ratio| push(ratio));
        let disagreement = mean(said.iter().map(|it| (it - centre).abs()));
        [step as f64, centre / unit, disagreement / unit, effect, seasonal]
            .into_iter()
            .for_each(&mut push);
        let (at, labels) = (length + step, &series.labels[..length]);
        for (&season, cycle) in self.seasons.iter().zip(&setting.cycles) {
            let round = |rounds: usize| at.checked_sub(season * (rounds + step / season));
            let label =
                |at: Option<usize>| at.and_then(|at| labels.get(at)).copied().unwrap_or(f64::NAN);
            (1..=3).for_each(|rounds| push((label(round(rounds)) - centre) / unit));
            // How far the series then moved from where it stood at this origin.
            let before = |at: usize| {
                labels.get(..at.checked_sub(step)?).map(|it| mean(tail(it, 4).iter().copied()))
            };
            let moved =
                |rounds| label(round(rounds)) - round(rounds).and_then(before).unwrap_or(f64::NAN);
            (1..=2).for_each(|rounds| push((self.latest + moved(rounds) - centre) / unit));
            [round(1).map(|at| at + 1), round(1).and_then(|at| at.checked_sub(1))]
                .into_iter()
                .for_each(|at| push((label(at) - centre) / unit));
            push(((series.start + at as i64) as f64).rem_euclid(*cycle));
        }
        let width = setting.is_categorical.len();
        let columns = || self.usual.iter().enumerate();
        for (column, usual) in columns().filter(|(at, _)| !setting.is_categorical[*at]) {
            let value = |at: usize| f64::from(series.column(at, (column, width)));
            let relative =
                |other: f64| (value(at) - other) / (value(at).abs() + other.abs() + 1e-30);
            [value(at), relative(*usual), relative(value(at - 1)), relative(value(length - 1))]
                .into_iter()
                .for_each(&mut push);
        }
        columns()
            .filter(|(at, _)| setting.is_categorical[*at])
            .for_each(|(column, _)| push(series.column(at, (column, width)).into()));
        if series.keys.len() > 1 {
            series.keys.iter().take(MOST_KEYS).for_each(|key| push((key >> 40) as f64));
        }
        Prospect { centre, unit }
    }
}
