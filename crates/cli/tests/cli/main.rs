//! The `driftline` command, used as a person or a script would use it.

mod experiments;
mod models;
mod pages;
#[cfg(unix)]
mod pipes;
mod running;
mod workbench;
