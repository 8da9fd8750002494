//! Forecasts from past origins, scored beside seasonal naive.

use eval::Level;
use forecaster::{Distribution, GlobalModel, Panel, Series};
use quantiles::pinball_loss;
use rayon::prelude::*;
use serde::Serialize;
use stream_core::{Message, message};

use super::layout::Layout;
use super::targets::Targets;

/// The scores of one step over all series and origins of a backtest, or of all steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepScores {
    /// From 1. Nothing for all steps together.
    pub step: Option<usize>,
    /// How many forecasts had a label.
    pub forecasts: u64,
    /// The mean absolute error of the median.
    pub mae: f64,
    /// That of repeating the label of one season earlier, or the last label where there is none.
    pub seasonal_naive_mae: f64,
    /// The root mean squared error of the mean.
    pub rmse: f64,
    /// The mean of the labels less their forecast means.
    pub bias: f64,
    /// The mean pinball loss of the quantiles.
    pub pinball_loss: f64,
    /// The share of labels within the band.
    pub coverage: f64,
}

/// A count, and the sums of the scores in their order.
type Sums = [f64; 7];

fn add(all: &mut Sums, own: &Sums) {
    all.iter_mut().zip(own).for_each(|(all, own)| *all += own);
}

fn sums_of(
    said: &Distribution,
    naive: f64,
    label: f64,
    (levels, band): (&[Level], [Level; 2]),
) -> Sums {
    let losses = levels.iter().map(|&it| pinball_loss(it.share(), said.quantile(it), label));
    let pinball = losses.sum::<f64>() / levels.len().max(1) as f64;
    let [of_median, of_naive] = [said.quantile(Level::MEDIAN), naive].map(|it| (label - it).abs());
    let (error, [low, high]) = (label - said.mean(), band.map(|it| said.quantile(it)));
    [1.0, of_median, of_naive, error * error, error, pinball, (low..=high).contains(&label).into()]
}

fn scores(step: Option<usize>, sums: Sums) -> StepScores {
    let [_, mae, seasonal_naive_mae, squares, bias, pinball_loss, coverage] =
        sums.map(|sum| sum / sums[0]);
    StepScores {
        step,
        forecasts: sums[0] as u64,
        mae,
        seasonal_naive_mae,
        rmse: squares.sqrt(),
        bias,
        pinball_loss,
        coverage,
    }
}

fn seasonal_naive(labels: &[f64], ahead: usize, season: usize) -> f64 {
    let earlier = labels.iter().rev().skip(season - 1 - ahead % season).step_by(season);
    earlier.copied().find(|it| !it.is_nan()).unwrap_or(labels[labels.len() - 1])
}

/// From the last so many `origins` that have a whole horizon after them. The last scores are of all steps.
pub(super) fn run(
    layout: &Layout<'_>,
    targets: &Targets,
    origins: usize,
    (levels, band): (&[Level], [Level; 2]),
) -> Result<Vec<StepScores>, Message> {
    let (grid, first) =
        (&layout.grid, layout.panel.series.iter().map(|it| it.start).min().unwrap_or(0));
    let possible =
        (first + 1..layout.end).rev().filter(|&it| grid.is_open(it)).skip(targets.horizon - 1);
    let cuts: Vec<_> = possible.take(origins).collect();
    if cuts.len() < origins {
        return Err(message!(
            "{--backtest {}} needs a longer history: with this horizon there is room for {}",
            origins,
            cuts.len()
        ));
    }
    let (mut sums, mut earlier) = (vec![Sums::default(); targets.horizon], None);
    let (mut past, mut whole): (Panel, Vec<&Series>) =
        (layout.panel.clone(), layout.panel.series.iter().collect());
    for cut in cuts {
        past.series.iter_mut().for_each(|series| series.end_at(cut));
        let mut has_labels = past.series.iter().map(|it| !it.labels.is_empty());
        whole.retain(|_| has_labels.next() == Some(true));
        past.series.retain(|it| !it.labels.is_empty());
        let model = GlobalModel::fit(&past, targets.reach, earlier.take());
        let season = model.seasons().first().copied().unwrap_or(1);
        let score = |(series, whole): (&Series, &&Series)| {
            let (forecasts, outcomes) =
                (model.forecast(series), &whole.labels[series.labels.len()..]);
            let period = |ahead: usize| series.end() + ahead as i64;
            let open =
                (0..forecasts.len().min(outcomes.len())).filter(|&it| grid.is_open(period(it)));
            let steps = open.take(targets.horizon).enumerate();
            let known =
                steps.filter(|&(_, ahead)| !outcomes[ahead].is_nan() && period(ahead) >= cut);
            let of_step = |(step, ahead): (usize, usize)| {
                let naive = seasonal_naive(&series.labels, ahead, season);
                (step, sums_of(&forecasts[ahead], naive, outcomes[ahead], (levels, band)))
            };
            known.map(of_step).collect::<Vec<_>>()
        };
        let scored: Vec<_> = past.series.par_iter().zip(&whole).map(score).collect();
        scored.iter().flatten().for_each(|(step, own)| add(&mut sums[*step], own));
        earlier = Some(model);
    }
    let mut all = Sums::default();
    sums.iter().for_each(|own| add(&mut all, own));
    let by_step = sums.into_iter().zip(1..).map(|(sums, step)| scores(Some(step), sums));
    Ok(by_step.chain([scores(None, all)]).filter(|it| it.forecasts > 0).collect())
}
