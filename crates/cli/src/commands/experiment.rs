//! `driftline experiment`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use driftline::experiment::{Experiment, Results, Runner, Shard};

use crate::console::{self, counted};

const EXAMPLES: &str = r#"Examples:
  driftline experiment study.toml --out study
  driftline experiment study.toml --out study --shard 3/8     One job of an array
  driftline experiment study.toml --out study --merge         Once all have finished

A file to start from:
  repeats = 10
  streams = ["sea", "dynamic-noisy", "my-data.csv"]
  learners = ["auto", "ftrl-adp", { spec = "ftrl-dp", grid = { decay = [0.8, 0.9] } }]"#;

/// Run every learner of a TOML file on every stream, and write tables, tests and a page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The experiment
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,

    /// The folder for results; runs already finished there are not redone. Default: results/FILE
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The number of threads; 0 is one per core
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=4096))]
    threads: u16,

    /// Do only the Ith of N shares of the runs, with I from 1, and write no tables yet
    #[arg(long, value_name = "I/N", conflicts_with = "merge")]
    shard: Option<Shard>,

    /// Run nothing, and write the results that shards have left in these folders. Default: --out
    #[arg(long, value_name = "DIR", num_args = 0..)]
    merge: Option<Vec<PathBuf>>,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        let experiment = Experiment::load(&self.file)?;
        let out = self.out.clone().unwrap_or_else(|| {
            Path::new("results").join(self.file.file_stem().unwrap_or_default())
        });
        let results = match self.merge.as_deref() {
            None => self.carry_out(&experiment, &out)?,
            Some([]) => Results::merge(&experiment, &[&out])?,
            Some(folders) => Results::merge(&experiment, folders)?,
        };
        match self.shard {
            Some(shard) => console::note(format_args!(
                "shard {shard} is in {}; once all are, run this again with --merge in place of --shard",
                out.display()
            )),
            None => {
                let findings = results.write(&experiment, &out)?;
                console::note(format_args!(
                    "wrote {}, with the runs and tables beside it",
                    out.join("report.html").display()
                ));
                console::print(findings.text())?;
            }
        }

        let failures: Vec<_> = results
            .runs()
            .iter()
            .filter_map(|run| Some((run, run.outcome.as_ref().err()?)))
            .collect();
        ensure!(
            failures.is_empty(),
            "{} failed, and the others are kept. The first was `{}` on `{}`: {}",
            counted(failures.len() as u64, "run"),
            failures[0].0.learner,
            failures[0].0.stream,
            failures[0].1
        );
        Ok(())
    }

    fn carry_out(&self, experiment: &Experiment, out: &Path) -> Result<Results> {
        let mut runner = Runner::default();
        (runner.threads, runner.shard, runner.out) =
            (self.threads.into(), self.shard.unwrap_or_default(), Some(out));
        let total = runner.run_count(experiment) as u64;
        let bar = console::progress_bar(Some(total)).with_message(counted(total, "run"));
        let advance = |runs| bar.inc(runs);
        runner.progress = Some(&advance);
        let results = runner.run(experiment);
        bar.finish_and_clear();
        let results = results?;
        console::note(format_args!(
            "{}, of which {} had already finished",
            counted(total, "run"),
            results.reused()
        ));
        Ok(results)
    }
}
