//! `evaluate-tables`: `auto` and `auto-fast` on real tables, beside what an engineer would deploy.

mod ablation;
mod file;
mod loss;
mod page;
mod peers;
mod standing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::io::Input;
use rayon::prelude::*;

pub(crate) use self::file::TableFile;
pub(crate) use self::loss::{mean_loss, measure_name, number_of};
pub(crate) use self::page::four_digits;
pub(crate) use self::peers::recorded_in;
pub use self::standing::Standing;
pub(crate) use self::standing::{LEARNERS, is_held_out};
use crate::workspace;

/// What `evaluate-tables` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The folder of tables, each as <task>/<name>.csv.gz
    #[arg(long, value_name = "DIR")]
    tables: PathBuf,
    /// Also run `auto` without each costly part, for ablation.md. That takes three times as long
    #[arg(long)]
    ablation: bool,
    /// Write the report to this folder, not to reports/tables
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// Runs our learners on each table in `folder`.
pub fn standings(folder: &Path) -> Result<Vec<Standing>> {
    TableFile::all_in(folder)?.par_iter().with_max_len(1).map(Standing::measure).collect()
}

/// The loss of any learner on one table, by the report's method.
pub fn loss(table: &Path, learner: &str) -> Result<f64> {
    loss::served_loss(&TableFile::open(table)?, learner)
}

/// A peer's recorded loss on the table of this name.
pub fn peers_loss(table: &str, peer: &str) -> Result<f64> {
    let found = peers::recorded(table)?.into_iter().find(|recorded| recorded.name == peer);
    Ok(found.with_context(|| format!("{peer} was not run on {table}"))?.loss)
}

/// The report's files, by name.
pub fn files(standings: &[Standing]) -> Vec<(String, String)> {
    vec![("README.md".to_owned(), page::markdown(standings))]
}

/// The README's picture, by name: the forecasts on the page that `run --report` makes of `bikes`.
pub fn picture(folder: &Path) -> Result<(String, String)> {
    let table = TableFile::open(&folder.join("regression/bikes.csv.gz"))?;
    let mut engine = table.engine("auto")?;
    engine.run_input(&Input::Path(table.path), |_, _| {})?;
    let page = engine.report_page();
    let (_, part) = page.split_once("Forecasts against outcomes").context("it has no forecasts")?;
    let figure = part.split_once("<svg").and_then(|(_, rest)| rest.split_once("</figure>"));
    Ok(("bikes.svg".to_owned(), format!("<svg{}", figure.context("it has no figure")?.0)))
}

/// Runs everything and writes the report.
pub fn evaluate(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| workspace::root().join("reports/tables"));
    let standings = standings(&options.tables)?;
    let mut files = files(&standings);
    if standings.iter().any(|standing| standing.table == "bikes") {
        files.push(picture(&options.tables)?);
    }
    if options.ablation {
        let page = ablation::markdown(&TableFile::all_in(&options.tables)?, &standings)?;
        files.push(("ablation.md".to_owned(), page));
    }
    for (name, text) in files {
        workspace::write(&folder.join(name), &text)?;
    }
    println!("{}\nwrote {}", page::verdict(&standings), folder.join("README.md").display());
    Ok(())
}
