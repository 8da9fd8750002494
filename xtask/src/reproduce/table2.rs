//! Section 5.1 of the paper: Table 2, its claims and its figures.

use std::fs;

use anyhow::{Context, Result};
use report::Table;

use super::layout::{AGREEMENT, Comparison, agreeing, csv_number, with_spread};
use super::study::{Study, in_profile, split_profile};
use super::{Output, claims, figures, paper};
use crate::workspace;

const PROFILES: [&str; 2] = ["released", "printed"];
const CAUSES: &str = include_str!("table2_causes.md");

pub fn report(study: &Study, threads: usize, output: &mut Output) -> Result<()> {
    for profile in PROFILES {
        study.require(&streams(profile), &claims::SYNTHETIC_LEARNERS)?;
    }
    let seeds = study.experiment.repeats;
    let over_time_caption = format!(
        "The paper's measure: cumulative error averaged over {seeds} seeds, then that curve's mean ± standard deviation over time."
    );
    let final_caption = format!("Final error: the mean of {seeds} seeds ± its 95% interval.");
    let (over_time, last) = tables(study);
    for text in [
        "Table 2, in percent.",
        &over_time_caption,
        &over_time.text(),
        &final_caption,
        &last.text(),
        CAUSES,
    ] {
        output.say(text);
    }
    let main = format!(
        "{over_time_caption} The lowest of each row is bold.\n\n{}\n{CAUSES}",
        over_time.markdown()
    );
    output.file(
        "table2.md",
        format!("# Table 2\n\nErrors in percent. {main}\n{final_caption}\n\n{}", last.markdown()),
    );
    output.file("table2.csv", csv(study).csv());
    output.section("table2", format!("{main}\nFinal errors with 95% intervals are in [table2.md](table2.md), and every figure is in [table2.csv](table2.csv)."));
    output.section("table2-sources", sources(study)?);

    let readings = PROFILES.map(|profile| Ok((profile, claims::synthetic(study, profile)?)));
    let readings = readings.into_iter().collect::<Result<Vec<_>>>()?;
    claims::report("table2-claims", "Section 5.1.2", &readings, output);
    let [released, printed] = PROFILES.map(|profile| agreement(study, profile));
    let summary = format!(
        "Table 2: {released} cells are within {AGREEMENT} point of the paper's with the streams as its authors released them, and {printed} with the streams as it prints them. Its claims, on the released streams: {}.",
        claims::tally(&readings[0].1)
    );
    output.say(&summary);
    output.section("table2-summary", summary.replacen("Table 2", "**Table 2**", 1));

    let trace = study.trace("ftrl-adp", threads)?;
    for profile in PROFILES {
        let streams = streams(profile);
        let title = |what: &str| format!("{what}, {profile} streams");
        let errors = figures::errors(
            &title("Figure 5. Cumulative error"),
            study,
            &streams,
            &study.learners(),
        );
        output.file(&format!("figures/figure5-errors-{profile}.svg"), errors);
        let ranks = figures::ranks_over_seeds(study, &streams, &paper::TABLE2_LEARNERS)?;
        output.file(&format!("figures/figure5-ranks-{profile}.svg"), ranks);
        let decay =
            figures::decay(&title("Figure 6. The decay of FTRL-ADP"), study, &trace, &streams);
        output.file(&format!("figures/figure6-decay-{profile}.svg"), decay);
    }
    figures::scatters(&study.experiment, output)
}

fn streams(profile: &str) -> [String; 8] {
    paper::TABLE2.map(|(stream, _)| in_profile(stream, profile))
}

fn tables(study: &Study) -> (Table, Table) {
    let learners = study.learners();
    let (mut over_time, mut last) = (Comparison::new(&learners), Comparison::new(&learners));
    for (stream, _) in paper::TABLE2 {
        over_time.row(stream, "paper", |learner| {
            paper::table2(stream, learner).map(|(mean, deviation)| with_spread(mean, deviation))
        });
        for profile in PROFILES {
            let name = in_profile(stream, profile);
            over_time.row(stream, profile, |learner| {
                let error = study.error_over_time(&name, learner);
                Some(with_spread(error.mean, error.deviation))
            });
            last.row(stream, profile, |learner| {
                let error = study.error(&name, learner);
                Some(with_spread(error.mean, error.margin?))
            });
        }
    }
    (over_time.table, last.table)
}

fn csv(study: &Study) -> Table {
    let header = "profile,stream,learner,curve_mean,curve_sd,final_mean,final_ci95,paper_mean,paper_sd,seeds";
    let mut table = Table::new(header.split(','));
    for name in study.streams() {
        let (stream, profile) = split_profile(name);
        for learner in study.learners() {
            let (curve, last) = (study.error_over_time(name, learner), study.error(name, learner));
            let (paper_mean, paper_sd) = paper::table2(&stream, learner).unzip();
            let mut row = vec![profile.clone(), stream.clone(), learner.to_owned()];
            row.extend([curve.mean, curve.deviation, last.mean].map(csv_number));
            row.extend([last.margin, paper_mean, paper_sd].map(csv_number));
            row.push(study.runs(name, learner).len().to_string());
            table.push(row);
        }
    }
    table
}

fn agreement(study: &Study, profile: &str) -> String {
    agreeing(paper::TABLE2.iter().flat_map(|(stream, cells)| {
        let ours = move |learner| study.error_over_time(&in_profile(stream, profile), learner).mean;
        paper::TABLE2_LEARNERS.iter().zip(cells).map(move |(learner, cell)| ours(learner) - cell.0)
    }))
}

/// The seeds, and the versions of the crates on which draws, probabilities and p-values depend.
fn sources(study: &Study) -> Result<String> {
    let lock = fs::read_to_string(workspace::root().join("Cargo.lock"));
    let lock: toml::Table = lock.context("cannot read Cargo.lock")?.parse()?;
    let packages =
        lock.get("package").and_then(toml::Value::as_array).context("Cargo.lock is empty")?;
    let version = |package: &toml::Value| {
        let (name, version) = (package.get("name")?.as_str()?, package.get("version")?.as_str()?);
        let matters = ["driftline", "libm", "rand_chacha", "rand_distr", "statrs"].contains(&name);
        matters.then(|| format!("{name} {version}"))
    };
    let experiment = &study.experiment;
    let example = in_profile("sea", PROFILES[0]);
    Ok(format!(
        "[experiments/table2.toml](../experiments/table2.toml) has seed {} and {} repeats. The seed of each draw derives from that, the stream's name and the repeat: the first of `{example}` is {}.\n\nVersions: {}.",
        experiment.seed,
        experiment.repeats,
        experiment.seed_of(&example, 0),
        packages.iter().filter_map(version).collect::<Vec<_>>().join(", ")
    ))
}
