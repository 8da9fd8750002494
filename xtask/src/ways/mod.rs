//! `evaluate-ways`: `auto` beside a constant, in the ways that labels reach a model.

mod arrivals;
mod page;
mod replay;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

pub use self::replay::Standing;
use crate::tables::TableFile;
use crate::workspace;

/// What `evaluate-ways` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Folders of tables, each as <task>/<name>.csv.gz. Tables without a clock are left out
    #[arg(long, value_name = "DIR", num_args = 1.., required = true)]
    tables: Vec<PathBuf>,
    /// Write the report to this folder, not to reports/ways
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The report's line on the table in this file.
pub fn line(table: &Path) -> Result<String> {
    let floors = page::floors(&[&Standing::measure(&TableFile::open(table)?)?]).markdown();
    Ok(floors.lines().last().unwrap_or_default().to_owned())
}

/// Runs everything and writes the report.
pub fn evaluate(options: &Options) -> Result<()> {
    let mut tables = Vec::new();
    for folder in &options.tables {
        tables.extend(TableFile::all_in(folder)?.into_iter().filter(|table| table.has_clock));
    }
    let standings: Vec<_> =
        tables.par_iter().with_max_len(1).map(Standing::measure).collect::<Result<_>>()?;
    let folder = options.out.clone().unwrap_or_else(|| workspace::root().join("reports/ways"));
    let path = folder.join("README.md");
    workspace::write(&path, &page::markdown(&standings)?)?;
    println!("wrote {}", path.display());
    Ok(())
}
