//! `reproduce-survey`: each question that the survey raises, answered from seeded runs.

mod answer;
mod comparison;
mod descent;
mod drift;
mod memory;
mod shift;
mod study;
mod tracking;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::answer::Answer;
use crate::workspace;

const INTRODUCTION: &str = "\
# The survey's questions

Written by `cargo xtask reproduce-survey`. Sections and figures are those of Cornuéjols, \"On-line \
learning: where are we so far?\" (2009). Every stream here is synthetic, and every verdict is \
computed. Numbers are means over seeded draws. One is *clearly* lower than another if the 95% \
interval of their paired differences leaves out zero.
";

/// What `reproduce-survey` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Write the report to this folder, not to reports/survey
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also compare the learners on the published streams in this folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// The answers and their figures, by file name.
pub fn files() -> Result<Vec<(String, String)>> {
    let mut answers = vec![descent::answer()?, memory::strategies()?];
    answers.extend(shift::answers()?);
    answers.push(memory::window_size()?);
    answers.extend(drift::on_flips()?);
    answers.extend([drift::recurrence()?, memory::regions_left()?, drift::transition()?]);
    answers.extend([tracking::constant()?, tracking::criterion()?]);

    let (mut page, mut files) = (INTRODUCTION.to_owned(), Vec::new());
    for Answer { name, question, method, verdict, table, figure } in answers {
        let table = table.markdown();
        write!(
            page,
            "\n## {question}\n\n{verdict}\n\n{method}\n\n{table}\n![{name}]({name}.svg)\n"
        )?;
        files.push((format!("{name}.svg"), figure.svg()));
    }
    files.push(("README.md".to_owned(), page));
    Ok(files)
}

/// Runs every experiment and writes the report.
pub fn reproduce(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| workspace::root().join("reports/survey"));
    let write = |name: &str, text: &str| workspace::write(&folder.join(Path::new(name)), text);
    if let Some(data) = &options.data {
        write("learners-real.md", &comparison::real(data)?)?;
    }
    write("learners.md", &comparison::synthetic()?)?;
    files()?.iter().try_for_each(|(name, text)| write(name, text))?;
    println!("wrote {}", folder.join("README.md").display());
    Ok(())
}
