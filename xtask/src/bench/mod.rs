//! `cargo xtask bench`: driftline and its peers on the same rows, in turn, in one run.

mod figures;
mod groups;
mod headlines;
mod inputs;
mod jobs;
mod measure;
mod nightly_jobs;
mod page;
mod path_jobs;
mod records;
mod scaling_jobs;
mod series_jobs;
mod server_jobs;
pub mod slowest_row;
mod targets;
mod task_jobs;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::groups::Group;
use self::inputs::Inputs;
use self::records::{Machine, Records};
use self::tools::{Peers, Tools};
use crate::data::cache;
use crate::workspace::{root, write};

const RECORDS: &str = "reports/bench/records.json";
const MEASUREMENTS: &str = "reports/bench/README.md";

/// What to measure.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The folder of published streams. Default: where reproduce-table3 downloads them
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// The folder of real tables, as evaluate-tables takes it. Without it their jobs are left out
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,

    /// The folder of real sets of series, as reports/series describes it. Without it their jobs are left out
    #[arg(long, value_name = "DIR")]
    series: Option<PathBuf>,

    /// How many times to run everything
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,

    /// Run only these groups of jobs, and print the results without saving them
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    groups: Vec<Group>,

    /// Run only the work whose name has this text, and print the results without saving them
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,

    /// Save the results of --groups or --only, and keep the records of every other job
    #[arg(long)]
    save: bool,

    /// Measure this driftline command, in place of building one with xtask's own profile
    #[arg(long, value_name = "PATH")]
    driftline: Option<PathBuf>,

    /// Run nothing, and write the pages again from the saved records
    #[arg(long, conflicts_with_all = ["data", "only", "groups"])]
    page_only: bool,

    /// Run nothing, and install the peers into .cache/peers
    #[arg(long, exclusive = true)]
    install_only: bool,
}

/// Measures, then writes the records and the pages.
pub fn run(options: &Options) -> Result<()> {
    let peers = Peers::in_folder(cache().join("peers"));
    if options.install_only {
        return peers.moa().map(drop);
    }
    if !options.page_only {
        let fresh = measure(options, peers)?;
        let is_part = options.only.is_some() || !options.groups.is_empty();
        let measured = [page::namesakes(&fresh), page::measurements(&fresh)];
        let is_whole = !is_part && options.tables.is_some() && options.series.is_some();
        let records = if is_whole { fresh } else { saved_records()?.updated_with(fresh) };
        println!("{}\n{}", page::targets(&records).text(), page::tables(&records).text());
        if is_part {
            measured.iter().for_each(|table| println!("{}", table.text()));
        }
        if is_part && !options.save {
            return Ok(());
        }
        write(&root().join(RECORDS), &records.to_json()?)?;
    }
    pages_from_saved_records()?.iter().try_for_each(|(path, text)| write(&root().join(path), text))
}

fn saved_records() -> Result<Records> {
    let text = std::fs::read_to_string(root().join(RECORDS))
        .with_context(|| format!("cannot read {RECORDS}"))?;
    Ok(serde_json::from_str(&text)?)
}

/// The path and the text of the manual's page, of its figure, and of the report with every measurement.
pub fn pages_from_saved_records() -> Result<Vec<(String, String)>> {
    let records = saved_records()?;
    Ok(vec![
        ("docs/reference/performance.md".to_owned(), page::manual(&records)),
        ("reports/bench/headlines.svg".to_owned(), headlines::figure(&records)),
        (MEASUREMENTS.to_owned(), page::report(&records)),
    ])
}

fn measure(options: &Options, peers: Peers) -> Result<Records> {
    let mut groups = options.groups.clone();
    if groups.is_empty() {
        groups.extend(Group::value_variants());
        groups.retain(|group| options.tables.is_some() || !group.needs_tables());
        groups.retain(|&group| options.series.is_some() || group != Group::Series);
    }
    let tools = Tools::new(options.driftline.as_deref(), peers)?;
    let data = options.data.clone().unwrap_or_else(|| cache().join("downloads"));
    let mut inputs = Inputs::new(data, options.tables.clone(), cache().join("bench"))?;
    inputs.series.clone_from(&options.series);
    let mut jobs = Vec::new();
    for group in groups {
        jobs.extend(group.jobs(&tools, &inputs)?);
    }
    jobs.retain(|job| options.only.as_ref().is_none_or(|text| job.work.contains(text)));
    ensure!(!jobs.is_empty(), "no work has that name; {MEASUREMENTS} lists them");

    let mut records = Records::new(Machine::describe(tools.versions()?));
    // Round by round, so that a slow spell of the machine falls on both sides of a ratio.
    for round in 1..=options.rounds {
        for job in jobs.iter().filter(|job| round == 1 || !job.once) {
            eprintln!("round {round}: {}, {}", job.work, job.tool);
            let runs =
                job.measure(round).with_context(|| format!("{} on {}", job.tool, job.work))?;
            records.runs.extend(runs);
        }
    }
    Ok(records)
}
