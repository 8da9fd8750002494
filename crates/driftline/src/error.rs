//! What can go wrong with inputs, options, model files and experiments.

use std::io;
use std::path::{Path, PathBuf};

use stream_core::{Message, SpecError, StateError};
use stream_io::InputError;
use synth::toml_file::TomlError;

/// A failure, with a message that says where it was and what to do. It names options as
/// flags, and converts to a [`Message`], which can name them otherwise.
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
    /// An input or a row cannot be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A learner cannot be built as asked.
    #[error(transparent)]
    Learner(#[from] SpecError),
    /// Options or arguments contradict each other, the model or the input.
    #[error("{0}")]
    Options(Message),
}

/// Why some bytes are not a usable model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// They do not start as a model file does.
    #[error("this is not a driftline model; `driftline run INPUT --save MODEL` makes one")]
    NotAModel,
    /// They have this format, section, field or learner, which only a later release knows.
    #[error(
        "this model was saved by a later version of driftline, as it has {0}; upgrade driftline"
    )]
    Newer(String),
    /// They are a forecaster's, where a model's were wanted.
    #[error("this is a forecaster; open it with `driftline forecast --load`, or as a `Forecaster`")]
    Forecaster,
    /// The other way round.
    #[error("this is no forecaster; `driftline forecast INPUT --save FILE` makes one")]
    NotAForecaster,
    /// They stop early.
    #[error("this model is truncated after {0} bytes; copy it again or use an earlier one")]
    Truncated(usize),
    /// They differ from what was saved.
    #[error(
        "this model is damaged, as its checksum does not match; copy it again or use an earlier one"
    )]
    Altered,
    /// They hold a state that the learner cannot be in.
    #[error(transparent)]
    State(StateError),
}

impl From<StateError> for ModelError {
    fn from(error: StateError) -> Self {
        if let StateError::Newer(part) = error { Self::Newer(part) } else { Self::State(error) }
    }
}

impl Error {
    /// The operating system's reason, if it was the one to refuse.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::File { cause, .. } => Some(cause.kind()),
            Self::Input(error) => error.io_kind(),
            _ => None,
        }
    }

    pub(crate) fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(error) => error.into(),
            Error::Options(message) => message,
            other => other.to_string().into(),
        }
    }
}
