//! Section 4.1: Equations 9 and 10, on logistic regression.

use anyhow::Result;
use driftline::RowBuf;
use report::{Axis, Chart, Series, Table};
use stream_core::math::{ln, sigmoid};
use synth::Definition;

use super::answer::{Answer, verdict};
use super::study::{Rows, cells, is_clearly_lower, mean, position_of_least};

const STREAM: &str = "recurring:concepts=1,features=20,flips=0.05,rows=36000";
const DRAWS: u64 = 20;
const TEST_ROWS: usize = 4000;
const BUDGETS: [usize; 5] = [125, 500, 2000, 8000, 32_000];
const ONLINE_RATES: [f64; 4] = [0.25, 0.5, 1.0, 2.0];
const BATCH_RATES: [f64; 4] = [1.0, 2.0, 4.0, 8.0];
const EPOCHS: [usize; 5] = [1, 2, 5, 10, 25];

type Examples<'a> = &'a [(RowBuf, bool)];

fn probability(weights: &[f64], row: &RowBuf) -> f64 {
    sigmoid(row.as_row().features().iter().map(|f| weights[f.index() as usize] * f.value()).sum())
}

/// Takes one step for each of `steps`, down the mean gradient of its rows. The concept goes through
/// the origin, so there is no bias.
fn descend<'a>(width: usize, steps: impl Iterator<Item = (Examples<'a>, f64)>) -> Vec<f64> {
    let (mut weights, mut next) = (vec![0.0; width], vec![0.0; width]);
    for (rows, rate) in steps {
        for (row, label) in rows {
            let margin_gradient =
                (probability(&weights, row) - f64::from(*label)) / rows.len() as f64;
            for feature in row.as_row().features() {
                next[feature.index() as usize] -= rate * margin_gradient * feature.value();
            }
        }
        weights.copy_from_slice(&next);
    }
    weights
}

fn log_loss(weights: &[f64], rows: Examples<'_>) -> f64 {
    let likelihoods = rows.iter().map(|(row, y)| (f64::from(!y) - probability(weights, row)).abs());
    -likelihoods.map(|likelihood| ln(likelihood.max(1e-15))).sum::<f64>() / rows.len() as f64
}

/// Each draw's test loss under the setting whose mean loss is least.
fn best<S>(
    draws: &[Rows],
    settings: impl Iterator<Item = S>,
    fit: impl Fn(Examples<'_>, &S) -> Vec<f64>,
) -> Vec<f64> {
    let loss =
        |rows: &Rows, setting: &S| log_loss(&fit(&rows[TEST_ROWS..], setting), &rows[..TEST_ROWS]);
    let mut losses: Vec<Vec<f64>> =
        settings.map(|setting| draws.iter().map(|rows| loss(rows, &setting)).collect()).collect();
    let means: Vec<_> = losses.iter().map(|losses| mean(losses)).collect();
    losses.swap_remove(position_of_least(&means))
}

pub fn answer() -> Result<Answer> {
    let definition = Definition::builtin(STREAM)?;
    let width = definition.stream(0).width();
    let draws: Vec<Rows> = (0..DRAWS).map(|seed| definition.stream(seed).collect()).collect();
    let online = BUDGETS.map(|budget| {
        best(&draws, ONLINE_RATES.into_iter(), |rows, rate| {
            let rates = (1..).map(|step| rate / f64::from(step).sqrt());
            descend(width, rows[..budget].chunks(1).zip(rates))
        })
    });
    let batch = BUDGETS.map(|budget| {
        let settings = EPOCHS.into_iter().flat_map(|epochs| BATCH_RATES.map(|rate| (epochs, rate)));
        best(&draws, settings, |rows, &(epochs, rate)| {
            descend(width, std::iter::repeat_n((&rows[..budget / epochs], rate), epochs))
        })
    });
    let count_wins = |these: &[Vec<f64>], those: &[Vec<f64>]| {
        these.iter().zip(those).filter(|(this, that)| is_clearly_lower(this, that)).count()
    };
    let (wins, losses) = (count_wins(&online, &batch), count_wins(&batch, &online));

    let mut table = Table::new(cells("gradients", BUDGETS.map(|budget| budget as f64), 0));
    let mut chart = Chart::new(
        "Stochastic and batch descent at equal cost",
        Axis::new("gradient evaluations").log(),
        Axis::new("test log loss"),
    );
    for (name, losses) in [("stochastic", online), ("batch", batch)] {
        let means = losses.map(|losses| mean(&losses));
        table.push(cells(name, means, 4));
        chart =
            chart.marked_line(Series::new(name, BUDGETS.map(|b| b as f64).into_iter().zip(means)));
    }
    Ok(Answer {
        name: "descent",
        question: "4.1 Does online descent reach a lower test loss than batch descent?",
        method: format!(
            "Logistic regression on `{STREAM}`, {DRAWS} draws. Stochastic descent spends each \
             gradient on a fresh row; batch descent spends as many on 1 to 25 passes over fewer \
             rows. Each has its best rate, and batch its best number of passes, in hindsight. A \
             yes needs a clear win at most budgets and no clear loss."
        ),
        verdict: verdict(
            2 * wins > BUDGETS.len() && losses == 0,
            &format!(
                "Of {} budgets, stochastic descent is clearly lower at {wins} and batch descent at {losses}.",
                BUDGETS.len()
            ),
        ),
        table,
        figure: chart.into(),
    })
}
