//! Section 4.3: importance weights.

use anyhow::{Context, Result};
use driftline::{Example, Kliep, Row};
use report::{Axis, Bars, Chart, Series, Table};
use stream_core::math::exp;

use super::answer::{Answer, verdict};
use super::study::{cells, definition, draw, held_out_error, is_clearly_lower, load, mean};

const WEIGHTINGS: [&str; 3] = ["equal weights", "KLIEP", "true ratio"];
/// The share of the true ratio's variance that estimates must explain.
const FOLLOWS_FROM: f64 = 0.8;

fn first_feature(row: Row<'_>) -> f64 {
    row.features()[0].value()
}

pub fn answers() -> Result<[Answer; 2]> {
    let experiment = load("survey-shift")?;
    let spec = definition(&experiment, 0)?.spec();
    let number =
        |key| spec.get(key).and_then(|text| text.parse::<f64>().ok()).context("not a shift");
    let (centre, sigma) = (number("mean")?, number("sigma")?);
    let truth =
        |x: f64| exp(x * x / 2.0 - (x - centre) * (x - centre) / (2.0 * sigma * sigma)) / sigma;

    let (mut errors, mut explained) = ([const { Vec::new() }; 3], Vec::new());
    let mut scatter = Vec::new();
    for repeat in 0..experiment.repeats {
        let (labelled, test) = (draw(&experiment, 0, repeat)?, draw(&experiment, 1, repeat)?);
        let rows: Vec<_> = labelled.iter().map(|(row, _)| row.as_row()).collect();
        let (training, target) = rows.split_at(rows.len() / 2);
        let ratio = Kliep::fit(training, target)?;
        let weights: Vec<_> = training
            .iter()
            .map(|&row| [1.0, ratio.weight(row), truth(first_feature(row))])
            .collect();
        for (weighting, errors) in errors.iter_mut().enumerate() {
            let mut model = experiment.learners[0].binary_recipe()?.build();
            for ((row, label), weights) in labelled.iter().zip(&weights) {
                if let Some(example) = Example::weighted(row.as_row(), *label, weights[weighting]) {
                    model.learn(example);
                }
            }
            errors.push(held_out_error(&*model, &test[test.len() / 2..]));
        }
        let misfit =
            |at: usize| weights.iter().map(|w| (w[at] - w[2]) * (w[at] - w[2])).sum::<f64>();
        explained.push(1.0 - misfit(1) / misfit(0));
        if repeat == 0 {
            scatter
                .extend(training.iter().zip(&weights).map(|(&row, w)| (first_feature(row), w[1])));
        }
    }
    scatter.truncate(300);
    let curve = (-60..=60).map(|step| f64::from(step) / 20.0).map(|x| (x, truth(x)));
    let chart =
        Chart::new("Weights in the first draw", Axis::new("first feature"), Axis::new("weight"))
            .line(Series::new("true ratio", curve))
            .scatter(Series::new("KLIEP", scatter));
    Ok([repair(&errors), fidelity(&explained, chart)])
}

fn repair(errors: &[Vec<f64>; 3]) -> Answer {
    let means = errors.each_ref().map(|errors| mean(errors));
    let mut table = Table::new([""].into_iter().chain(WEIGHTINGS));
    table.push(cells("error % on the target", means, 1));
    Answer {
        name: "shift",
        question: "4.3 Does weighting repair a misspecified model under covariate shift?",
        method: "`experiments/survey-shift.toml`: one pass of a linear model over a curved law. A \
                 yes needs both kinds of weight to give a clearly lower error than equal weights."
            .to_owned(),
        verdict: verdict(
            errors[1..].iter().all(|weighted| is_clearly_lower(weighted, &errors[0])),
            "",
        ),
        table,
        figure: Bars::new("Error % on the target", WEIGHTINGS.into_iter().zip(means)).into(),
    }
}

fn fidelity(explained: &[f64], chart: Chart) -> Answer {
    let worst = explained.iter().copied().fold(f64::INFINITY, f64::min);
    let mut table = Table::new(["", "mean", "worst draw"]);
    table.push(cells("variance explained", [mean(explained), worst], 2));
    Answer {
        name: "kliep",
        question: "4.3 Do KLIEP's estimates follow the true ratio of two Gaussians?",
        method: format!(
            "The same draws, where one of two features shifts. A yes needs the estimates to explain \
             {FOLLOWS_FROM} of the true ratio's variance about 1 in every draw."
        ),
        verdict: verdict(worst >= FOLLOWS_FROM, ""),
        table,
        figure: chart.into(),
    }
}
