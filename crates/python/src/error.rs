//! The core's errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use driftline::Error;
use driftline::frontend::Wording;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

#[cold]
pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn exception(error: Error) -> PyErr {
    match error.io_kind() {
        Some(kind) => io::Error::new(kind, error.to_string()).into(),
        None => value_error(error),
    }
}

/// The error of a model or its rows, whose remedy names keyword arguments.
#[cold]
pub fn refusal(error: impl Display) -> PyErr {
    value_error(Wording::Keywords.apply(&error.to_string()))
}

/// The error of a row of an array.
#[cold]
pub fn at_row(position: usize, error: impl Display) -> PyErr {
    refusal(format_args!("the row at position {position}: {error}"))
}
