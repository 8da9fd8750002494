//! `cargo xtask`: arguments in, exit status out.

use std::process::ExitCode;

use clap::Parser;

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Print the root of the workspace
    Root,
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Root => {
            println!("{}", xtask::workspace::root().display());
            Ok(())
        }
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
