//! `cargo xtask`: arguments in, exit status out.

use std::process::ExitCode;

use clap::Parser;
use xtask::data::DataOptions;
use xtask::reproduce;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Regenerate Table 2 of the FTRL-ADP paper, with its claims and Figures 2 to 6
    ReproduceTable2(reproduce::Options),
    /// Regenerate Table 3, with its claims, Figures 7 to 9 and the sensitivity figures
    ReproduceTable3 {
        #[command(flatten)]
        data: DataOptions,
        #[command(flatten)]
        options: reproduce::Options,
    },
    /// Answer the survey's questions, in reports/survey
    ReproduceSurvey(xtask::survey::Options),
    /// Score the detectors on series with known changes, in reports/detectors
    ScoreDetectors(xtask::detectors::Options),
    /// Set `auto` beside its peers, with late labels and without each part, in reports/auto
    EvaluateAuto(xtask::auto::Options),
    /// Set `auto` and `auto-fast` beside their peers on real tables, in reports/tables
    EvaluateTables(xtask::tables::Options),
    /// Set `auto` beside a constant and LightGBM however labels come, in reports/ways
    EvaluateWays(xtask::ways::Options),
    /// Time driftline beside Vowpal Wabbit, River and MOA, and write docs/reference/performance.md
    Bench(xtask::bench::Options),
    /// One job of the benchmark
    #[command(hide = true)]
    SlowestRow(xtask::bench::slowest_row::Options),
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Bench(options) => xtask::bench::run(&options),
        Command::EvaluateAuto(options) => xtask::auto::evaluate(&options),
        Command::EvaluateTables(options) => xtask::tables::evaluate(&options),
        Command::EvaluateWays(options) => xtask::ways::evaluate(&options),
        Command::SlowestRow(options) => xtask::bench::slowest_row::run(&options),
        Command::ReproduceTable2(options) => reproduce::run_table2(&options),
        Command::ReproduceTable3 { data, options } => reproduce::run_table3(&options, &data),
        Command::ReproduceSurvey(options) => xtask::survey::reproduce(&options),
        Command::ScoreDetectors(options) => xtask::detectors::score(&options),
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
