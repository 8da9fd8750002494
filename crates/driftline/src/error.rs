//! What can go wrong with inputs, options, model files and experiments.

use std::io;
use std::path::{Path, PathBuf};

use stream_core::{SpecError, StateError};
use stream_io::InputError;
use synth::toml_file::TomlError;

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
    /// An input or a row cannot be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// A learner cannot be built as asked.
    #[error(transparent)]
    Learner(#[from] SpecError),
    /// Options or arguments contradict each other, the model or the input.
    #[error("{0}")]
    Options(String),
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

/// What a front end calls the options that a remedy names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wording {
    /// `--label-time`, as an error displays itself.
    Flags,
    /// `label_time`.
    Keywords,
    /// `label-time`, as in an experiment's file.
    Keys,
}

impl Wording {
    /// A message of driftline's, with its options named this way. Users' text stands between
    /// backticks there, and is left alone.
    pub fn apply(self, message: &str) -> String {
        let joint = match self {
            Self::Flags => return message.to_owned(),
            Self::Keywords => "_",
            Self::Keys => "-",
        };
        let mut is_quoted = false;
        let reword = |word: &str| {
            let flag = word.strip_prefix("--").filter(|_| !is_quoted).unwrap_or_default();
            is_quoted ^= word.matches('`').count() % 2 == 1;
            let rest = flag.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '-');
            match &flag[..flag.len() - rest.len()] {
                "" => word.to_owned(),
                name => format!("`{}`{rest}", name.replace('-', joint)),
            }
        };
        message.split_inclusive(' ').map(reword).collect()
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

#[test]
fn flags_are_reworded_and_users_text_is_not() {
    let message = "`a --b` is -- no time; use --label-time, or --join";
    assert_eq!(
        Wording::Keywords.apply(message),
        "`a --b` is -- no time; use `label_time`, or `join`"
    );
}
