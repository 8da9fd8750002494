//! The core's errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use driftline::Error;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

#[cold]
pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The `OSError` for `cause`, such as `FileNotFoundError`, with the given message.
pub fn os_error(cause: &io::Error, message: impl Display) -> PyErr {
    io::Error::new(cause.kind(), message.to_string()).into()
}

pub fn exception(error: Error) -> PyErr {
    match &error {
        Error::File { cause, .. } => os_error(cause, &error),
        _ => value_error(error),
    }
}

/// The error of a row of an array.
#[cold]
pub fn at_row(position: usize, error: impl Display) -> PyErr {
    value_error(format_args!("the row at position {position}: {error}"))
}
