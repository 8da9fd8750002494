//! `cargo xtask bench`: driftline and its peers on the same rows, in turn, in one run.

mod inputs;
mod jobs;
mod measure;
mod page;
mod records;
mod targets;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::inputs::Inputs;
use self::records::{Machine, Records};
use self::tools::Tools;
use crate::data::cache;
use crate::workspace::{root, write};

const RECORDS: &str = "reports/bench/records.json";
const PAGE: &str = "docs/performance.md";

/// What to measure.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The folder of published streams. Default: where reproduce-table3 downloads them
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// How many times to run everything
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,

    /// Run only the work whose name has this text, and print the results without saving them
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,

    /// Run nothing, and write the page again from the saved records
    #[arg(long, conflicts_with_all = ["data", "only"])]
    page_only: bool,
}

/// Measures, then writes the records and the page.
pub fn run(options: &Options) -> Result<()> {
    if !options.page_only {
        let records = measure(options)?;
        println!("{}", page::targets(&records).text());
        if options.only.is_some() {
            println!("{}", page::namesakes(&records).text());
            println!("{}", page::measurements(&records).text());
            return Ok(());
        }
        write(&root().join(RECORDS), &records.to_json()?)?;
    }
    write(&root().join(PAGE), &page_from_saved_records()?)
}

/// What `docs/performance.md` should hold.
pub fn page_from_saved_records() -> Result<String> {
    let text = std::fs::read_to_string(root().join(RECORDS))
        .with_context(|| format!("cannot read {RECORDS}"))?;
    Ok(page::markdown(&serde_json::from_str(&text)?))
}

fn measure(options: &Options) -> Result<Records> {
    let tools = Tools::install(&cache().join("peers"))?;
    let data = options.data.clone().unwrap_or_else(|| cache().join("downloads"));
    let inputs = Inputs::prepare(&data, &cache().join("bench"))?;
    let mut jobs = jobs::all(&tools, &inputs);
    jobs.retain(|job| options.only.as_ref().is_none_or(|text| job.work.contains(text)));
    ensure!(!jobs.is_empty(), "no work has that name; {PAGE} lists them");

    let mut records = Records { machine: Machine::describe(tools.versions()?), runs: Vec::new() };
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
