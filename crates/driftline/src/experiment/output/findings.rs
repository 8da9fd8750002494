//! An experiment's tables, in each form that they are read in.

use std::fmt::Write;

use eval::Summary;
use eval::stats::Estimate;
use report::{Cell, Page, Table, markdown_text};

use super::significance;
use crate::VERSION;
use crate::experiment::{Experiment, Results, Source};

/// The tables that sum up an experiment.
#[derive(Debug)]
pub struct Findings {
    title: String,
    setting: String,
    sections: Vec<Section>,
}

#[derive(Debug)]
pub(super) struct Section {
    pub heading: String,
    pub note: String,
    pub table: Table,
}

impl Section {
    pub fn new(heading: impl Into<String>, note: impl Into<String>, table: Table) -> Self {
        Self { heading: heading.into(), note: note.into(), table }
    }
}

impl Findings {
    /// Works out the tables.
    pub fn new(experiment: &Experiment, results: &Results) -> Self {
        let mut errors =
            by_stream(experiment, results, 2, |summary| Some(100.0 * summary.model.error_rate?));
        add_trivial_rivals(&mut errors, experiment, results);
        let note = "Test-then-train error in percent: the mean over seeds, ± half its 95% interval. The lowest on each stream stands out.";
        let mut sections = vec![Section::new("Error", note, errors)];
        sections.extend(failures(results));
        let log_losses = by_stream(experiment, results, 4, |summary| summary.log_loss);
        sections.push(Section::new(
            "Log loss",
            "In nats a row. Margin learners give scores, not calibrated probabilities.",
            log_losses,
        ));
        if experiment.scoring.movement {
            let movements = by_stream(experiment, results, 2, |summary| summary.movement);
            sections.push(Section::new(
                "Movement",
                "The sum of squared changes of a linear learner's weights.",
                movements,
            ));
            sections.push(Section::new("Equation 15", "A linear learner's summed log loss plus λ times its movement, and the λ for which that is the least on its stream.", results.criterion_table(experiment)));
        }
        sections.extend(significance::sections(experiment, results));
        sections.extend(definitions(experiment));
        let Experiment { seed, repeats, delay, .. } = experiment;
        let setting = format!(
            "{} runs by driftline {VERSION}. Seed: {seed}. Draws of each generated stream: {repeats}. Label delay in rows: {delay}.",
            results.runs().len()
        );
        Self { title: experiment.title.clone(), setting, sections }
    }

    /// The table of errors, for a terminal.
    pub fn text(&self) -> String {
        format!("{}: error in percent\n{}", self.title, self.sections[0].table.text())
    }

    /// Every table, as Markdown.
    pub fn markdown(&self) -> String {
        let mut text = format!("# {}\n\n{}\n", markdown_text(&self.title), self.setting);
        for Section { heading, note, table } in &self.sections {
            write!(
                text,
                "\n## {}\n\n{}\n\n{}",
                markdown_text(heading),
                markdown_text(note),
                table.markdown()
            )
            .ok();
        }
        text
    }

    /// Every table, as a LaTeX `tabular` under a comment that names it.
    pub fn latex(&self) -> String {
        let tabular =
            |section: &Section| format!("% {}\n{}", section.heading, section.table.latex());
        self.sections.iter().map(tabular).collect::<Vec<_>>().join("\n")
    }

    /// Every table, with figures after the first.
    pub(super) fn page(&self, add_figures: impl FnOnce(&mut Page)) -> Page {
        let mut page = Page::new(&self.title);
        page.paragraph(&self.setting);
        let add = |page: &mut Page, section: &Section| {
            page.heading(&section.heading).paragraph(&section.note).table(&section.table);
        };
        add(&mut page, &self.sections[0]);
        add_figures(&mut page);
        self.sections[1..].iter().for_each(|section| add(&mut page, section));
        page
    }
}

