//! The `driftline` command: arguments in, text out.

mod answer_columns;
mod commands;
mod console;
mod feed;
mod interrupt;
mod outlet;
mod outputs;
mod predictions;
mod weight_file;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::commands::Cli;
use crate::interrupt::Interrupted;

fn main() -> ExitCode {
    let cli = Cli::parse();
    if cli.verbose {
        let log =
            tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_target(false);
        log.with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr).init();
    }
    match cli.command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if console::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            ExitCode::from(error.downcast_ref().map_or(2, Interrupted::exit_status))
        }
    }
}
