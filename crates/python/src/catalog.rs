//! Learners, detectors and streams by name.

use driftline::{Spec, Task};
use pyo3::prelude::*;
use stream_core::Listing;
use synth::{Definition, generators_of};

use crate::error::value_error;

/// A parameter's key, default, range and help.
type Parameter = (&'static str, &'static str, String, &'static str);
/// A name, a summary and parameters.
type Item = (&'static str, String, Vec<Parameter>);

fn items(listings: impl IntoIterator<Item = impl Into<Listing>>) -> Vec<Item> {
    let item = |Listing { name, summary, params }| {
        let params = params.iter().map(|p| (p.key, p.default, p.domain.to_string(), p.help));
        (name, summary.to_owned(), params.collect())
    };
    listings.into_iter().map(Into::into).map(item).collect()
}

#[pyfunction]
pub fn catalog() -> PyResult<Vec<(&'static str, Vec<Item>)>> {
    let stream = |name| {
        let definition = Definition::builtin(name).map_err(value_error)?;
        Ok((name, definition.summary().to_owned(), Vec::new()))
    };
    let streams = |task| Definition::builtin_names_of(task).map(stream).collect::<PyResult<_>>();
    Ok(vec![
        ("learners", items(driftline::catalog().learners(Task::Binary))),
        ("multiclass_learners", items(driftline::catalog().learners(Task::Multiclass))),
        ("regression_learners", items(driftline::catalog().learners(Task::Regression))),
        ("detectors", items(driftline::catalog().detectors().iter().copied())),
        ("generators", items(generators_of(Task::Binary))),
        ("multiclass_generators", items(generators_of(Task::Multiclass))),
        ("regression_generators", items(generators_of(Task::Regression))),
        ("streams", streams(Task::Binary)?),
        ("multiclass_streams", streams(Task::Multiclass)?),
        ("regression_streams", streams(Task::Regression)?),
    ])
}

/// The text of a spec with `settings` in place of its own.
#[pyfunction]
pub fn spec(text: &str, settings: Vec<(String, String)>) -> PyResult<String> {
    let mut spec: Spec = text.parse().map_err(value_error)?;
    settings.iter().for_each(|(key, value)| spec.set(key, value));
    Ok(spec.to_string())
}
