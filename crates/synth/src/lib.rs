//! Seeded synthetic streams with known change points.
//!
//! A [`Definition`] names a [`Generator`] and its parameters. The built-in ones are the TOML files
//! in `data-gen/`. With a seed it gives a lazy [`Stream`].
//!
//! ```
//! let definition = synth::Definition::builtin("sea-noisy:profile=printed,rows=400")?;
//! let stream = definition.stream(1);
//! assert_eq!(stream.change_points()[0].position, 100);
//! assert_eq!(stream.count(), 400);
//! # Ok::<(), synth::DefinitionError>(())
//! ```
//!
//! This crate is internal. Programs use the `driftline` crate.

mod clouds;
mod definition;
mod draws;
mod generator;
mod paper;
mod stream;
mod stress;
mod survey;
mod tasks;
pub mod toml_file;

use stream_core::Task;

pub use definition::{Definition, DefinitionError};
pub use generator::{ChangePoint, Generator, GeneratorEntry, Random};
pub use stream::Stream;

/// Every generator of one task.
pub fn generators_of(task: Task) -> Vec<&'static GeneratorEntry> {
    let families: &[&[GeneratorEntry]] = match task {
        Task::Binary => &[paper::GENERATORS, survey::GENERATORS, stress::GENERATORS],
        Task::Multiclass => &[tasks::MULTICLASS],
        Task::Regression => &[tasks::REGRESSION],
    };
    families.iter().copied().flatten().collect()
}
