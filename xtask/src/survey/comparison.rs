//! Every way of forgetting side by side: the tables behind `docs/guides/choosing.md`.

use std::path::Path;

use anyhow::Result;
use report::{Cell, Table};

use super::study::{Study, load, mean};
use crate::workspace;

const RESTARTS: &str = "## Naive Bayes, restarted by each detector\n\n\
                        The learners of `experiments/survey-detectors.toml`.";

pub fn synthetic() -> Result<String> {
    let (study, restarts) = (Study::run(load("survey")?)?, Study::run(load("survey-detectors")?)?);
    Ok(format!(
        "# Learners on synthetic streams\n\nWritten by `cargo xtask reproduce-survey` from \
         `experiments/survey.toml`. Test-then-train error in percent, at default parameters, as the \
         mean of {} draws.\n\n{}\n{RESTARTS}\n\n{}",
        study.experiment.repeats,
        table(&study).markdown(),
        table(&restarts).markdown()
    ))
}

pub fn real(data: &Path) -> Result<String> {
    const FILE: &str = "experiments/survey-real.toml";
    let parse = || workspace::experiment("survey-real", |file| Some(data.join(file)));
    let mut restarts = parse()?;
    restarts.learners = load("survey-detectors")?.learners;
    Ok(format!(
        "# Learners on real streams\n\nWritten by `cargo xtask reproduce-survey --data DIR` from \
         `{FILE}`. Test-then-train error in percent, at default parameters.\n\n{}\n{RESTARTS}\n\n{}",
        table(&Study::run(parse()?)?).markdown(),
        table(&Study::run(restarts)?).markdown()
    ))
}

/// Learners by streams, with each column's least in bold.
fn table(study: &Study) -> Table {
    let (streams, learners) = (study.streams(), study.learners());
    let error = |stream: &str, learner: &str| mean(&study.errors(stream, learner));
    let mut table = Table::new(["learner"].iter().chain(&streams));
    for learner in &learners {
        let cell = |stream: &&str| {
            let own = error(stream, learner);
            let is_least = learners.iter().all(|other| own <= error(stream, other));
            Cell::from(format!("{own:.1}")).strong_if(is_least)
        };
        table.push([Cell::from(learner)].into_iter().chain(streams.iter().map(cell)));
    }
    table
}
