//! The core's errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use driftline::frontend::NamedOption;
use driftline::{Error, Message};
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;

#[cold]
pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn exception(error: Error) -> PyErr {
    match error.io_kind() {
        Some(kind) => io::Error::new(kind, error.to_string()).into(),
        None => refusal(error),
    }
}

/// The error of a model or its rows, whose remedy names keyword arguments.
#[cold]
pub fn refusal(error: impl Into<Message>) -> PyErr {
    value_error(error.into().worded(keyword))
}

/// The same, for an error in the argument or the row at `place`.
#[cold]
pub fn refusal_in(place: impl Display, error: impl Into<Message>) -> PyErr {
    value_error(format_args!("{place}: {}", error.into().worded(keyword)))
}

/// The error of a row of an array.
#[cold]
pub fn at_row(position: usize, error: impl Into<Message>) -> PyErr {
    refusal_in(format_args!("the row at position {position}"), error)
}

/// The options that a model, a forecaster or one of their methods takes.
const KEYWORDS: &str = "alert_rate calendar categorical cost_fn cost_fp coverage quantiles cross date_format \
    default_label delay drop hash_bits id label label_time labels labels_every max_waiting positive predictions \
    text threshold time wait weight backtest frequency future gaps horizon join repeats series";

/// An option as a keyword argument. A task is chosen by a class.
pub fn keyword(option: &NamedOption) -> Option<String> {
    match (option.name, option.value.as_deref()) {
        ("task", Some("binary")) => Some("`Classifier`".to_owned()),
        ("task", Some("multiclass")) => Some("`MultiClassifier`".to_owned()),
        ("task", Some("regression")) => Some("`Regressor`".to_owned()),
        (name, _) => {
            let name = KEYWORDS.split(' ').find(|known| *known == name.replace('-', "_"))?;
            let value = option.literal().map(|value| format!("={value}")).unwrap_or_default();
            Some(format!("`{name}{value}`"))
        }
    }
}

pub fn warn(py: Python<'_>, warning: &Message) -> PyResult<()> {
    let arguments = (warning.worded(keyword), py.get_type::<PyUserWarning>(), 2);
    py.import("warnings")?.call_method1("warn", arguments).map(drop)
}
