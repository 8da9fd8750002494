//! Section 5.2 of the paper: Table 3, its claims and its figures.

use anyhow::Result;
use report::Table;

use super::inventory::Inventory;
use super::layout::{AGREEMENT, Comparison, agreeing, csv_number, plain};
use super::study::{Study, in_profile};
use super::{Output, claims, figures, paper};

const CAUSES: &str = include_str!("table3_causes.md");
const TUNED: &str = "ftrl-adp:tuned";

/// Without a single stream this only prints, so as not to empty the report.
pub fn report(study: &Study, files: &Inventory, threads: usize, output: &mut Output) -> Result<()> {
    study.require(&[], &[&paper::TABLE3_LEARNERS[..], &[TUNED, "no-change"]].concat())?;
    let table = table(study, files);
    output.say("Table 3: final error, in percent.");
    output.say(&table.text());
    if !files.has_any() {
        return Ok(());
    }
    output.say(CAUSES);
    let main = format!(
        "Final error. The lowest of each row is bold. {}\n\n{}\n{CAUSES}",
        files.gaps(),
        table.markdown()
    );
    output.file("table3.md", format!("# Table 3\n\nErrors in percent. {main}"));
    output.file("table3.csv", csv(study, files).csv());
    output.section(
        "table3",
        format!("{main}\n[table3.csv](table3.csv) has the error counts and the chosen settings."),
    );
    output.section("table3-sources", files.checksums());

    let readings =
        [("lp = 1", claims::real(study, "ftrl-adp")), ("best lp", claims::real(study, TUNED))];
    claims::report("table3-claims", "Section 5.2.2, real streams", &readings, output);
    let summary = summary(study, files, &claims::tally(&readings[0].1));
    output.say(&summary);
    output.section("table3-summary", summary.replacen("Table 3", "**Table 3**", 1));

    let streams: Vec<String> = study.streams().map(String::from).collect();
    let mut drawn = study.learners();
    drawn.retain(|learner| *learner != "majority");
    let errors =
        figures::errors("Figure 7. Cumulative error, real streams", study, &streams, &drawn);
    output.file("figures/figure7-errors.svg", errors);
    output.file(
        "figures/figure7-ranks.svg",
        figures::ranks_over_streams(study, &paper::TABLE3_LEARNERS),
    );
    let trace = study.trace("ftrl-adp", threads)?;
    let decay =
        figures::decay("Figure 8. The decay of FTRL-ADP, real streams", study, &trace, &streams);
    output.file("figures/figure8-decay.svg", decay);
    Ok(())
}

/// Figure 9 and its claims, which need no outside data.
pub fn report_sea(study: &Study, output: &mut Output) -> Result<()> {
    let streams = ["sea", "sea-noisy"].map(|stream| in_profile(stream, "released"));
    study.require(&streams, &["cw", "ftrl-adp"])?;
    let learners = study.learners();
    let errors =
        figures::errors("Figure 9. Cumulative error, released streams", study, &streams, &learners);
    output.file("figures/figure9-sea.svg", errors);
    output
        .file("figures/figure9-ranks.svg", figures::ranks_over_seeds(study, &streams, &learners)?);
    claims::report(
        "sea-claims",
        "Section 5.2.2, SEA",
        &[("released", claims::sea(study)?)],
        output,
    );
    Ok(())
}

fn table(study: &Study, files: &Inventory) -> Table {
    let learners = study.learners();
    let mut comparison = Comparison::new(&learners);
    for (stream, _) in files.streams() {
        let is_original = paper::original_of(stream) == stream;
        if is_original {
            comparison.row(stream, "paper", |learner| paper::table3(stream, learner).map(plain));
        }
        if study.has(stream) {
            let from = if is_original { "here" } else { "here, not the authors' file" };
            comparison.row(stream, from, |learner| Some(plain(study.error(stream, learner).mean)));
        } else {
            comparison.row(stream, "not run", |_| None);
        }
    }
    comparison.table
}

fn csv(study: &Study, files: &Inventory) -> Table {
    let mut table =
        Table::new(["stream", "learner", "error", "paper", "errors", "rows", "setting", "status"]);
    for (stream, reason) in files.streams() {
        for learner in study.learners() {
            let paper = csv_number(paper::table3(paper::original_of(stream), learner));
            if !study.has(stream) {
                let status =
                    format!("not run: {}", reason.as_deref().unwrap_or("not in table3.toml"));
                table.push([stream, learner, "", &paper, "", "", "", &status]);
                continue;
            }
            let summary = study.summaries(stream, learner)[0];
            let [errors, rows] =
                [summary.model.errors, summary.rows].map(|count| count.to_string());
            let error = csv_number(study.error(stream, learner).mean);
            let setting = study
                .best(stream, learner)
                .binary_recipe()
                .map(|it| it.to_string())
                .unwrap_or_default();
            let status =
                if stream == paper::REORDERED { "run: not the authors' file" } else { "run" };
            table.push([stream, learner, &error, &paper, &errors, &rows, &setting, status]);
        }
    }
    table
}

fn summary(study: &Study, files: &Inventory, tally: &str) -> String {
    let error = |stream, learner| study.error(stream, learner).mean;
    let gaps = study.streams().flat_map(|stream| {
        let gap = move |learner| Some(error(stream, learner) - paper::table3(stream, learner)?);
        paper::TABLE3_LEARNERS.into_iter().filter_map(gap)
    });
    let beaten =
        study.streams().filter(|&stream| error(stream, "no-change") < error(stream, "ftrl-adp"));
    format!(
        "Table 3: on the authors' streams, {} cells are within {AGREEMENT} point of the paper's. Its claims, with lp = 1: {tally}. Repeating the last label beats FTRL-ADP on {} of the {} streams that were run. {}",
        agreeing(gaps),
        beaten.count(),
        study.streams().count(),
        files.gaps()
    )
}
