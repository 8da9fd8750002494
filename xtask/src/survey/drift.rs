//! Section 4.4: what learners do around a change.

use std::ops::Range;

use anyhow::Result;
use eval::{CurvePoint, Summary};
use report::Table;

use super::answer::{Answer, verdict};
use super::study::{
    Probes, Study, cells, error_of, gauge_of, is_clearly_lower, load, mean, readings, timeline,
};

/// The rows that count as just before or just after a change.
const NEAR: u64 = 1024;

/// For each repeat, the mean over `changes` of a statistic of the readings around each.
fn around(
    study: &Study,
    learner: &str,
    changes: &[u64],
    rows: impl Fn(u64) -> Range<u64>,
    reading: fn(&CurvePoint) -> f64,
    statistic: fn(&[f64]) -> f64,
) -> Vec<f64> {
    study.each(study.streams()[0], learner, |run: &Summary| {
        let each = changes.iter().map(|&change| statistic(&readings(run, rows(change), reading)));
        mean(&each.collect::<Vec<_>>())
    })
}

fn before(row: u64) -> Range<u64> {
    row - NEAR..row
}

fn after(row: u64) -> Range<u64> {
    row..row + NEAR
}

/// Where each concept ends. All but the last of these are changes.
fn concept_ends(study: &Study) -> Vec<u64> {
    let rows = study.results.runs()[0].summary().map(|run| run.rows);
    study.changes().iter().map(|change| change.position).chain(rows).collect()
}

pub fn on_flips() -> Result<[Answer; 3]> {
    let study = Study::run(load("survey-drift")?)?;
    let ends = concept_ends(&study);
    Ok([trees(&study, &ends), window(&study, &ends), experts(&study, &ends)])
}

fn trees(study: &Study, ends: &[u64]) -> Answer {
    const TOLERATED_RISE: f64 = 5.0;
    let mut table =
        Table::new(cells("error % just before row", ends.iter().map(|&end| end as f64), 0));
    let mut chart = timeline("Two trees on a labelling that flips", "error %", study.changes());
    let mut recoveries = Vec::new();
    for tree in ["hoeffding-tree", "cvfdt"] {
        let error = |&end: &u64| mean(&around(study, tree, &[end], before, error_of, mean));
        let errors: Vec<_> = ends.iter().map(error).collect();
        recoveries.push(errors[1..].iter().filter(|&&e| e < errors[0] + TOLERATED_RISE).count());
        table.push(cells(tree, errors, 1));
        chart = chart.line(study.series(tree, error_of));
    }
    let (flips, plain, adaptive) = (ends.len() - 1, recoveries[0], recoveries[1]);
    Answer {
        name: "cvfdt",
        question: "4.4 Does CVFDT recover where the plain tree does not?",
        method: format!(
            "`experiments/survey-drift.toml`. A tree has recovered if it ends a concept within \
             {TOLERATED_RISE} points of where it ended the first. A yes needs `cvfdt` to do so \
             every time, and the plain tree not."
        ),
        verdict: verdict(
            adaptive == flips && plain < flips,
            &format!(
                "Of {flips} flips, `cvfdt` recovers from {adaptive} and `hoeffding-tree` from {plain}."
            ),
        ),
        table,
        figure: chart.into(),
    }
}

/// A learner's gauge just before the changes, at its `extreme` just after, and as the concepts end.
fn gauge_cycle(
    study: &Study,
    learner: &str,
    ends: &[u64],
    extreme: fn(&[f64]) -> f64,
) -> [Vec<f64>; 3] {
    let changes = &ends[..ends.len() - 1];
    [
        around(study, learner, changes, before, gauge_of, mean),
        around(study, learner, changes, after, gauge_of, extreme),
        around(study, learner, &ends[1..], before, gauge_of, mean),
    ]
}

fn window(study: &Study, ends: &[u64]) -> Answer {
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let [calm, low, later] = gauge_cycle(study, "adaptive-window", ends, least).map(|v| mean(&v));
    let mut table = Table::new(["", "before a flip", "least after it", "as the concept ends"]);
    table.push(cells("rows in the window", [calm, low, later], 0));
    let chart = timeline("The adaptive window", "rows in the window", study.changes());
    Answer {
        name: "adaptive-window",
        question: "4.4 Does the adaptive window grow when calm and collapse at a drift (Figure 3)?",
        method: format!(
            "`experiments/survey-drift.toml`, read every few hundred rows. A yes needs the window \
             to fall below a quarter of its size within {NEAR} rows of a flip, and to grow fourfold \
             again."
        ),
        verdict: verdict(4.0 * low < calm.min(later), ""),
        table,
        figure: chart.line(study.series("adaptive-window", gauge_of)).into(),
    }
}

