//! One module per subcommand.

mod compare;
mod detect;
mod experiment;
mod explain;
mod forecast;
mod generate;
mod inspect;
mod list;
mod predict;
mod reweight;
mod run;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::console;

const EXAMPLES: &str = "\
Examples:
  driftline run clicks.csv                       Score the default learner on a file
  driftline run clicks.csv --save clicks.model   Keep what it learned
  driftline predict clicks.model today.csv       Use that model
  driftline generate sea | driftline run -       Try it on a synthetic stream
  driftline compare clicks.csv                   Rank several learners
  driftline forecast sales.csv --time week --horizon 8
                                                 Forecast the next eight weeks";

/// Online classification and regression on data streams with concept drift.
#[derive(Parser)]
#[command(name = "driftline", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Log each stage and the time that it took to standard error
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Run(Box<run::Args>),
    Predict(Box<predict::Args>),
    Forecast(Box<forecast::Args>),
    Explain(Box<explain::Args>),
    Inspect(inspect::Args),
    Compare(Box<compare::Args>),
    Detect(Box<detect::Args>),
    Reweight(Box<reweight::Args>),
    Experiment(experiment::Args),
    Generate(generate::Args),
    List(list::Args),
    Serve(driftline_server::Serve),
    Backup(driftline_server::Backup),
    Replay(Box<driftline_server::Replay>),
    /// Print a script that completes driftline's arguments in a shell
    #[command(after_help = "Example:\n  source <(driftline completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Run(args) => args.run(),
            Self::Predict(args) => args.run(),
            Self::Forecast(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Detect(args) => args.run(),
            Self::Reweight(args) => args.run(),
            Self::Experiment(args) => args.run(),
            Self::Generate(args) => args.run(),
            Self::List(args) => args.run(),
            Self::Serve(args) => Ok(args.run()?),
            Self::Backup(args) => Ok(console::print(args.run()?)?),
            Self::Replay(args) => Ok(console::print(args.run()?)?),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "driftline", &mut script);
                Ok(console::print(String::from_utf8(script)?)?)
            }
        }
    }
}
