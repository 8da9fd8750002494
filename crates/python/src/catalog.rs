//! Learners, detectors and streams by name.

use driftline::Spec;
use driftline::frontend::{Item, listing};
use pyo3::prelude::*;

use crate::error::value_error;

/// A parameter's key, default, range and help.
type Parameter = (&'static str, &'static str, String, &'static str);
/// A name, a summary and parameters.
type Entry = (&'static str, String, Vec<Parameter>);

#[pyfunction]
pub fn catalog() -> Vec<(&'static str, Vec<Entry>)> {
    let entry = |Item { name, summary, params }| {
        let params = params.iter().map(|p| (p.key, p.default, p.domain.to_string(), p.help));
        (name, summary, params.collect())
    };
    let kinds = listing(|stream| stream.summary().to_owned());
    kinds.map(|(kind, items)| (kind, items.into_iter().map(entry).collect())).into()
}

/// The text of a spec with `settings` in place of its own.
#[pyfunction]
pub fn spec(text: &str, settings: Vec<(String, String)>) -> PyResult<String> {
    let mut spec: Spec = text.parse().map_err(value_error)?;
    settings.iter().for_each(|(key, value)| spec.set(key, value));
    Ok(spec.to_string())
}
