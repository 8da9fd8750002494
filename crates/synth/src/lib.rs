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

mod definition;
mod generator;
mod paper;
mod stream;
mod stress;
mod survey;
#[doc(hidden)]
pub mod toml_file;

pub use definition::{Definition, DefinitionError};
pub use generator::{ChangePoint, Generator, GeneratorEntry, Random};
pub use stream::Stream;

/// Every generator that a definition may name.
pub fn generators() -> Vec<&'static GeneratorEntry> {
    let families = [
        paper::GENERATORS,  // The FTRL-ADP paper's.
        survey::GENERATORS, // Those that show why each way of forgetting exists.
        stress::GENERATORS, // Those that are hard on default settings.
    ];
    families.into_iter().flatten().collect()
}
