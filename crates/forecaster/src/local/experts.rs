//! What each expert forecasts from one origin.

use serde::{Deserialize, Serialize};
use stream_core::math::{exp, ln};

use super::cleaning::{without_jumps, without_wild};
use super::effects::effects;
use super::filters::extrapolate;
use super::profile::seasonal_part;
use super::statistics::{mean, slope, tail};
use crate::Series;

pub(crate) const EXPERTS: usize = 7;
/// Each one's weight before it has erred, in the order of [`Paths::new`].
pub(crate) const PRIOR_WEIGHTS: [f64; EXPERTS] = [1.0, 1.0, 2.0, 1.0, 0.3, 0.5, 0.5];
/// The effects of no more columns are estimated for each series. The trees read them all.
const MOST_COLUMNS: usize = 12;

/// What is the same for all series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub cycles: Vec<f64>,
    pub steps: usize,
    pub is_categorical: Vec<bool>,
}

impl Setting {
    pub fn seasons(&self) -> Vec<usize> {
        self.cycles.iter().map(|length| length.round() as usize).collect()
    }

    /// How many of the latest periods the experts read.
    pub fn window(&self) -> usize {
        let longest = self.seasons().last().copied().unwrap_or(1);
        (5 * longest).max(4 * self.steps).max(160)
    }
}

pub(crate) struct Paths {
    /// Each expert's forecast at each step.
    pub forecasts: Vec<[f64; EXPERTS]>,
    /// The logarithm of what the columns, and then the seasons, multiply each step by.
    pub lifts: Vec<[f64; 2]>,
    /// The label's level with both taken out.
    pub level: f64,
}

/// Labels that are all but never negative are taken in logarithms, so that seasons and prices
/// multiply them. The offset keeps a zero from counting as an outlier.
#[derive(Clone, Copy)]
struct Scale {
    offset: Option<f64>,
}

impl Scale {
    fn of(labels: &[f64]) -> Self {
        let (least, usual) =
            (labels.iter().copied().fold(f64::MAX, f64::min), mean(labels.iter().copied()));
        let offset = (0.2 * usual - least).max(0.0);
        Self { offset: (usual > 0.0 && least > -0.2 * usual).then_some(offset) }
    }

    fn forward(self, label: f64) -> f64 {
        self.offset.map_or(label, |offset| ln(label + offset))
    }

    fn back(self, value: f64) -> f64 {
        self.offset.map_or(value, |offset| exp(value) - offset)
    }
}

fn less(values: &[f64], part: &[f64]) -> Vec<f64> {
    values.iter().zip(part).map(|(value, own)| value - own).collect()
}

fn plus(mut values: Vec<f64>, part: &[f64]) -> Vec<f64> {
    values.iter_mut().zip(part).for_each(|(value, own)| *value += own);
    values
}

/// Goes on from the values one `season` earlier, adding `changes`. A gap takes an earlier round's value.
fn repeat_season(values: &[f64], season: usize, changes: &[f64]) -> Vec<f64> {
    let mut path: Vec<f64> = Vec::with_capacity(changes.len());
    for (step, change) in changes.iter().enumerate() {
        let earlier = match step.checked_sub(season) {
            Some(earlier) => path[earlier],
            None => values
                .iter()
                .rev()
                .skip(season - 1 - step)
                .step_by(season)
                .copied()
                .find(|it| !it.is_nan())
                .unwrap_or(f64::NAN),
        };
        path.push(earlier + change);
    }
    path
}

/// The same, with the changes that the filters expect.
fn smooth_changes(values: &[f64], season: usize, steps: usize) -> Vec<f64> {
    let values = &without_jumps(values, season);
    let changes = less(&values[season..], values);
    repeat_season(values, season, &extrapolate(&changes, steps, false))
}

