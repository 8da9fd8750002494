//! What can go wrong with model files and experiments.

use std::io;
use std::path::{Path, PathBuf};

use synth::toml_file::TomlError;

use crate::ModelError;

/// A failure, with a message that says where it was and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system would not read or write a file.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// What was tried.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A model file cannot be used.
    #[error("{}: {cause}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: ModelError,
    },
    /// An experiment's file has a fault.
    #[error(transparent)]
    Definition(#[from] TomlError),
    /// An experiment cannot be carried out as asked.
    #[error("{0}")]
    Experiment(String),
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }
}
