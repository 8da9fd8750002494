//! `evaluate-auto`: the default learner beside its peers, with late labels, and without each part.

mod peers;
mod tables;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::experiment::{Experiment, StreamPlan};
use rayon::prelude::*;

use self::peers::Peers;
pub use self::peers::Standing;
use self::trial::Trial;
use crate::data::libsvm_path;
use crate::workspace;

/// What `evaluate-auto` takes.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The folder of published streams
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Also run every file in this folder, which xtask/peers/auto_streams.py fills
    #[arg(long, value_name = "DIR")]
    other: Option<PathBuf>,
    /// Write the report to this folder, not to reports/auto
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The report on the published and the generated streams.
pub struct Report {
    /// Its files, by name.
    pub files: Vec<(String, String)>,
    /// Each published stream.
    pub standings: Vec<Standing>,
}

/// Runs `experiments/auto.toml` on the files in `data`, and `experiments/auto-stress.toml`.
pub fn report(data: &Path) -> Result<Report> {
    let [spam, intrusion] = [libsvm_path(data, "spam")?, libsvm_path(data, "intrusion")?];
    let locate = |file: &Path| match file.to_str() {
        Some("spam.zip") => Some(spam.clone()),
        Some("intrusion.rar") => Some(intrusion.clone()),
        _ => Some(data.join(file)),
    };
    let published = trials(&workspace::experiment("auto", locate)?)?;
    let generated = trials(&workspace::experiment("auto-stress", |_| None)?)?;
    let peers = Peers::recorded()?;
    let standings = peers.standings(&published)?;
    let page = format!(
        include_str!("page.md"),
        verdict = peers::verdict(&standings),
        standings = tables::standings(&published, &standings).markdown(),
        peers = peers.table(&published).markdown(),
        delays = tables::delays(&published).markdown(),
        ablation = tables::ablation(published.iter().chain(&generated)).markdown(),
    );
    let files = [("README.md", page), ("calibration.svg", tables::calibration(&published).svg())];
    Ok(Report { files: files.map(|(name, text)| (name.to_owned(), text)).into(), standings })
}

fn other_page(folder: &Path) -> Result<String> {
    let files =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let stream = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = path.to_string_lossy();
        toml::toml! { name = (name.as_ref()) file = (file.as_ref()) }
    };
    let streams: Vec<_> = files.iter().map(stream).collect();
    let definition = toml::toml! { learners = ["auto"] streams = streams }.to_string();
    let trials = trials(&Experiment::parse("--other", &definition, |file| Some(file.to_owned()))?)?;
    let peers = Peers::recorded()?;
    let standings = peers.standings(&trials)?;
    Ok(format!(
        include_str!("other_page.md"),
        verdict = peers::verdict(&standings),
        standings = tables::standings(&trials, &standings).markdown(),
        peers = peers.table(&trials).markdown(),
        ablation = tables::ablation(&trials).markdown(),
    ))
}

fn trials(experiment: &Experiment) -> Result<Vec<Trial>> {
    let run = |plan: &StreamPlan| Trial::run(plan, experiment.seed_of(&plan.name, 0));
    experiment.streams.par_iter().map(run).collect()
}

/// Runs everything and writes the report.
pub fn evaluate(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| workspace::root().join("reports/auto"));
    let Report { mut files, standings } = report(&options.data)?;
    if let Some(other) = &options.other {
        files.push(("other.md".to_owned(), other_page(other)?));
    }
    files.iter().try_for_each(|(name, text)| workspace::write(&folder.join(name), text))?;
    println!("{}\nwrote {}", peers::verdict(&standings), folder.join("README.md").display());
    Ok(())
}