/// A row per learner and a column per stream.
fn by_stream(
    experiment: &Experiment,
    results: &Results,
    digits: usize,
    measure: fn(&Summary) -> Option<f64>,
) -> Table {
    let columns: Vec<Vec<Cell>> = (experiment.streams.iter())
        .map(|stream| {
            let runs =
                experiment.learners.iter().map(|learner| results.of(&stream.name, &learner.name));
            let estimates: Vec<_> = runs
                .clone()
                .map(|runs| estimate(runs.iter().map(|run| measure(run.summary()?))))
                .collect();
            let lowest = estimates
                .iter()
                .flatten()
                .map(|estimate| estimate.mean)
                .fold(f64::INFINITY, f64::min);
            let cells = runs.zip(estimates).map(|(runs, estimate)| match estimate {
                Some(estimate) => {
                    Cell::from(spell(estimate, digits)).strong_if(estimate.mean == lowest)
                }
                None if runs.iter().any(|run| run.outcome.is_err()) => "failed".into(),
                None => "".into(),
            });
            cells.collect()
        })
        .collect();
    let mut table = Table::new(
        ["learner"].into_iter().chain(experiment.streams.iter().map(|stream| &*stream.name)),
    );
    for (position, learner) in experiment.learners.iter().enumerate() {
        table.push(
            [Cell::from(&learner.name)]
                .into_iter()
                .chain(columns.iter().map(|cells| cells[position].clone())),
        );
    }
    table
}

fn estimate(values: impl Iterator<Item = Option<f64>>) -> Option<Estimate> {
    Estimate::of(&values.collect::<Option<Vec<_>>>()?)
}

fn spell(Estimate { mean, margin, .. }: Estimate, digits: usize) -> String {
    margin.map_or_else(
        || format!("{mean:.digits$}"),
        |margin| format!("{mean:.digits$} ± {margin:.digits$}"),
    )
}

fn add_trivial_rivals(table: &mut Table, experiment: &Experiment, results: &Results) {
    let mut add = |name: &str, error_rate: fn(&Summary) -> Option<f64>| {
        if experiment.learners.iter().any(|learner| learner.name == name) {
            return;
        }
        let cells = experiment.streams.iter().map(|stream| {
            let mut runs =
                experiment.learners.iter().map(|learner| results.of(&stream.name, &learner.name));
            let errors = runs.find_map(|runs| {
                estimate(runs.iter().map(|run| Some(100.0 * error_rate(run.summary()?)?)))
            });
            errors.map(|errors| spell(errors, 2)).unwrap_or_default()
        });
        table.push([format!("({name})")].into_iter().chain(cells));
    };
    add("no-change", |summary| summary.no_change.error_rate);
    add("majority", |summary| summary.majority.error_rate);
}

fn failures(results: &Results) -> Option<Section> {
    results.runs().iter().find(|run| run.outcome.is_err())?;
    let mut table = Table::new(["stream", "learner", "repeat", "cause"]);
    for run in results.runs() {
        if let Err(cause) = &run.outcome {
            table.push([&run.stream, &run.learner, &run.repeat.to_string(), cause]);
        }
    }
    Some(Section::new("Failed runs", "A stream with a failed run is left out of the tests.", table))
}

fn definitions(experiment: &Experiment) -> [Section; 2] {
    let mut streams = Table::new(["stream", "source"]);
    for stream in &experiment.streams {
        let source = match &stream.source {
            Source::Generated(definition) => definition.spec().to_string(),
            Source::File { checksum, .. } => format!("a file with SHA-256 {checksum}"),
        };
        streams.push([&stream.name, &source]);
    }
    let mut learners = Table::new(["learner", "parameters"]);
    for learner in &experiment.learners {
        learners.push([&learner.name, &learner.recipe.to_string()]);
    }
    [
        Section::new(
            "Streams",
            "A file is run once, since every repeat would be the same.",
            streams,
        ),
        Section::new("Learners", "With every default filled in.", learners),
    ]
}
