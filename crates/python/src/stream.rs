//! Generated streams.

use driftline::{Batch, Event, Spec};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::error::{exception, value_error};

#[pyclass(module = "driftline._core", frozen)]
pub struct Definition(synth::Definition);

#[pymethods]
impl Definition {
    /// The settings of `spec` replace those of the file at `path`, or of the stream that it names.
    #[new]
    #[pyo3(signature = (spec, path=None))]
    fn new(spec: &str, path: Option<&str>) -> PyResult<Self> {
        let Some(name) = path else {
            return synth::Definition::builtin(spec).map(Self).map_err(value_error);
        };
        let overrides: Spec = spec.parse().map_err(value_error)?;
        driftline::frontend::load_definition(name.as_ref(), &overrides).map(Self).map_err(exception)
    }

    fn spec(&self) -> String {
        self.0.spec().to_string()
    }

    fn rows(&self) -> u64 {
        self.0.rows()
    }

    fn task(&self) -> &'static str {
        self.0.task().name()
    }

    fn draw(&self, seed: u64) -> Draw {
        Draw { stream: self.0.stream(seed), batch: Batch::default() }
    }
}

#[pyclass(module = "driftline._core")]
pub struct Draw {
    stream: synth::Stream,
    batch: Batch,
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// The number of cells in each row, the cells' indices and values, and the targets.
type Rows<'py> = (Array<'py, i64>, Array<'py, i64>, Array<'py, f64>, Array<'py, f64>);

#[pymethods]
impl Draw {
    fn width(&self) -> usize {
        self.stream.width()
    }

    fn change_points(&self) -> Vec<(u64, u64)> {
        self.stream.change_points().iter().map(|at| (at.position, at.duration)).collect()
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Rows<'py>>> {
        py.check_signals()?;
        if !py.detach(|| self.stream.fill(&mut self.batch)) {
            return Ok(None);
        }
        let (mut lengths, mut cells, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for Event { record, .. } in self.batch.events() {
            let start = cells.len();
            cells.extend(record.row.features().iter().map(|cell| (cell.index(), cell.value())));
            cells.extend(record.row.missing().iter().map(|&index| (index, f64::NAN)));
            cells[start..].sort_unstable_by_key(|&(index, _)| index);
            lengths.push((cells.len() - start) as i64);
            labels.push(record.label.unwrap_or_default());
        }
        Ok(Some((
            PyArray1::from_vec(py, lengths),
            PyArray1::from_iter(py, cells.iter().map(|&(index, _)| i64::from(index))),
            PyArray1::from_iter(py, cells.iter().map(|&(_, value)| value)),
            PyArray1::from_vec(py, labels),
        )))
    }
}
