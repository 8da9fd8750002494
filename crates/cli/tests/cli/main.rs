//! The `driftline` command, used as a person or a script would use it.

mod changes;
mod deciding;
mod detecting;
mod experiments;
mod explaining;
mod generating;
mod late_labels;
mod models;
mod nightly;
mod ordering;
mod orders;
mod pages;
#[cfg(unix)]
mod pipes;
#[cfg(unix)]
mod resuming;
mod reweighting;
mod running;
mod tasks;
mod watching;
mod workbench;