impl Paths {
    /// From the first `length` periods of a series, of which the last is known. The experts are:
    ///
    /// 1. the filters, with seasonal profiles that have a long memory
    /// 2. the same with a short memory
    /// 3. the theta method
    /// 4. the filters, with seasons that add and do not multiply
    /// 5. seasonal naive
    /// 6. the filters, on the changes since the last round of the shorter season
    /// 7. the same for the longer season, or if there is none, the recent mean
    pub fn new(series: &Series, length: usize, setting: &Setting) -> Self {
        let (steps, seasons) = (setting.steps, setting.seasons());
        let labels = &*without_wild(tail(&series.labels[..length], setting.window()), &seasons);
        let (now, scale) = (labels.len(), Scale::of(labels));
        let values: Vec<_> = labels.iter().map(|&label| scale.forward(label)).collect();
        let width = setting.is_categorical.len();
        let column = |column| {
            (length - now..length + steps)
                .map(|at| series.column(at, (column, width)).into())
                .collect()
        };
        let columns: Vec<_> = (0..width)
            .filter(|&at| !setting.is_categorical[at])
            .take(MOST_COLUMNS)
            .map(column)
            .collect();
        let effects = match columns.len() {
            0 => vec![0.0; now + steps],
            _ => effects(&values, &columns, now + steps),
        };
        let plain = less(&values, &effects);
        let back = |values: &[f64]| values.iter().map(|&it| scale.back(it)).collect::<Vec<_>>();
        let forward = |labels: Vec<f64>, least: f64| {
            labels
                .into_iter()
                .map(|it| scale.forward(if scale.offset.is_some() { it.max(least) } else { it }))
                .collect::<Vec<_>>()
        };
        let least = scale.back(plain.iter().copied().fold(f64::MAX, f64::min) - 1.0);

        let level = without_jumps(&plain, seasons.first().copied().unwrap_or(1));
        let [steady, recent] =
            [0.9, 0.4].map(|memory| seasonal_part(&level, &seasons, memory, steps));
        let smoothed = |values: &[f64], part: &[f64]| {
            plus(extrapolate(&less(values, part), steps, true), &part[now..])
        };
        let adjusted = back(&less(&plain, &steady));
        // The theta method is a level with half the long-run slope (Hyndman and Billah 2003).
        let drift = slope(&adjusted) / 2.0;
        let line: Vec<_> = (0..now + steps).map(|at| drift * at as f64).collect();
        let theta = plus(extrapolate(&less(&adjusted, &line), steps, false), &line[now..]);
        let linear = back(&plain);
        let usable: Vec<_> = seasons.iter().copied().filter(|&season| season < now).collect();
        let [short, long] =
            [usable.first(), usable.last()].map(|it| it.copied().unwrap_or(1).min(now));
        let paths = [
            smoothed(&plain, &steady),
            smoothed(&plain, &recent),
            plus(forward(theta, least), &steady[now..]),
            forward(smoothed(&linear, &seasonal_part(&linear, &seasons, 0.8, steps)), least),
            repeat_season(&plain, short, &vec![0.0; steps]),
            smooth_changes(&plain, short, steps),
            if long > short {
                smooth_changes(&plain, long, steps)
            } else {
                plus(
                    vec![
                        mean(tail(&less(&plain, &steady), 2 * long.max(steps)).iter().copied());
                        steps
                    ],
                    &steady[now..],
                )
            },
        ];
        // No expert strays further from the labels than these have from each other.
        let (lowest, highest) = labels
            .iter()
            .fold((f64::MAX, f64::MIN), |(least, most), &it| (least.min(it), most.max(it)));
        let room = (highest - lowest) * (2.0 + 2.0 * steps as f64 / now as f64);
        let floor = if lowest >= 0.0 { (lowest - room).max(0.0) } else { lowest - room };
        let at_step = |step: usize| {
            let value =
                |path: &Vec<f64>| if path[step].is_nan() { paths[0][step] } else { path[step] };
            paths.each_ref().map(|path| {
                scale.back(value(path) + effects[now + step]).max(floor).min(highest + room)
            })
        };
        let is_log = f64::from(scale.offset.is_some());
        Self {
            forecasts: (0..steps).map(at_step).collect(),
            lifts: (now..now + steps)
                .map(|at| [is_log * effects[at], is_log * steady[at]])
                .collect(),
            level: mean(tail(&adjusted, short.max(4)).iter().copied()),
        }
    }
}
