//! Section 5: tracking, and the criterion of Equation 15.

use anyhow::{Context, Result};
use eval::Criterion;
use report::{Axis, Chart, Series, Table};

use super::answer::{Answer, verdict};
use super::study::{Study, cells, is_clearly_lower, load, mean, percent};

pub fn constant() -> Result<Answer> {
    let study = Study::run(load("survey-tracking")?)?;
    let (streams, tracker) = (study.streams(), study.learners()[0]);
    let steps = streams.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>()?;
    let tracking: Vec<_> = streams.iter().map(|stream| study.errors(stream, tracker)).collect();
    let best_fixed = |stream: &&str| {
        study.each(stream, tracker, |run| {
            percent(run.positives.min(run.rows - run.positives), run.rows)
        })
    };
    let fixed: Vec<_> = streams.iter().map(best_fixed).collect();
    let wins = (0..streams.len()).filter(|&at| is_clearly_lower(&tracking[at], &fixed[at]));
    let wins: Vec<_> = wins.map(|at| streams[at]).collect();

    let mut table = Table::new(["error % at step"].iter().chain(&streams));
    let mut chart = Chart::new(
        "A random walk over a piecewise law",
        Axis::new("step, in pieces").log(),
        Axis::new("error %").including(0.0),
    );
    for (name, errors) in [(tracker, tracking), ("best fixed constant", fixed)] {
        let means = errors.iter().map(|errors| mean(errors));
        table.push(cells(name, means.clone(), 1));
        chart = chart.marked_line(Series::new(name, steps.iter().copied().zip(means)));
    }
    Ok(Answer {
        name: "tracking",
        question: "5.1 Does a simple model that tracks beat the best fixed one of its class (Figure 7)?",
        method: "`experiments/survey-tracking.toml`. Both models are constants, and the fixed one is \
                 chosen in hindsight. A tenth of the labels are flipped. A yes needs a clear win on \
                 the slowest walk."
            .to_owned(),
        verdict: verdict(
            wins.contains(&streams[0]),
            &format!("It clearly wins at {} of {} step sizes: {}.", wins.len(), streams.len(), wins.join(", ")),
        ),
        table,
        figure: chart.into(),
    })
}

pub fn criterion() -> Result<Answer> {
    let study = Study::run(load("survey-movement")?)?;
    let (stream, decays) = (study.streams()[0], study.values_of("decay")?);
    let criteria: Option<Vec<_>> =
        study.learners().iter().map(|learner| study.results.criterion(stream, learner)).collect();
    let criteria = criteria.context("Equation 15 needs `movement = true` and linear learners")?;
    let ranges = Criterion::winning_ranges(&criteria);

    let mut chosen: Vec<_> = decays
        .iter()
        .zip(ranges)
        .filter_map(|(decay, range)| Some((range?.0, decay.as_str())))
        .collect();
    chosen.sort_by(|a, b| a.0.total_cmp(&b.0));
    let order: Vec<_> = chosen.iter().map(|(_, decay)| *decay).collect();

    let empty = Chart::new(
        "Equation 15 for ftrl-dp",
        Axis::new("λ").log(),
        Axis::new("criterion / the least").log().range(0.95, 10.0),
    );
    let chart = decays.iter().zip(&criteria).fold(empty, |chart, (decay, terms)| {
        let lambdas = std::iter::successors(Some(0.1), |lambda| Some(lambda * 1.25)).take(52);
        let points = lambdas.map(|lambda| {
            let least = criteria.iter().map(|other| other.at(lambda)).fold(f64::INFINITY, f64::min);
            (lambda, terms.at(lambda) / least)
        });
        chart.line(Series::new(&format!("decay {decay}"), points))
    });
    Ok(Answer {
        name: "criterion",
        question: "5.2 Which decay does Equation 15 choose, as λ varies?",
        method: "`experiments/survey-movement.toml`. The criterion is the summed log loss plus λ \
                 times the summed squared changes of the weights."
            .to_owned(),
        verdict: format!("As λ rises from 0 it chooses **{}**.", order.join(", then ")),
        table: study.results.criterion_table(&study.experiment),
        figure: chart.into(),
    })
}
