//! `reproduce-table2` and `reproduce-table3`: the FTRL-ADP paper's experiments, and their report.

mod authors_files;
mod claims;
mod figures;
mod inventory;
mod layout;
mod output;
mod paper;
mod study;
mod swings;
mod table2;
mod table3;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
pub use output::Output;

use crate::data::{DataOptions, Manifest, Store};
use crate::workspace;
use inventory::Inventory;
use study::Study;

/// The options of both commands.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The number of threads, which changes no result [default: one per core]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    /// Write the report here [default: reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Options {
    fn deliver(&self, output: &Output) -> Result<()> {
        let folder = self.out.clone().unwrap_or_else(|| workspace::root().join("reports"));
        output.write(&folder)?;
        let readme = folder.join("README.md");
        match writeln!(io::stdout(), "{}The report is {}", output.terminal, readme.display()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// Runs `reproduce-table2`.
pub fn run_table2(options: &Options) -> Result<()> {
    options.deliver(&table2(options.threads)?)
}

/// Runs `reproduce-table3`. An absent file is no failure; a wrong one is, once the rest is done.
pub fn run_table3(options: &Options, data: &DataOptions) -> Result<()> {
    let (output, damaged) = table3(&mut data.store()?, options.threads)?;
    options.deliver(&output)?;
    ensure!(damaged.is_empty(), "these are not the published files: {}", damaged.join(", "));
    Ok(())
}

/// Section 5.1: Table 2 in both profiles, its claims, and Figures 2 to 6. Also the swings.
pub fn table2(threads: usize) -> Result<Output> {
    let mut output = Output::default();
    table2::report(
        &Study::run(workspace::experiment("table2", |_| None)?, threads)?,
        threads,
        &mut output,
    )?;
    swings::report(&mut output)?;
    Ok(output)
}

/// Section 5.2 and the extras: Table 3, its claims, Figures 7 to 9, the sensitivity figures and the
/// authors' synthetic files. It also returns the names of any files that were found to be wrong.
pub fn table3(store: &mut Store, threads: usize) -> Result<(Output, Vec<String>)> {
    let manifest = Manifest::builtin();
    let real = Inventory::take(store, &manifest.real);
    let synthetic = Inventory::take(store, &manifest.synthetic);
    let mut output = Output::default();

    let sensitivity = Study::run(workspace::experiment("sensitivity", |_| None)?, threads)?;
    output.file("figures/sensitivity-synthetic.svg", figures::sensitivity(&sensitivity));
    let study = Study::run(workspace::experiment("table3", |file| real.locate(file))?, threads)?;
    table3::report(&study, &real, threads, &mut output)?;
    if real.has_any() {
        let mut experiment = sensitivity.experiment;
        experiment.streams = study.experiment.streams;
        let svg = figures::sensitivity(&Study::run(experiment, threads)?);
        output.file("figures/sensitivity-real.svg", svg);
    }
    table3::report_sea(
        &Study::run(workspace::experiment("figure9", |_| None)?, threads)?,
        &mut output,
    )?;
    if synthetic.has_any() {
        let experiment = workspace::experiment("authors-files", |file| synthetic.locate(file))?;
        authors_files::report(&Study::run(experiment, threads)?, &synthetic, &mut output);
    }

    real.explain_gaps("Table 3 and its figures", &mut output);
    synthetic.explain_gaps("The results on the authors' synthetic files", &mut output);
    Ok((output, [real.damaged(), synthetic.damaged()].concat()))
}
