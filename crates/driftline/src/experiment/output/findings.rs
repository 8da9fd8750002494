//! An experiment's tables, in each form that they are read in.

use std::fmt::Write;

use report::{Page, Table, markdown_text};
use stream_core::Task;

use super::by_stream::{ByStream, Spelling};
use super::section::Section;
use super::significance;
use crate::VERSION;
use crate::experiment::{Experiment, Results, Source};

/// The tables that sum up an experiment.
#[derive(Debug)]
pub struct Findings {
    title: String,
    setting: String,
    sections: Vec<Section>,
    /// What a terminal calls each of the first sections, which are the tables of errors.
    captions: Vec<&'static str>,
}

impl Findings {
    /// Works out the tables.
    pub fn new(experiment: &Experiment, results: &Results) -> Self {
        let of = |tasks| ByStream::new(experiment, results, tasks);
        let classes = of(&[Task::Binary, Task::Multiclass]);
        let numbers = of(&[Task::Regression]);
        let (mut sections, mut captions) = (Vec::new(), Vec::new());
        if let Some(classes) = &classes {
            let note = "Test-then-train error in percent: the mean over seeds, ± half its 95% interval. The lowest on each stream stands out.";
            sections.push(Section::new("Error", note, classes.errors(Spelling::Percent)));
            captions.push("error in percent");
        }
        if let Some(numbers) = &numbers {
            let note = "Test-then-train, in each stream's own unit: the mean over seeds, ± half its 95% interval. The lowest on each stream stands out.";
            sections.push(Section::new(
                "Mean absolute error",
                note,
                numbers.errors(Spelling::Unit),
            ));
            captions.push("mean absolute error");
        }
        sections.extend(failures(results));
        sections.extend(classes.iter().map(|classes| {
            let note = "In nats a row. Margin learners give scores, not calibrated probabilities.";
            Section::new("Log loss", note, classes.table(Spelling::Places(4), |own| own.log_loss))
        }));
        sections.extend(numbers.iter().flat_map(number_sections));
        if let Some(binary) = of(&[Task::Binary]).filter(|_| experiment.scoring.movement) {
            let movements = binary.table(Spelling::Places(2), |summary| summary.movement);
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
        Self { title: experiment.title.clone(), setting, sections, captions }
    }

    /// The tables of errors, for a terminal.
    pub fn text(&self) -> String {
        let table = |(caption, section): (&&str, &Section)| {
            format!("{}: {caption}\n{}", self.title, section.table.text())
        };
        self.captions.iter().zip(&self.sections).map(table).collect::<Vec<_>>().join("\n")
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

    /// Every table, with figures after those of errors.
    pub(super) fn page(&self, add_figures: impl FnOnce(&mut Page)) -> Page {
        let mut page = Page::new(&self.title);
        page.paragraph(&self.setting);
        let add = |page: &mut Page, section: &Section| {
            page.heading(&section.heading).paragraph(&section.note).table(&section.table);
        };
        let (errors, rest) = self.sections.split_at(self.captions.len());
        errors.iter().for_each(|section| add(&mut page, section));
        add_figures(&mut page);
        rest.iter().for_each(|section| add(&mut page, section));
        page
    }
}

fn number_sections(numbers: &ByStream<'_>) -> [Section; 3] {
    let rmses = numbers.table(Spelling::Unit, |own| own.regression.as_ref()?.model.rmse);
    let widths = numbers.table(Spelling::Unit, |own| own.regression.as_ref()?.width);
    let shares = numbers.plain_table(Spelling::Percent, |own| own.regression.as_ref()?.coverage);
    [
        Section::new("Root mean squared error", "In each stream's own unit.", rmses),
        Section::new("Coverage", "The percentage of labels within their intervals.", shares),
        Section::new("Interval width", "The mean, in each stream's own unit.", widths),
    ]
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
        for task in experiment.tasks() {
            let is_alone = experiment.tasks().count() == 1;
            let name =
                if is_alone { learner.name.clone() } else { format!("{}, {task}", learner.name) };
            learners.push([
                name,
                learner.recipe_for(task).map(|own| own.to_string()).unwrap_or_default(),
            ]);
        }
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