fn experts(study: &Study, ends: &[u64]) -> Answer {
    let changes = &ends[..ends.len() - 1];
    let most = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let [calm, low, later] = gauge_cycle(study, "dwm", ends, least);
    let high = around(study, "dwm", changes, after, gauge_of, most);
    let mut table = Table::new([
        "",
        "before a flip",
        "most after it",
        "fewest after it",
        "as the concept ends",
    ]);
    table.push(cells("experts", [&calm, &high, &low, &later].map(|counts| mean(counts)), 1));
    let (go, come) = (is_clearly_lower(&low, &calm), is_clearly_lower(&low, &later));
    let did = |happened| if happened { "clearly does" } else { "does not clearly" };
    let chart = timeline("Dynamic weighted majority", "experts", study.changes());
    Answer {
        name: "dwm",
        question: "4.4 Do the experts of dynamic weighted majority come and go with the drifts?",
        method: format!(
            "`experiments/survey-drift.toml`, read every few hundred rows. A yes needs their number \
             to fall clearly within {NEAR} rows of a flip, and to rise clearly again."
        ),
        verdict: verdict(
            go && come,
            &format!("Their number {} fall, and {} rise.", did(go), did(come)),
        ),
        table,
        figure: chart.line(study.series("dwm", gauge_of)).into(),
    }
}

pub fn recurrence() -> Result<Answer> {
    let study = Study::run(load("survey-recurring")?)?;
    let changes: Vec<_> = study.changes().iter().map(|change| change.position).collect();
    let (new, returning) = changes.split_at(1);
    let errors = |learner, changes| around(&study, learner, changes, after, error_of, mean);
    let mut table =
        Table::new(["error % after a change", "to a new concept", "to a returning one"]);
    let mut chart = timeline("Two concepts that take turns", "error %", study.changes());
    for learner in study.learners() {
        table.push(cells(
            learner,
            [new, returning].map(|changes| mean(&errors(learner, changes))),
            1,
        ));
        chart = chart.line(study.series(learner, error_of));
    }
    let recalled = errors("batch-selection", returning);
    let holds = is_clearly_lower(&recalled, &errors("batch-selection", new))
        && is_clearly_lower(&recalled, &errors("adaptive-window", returning));
    Ok(Answer {
        name: "batch-selection",
        question: "4.4 Does batch selection relearn a returning concept faster (Figure 4)?",
        method: format!(
            "`experiments/survey-recurring.toml`. A yes needs its error in the {NEAR} rows after a \
             return to be clearly below both its own on a new concept and the adaptive window's."
        ),
        verdict: verdict(holds, ""),
        table,
        figure: chart.into(),
    })
}

pub fn transition() -> Result<Answer> {
    const LEARNED_BELOW: f64 = 10.0;
    let probes = Probes::take(&load("survey-kbs")?, 400)?;
    let change = probes.changes[0];
    let shares = [50, 60, 70, 80, 90, 100];
    let errors = |name| {
        shares.map(|share| mean(&probes.at(name, change.position + change.duration * share / 100)))
    };
    let mut table =
        Table::new(cells("error % at this % of the transition", shares.map(|s| s as f64), 0));
    probes.names().for_each(|name| table.push(cells(name, errors(name), 1)));
    let learned_at = |name| {
        let position = errors(name).iter().position(|&error| error < LEARNED_BELOW);
        position.map(|position| shares[position])
    };
    let moments = probes.names().map(|name| match learned_at(name) {
        Some(share) => format!("`{name}` has learned it at {share}% of the transition."),
        None => format!("`{name}` has not learned it by the end."),
    });
    Ok(Answer {
        name: "kbs",
        question: "4.4 Does KBS learn the new concept before a gradual transition ends (Figure 5)?",
        method: format!(
            "`experiments/survey-kbs.toml`. The concept is learned once the error on rows that \
             follow it alone is under {LEARNED_BELOW}%."
        ),
        verdict: verdict(
            learned_at("kbs").is_some_and(|share| share < 100),
            &moments.collect::<Vec<_>>().join(" "),
        ),
        table,
        figure: probes.chart("Error on the new concept alone").into(),
    })
}
