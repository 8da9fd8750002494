//! Experiments, run here or pass by pass elsewhere. Passes and runs travel as JSON.

use std::path::{Path, PathBuf};

use driftline::experiment;
use driftline::experiment::{Column, Findings, Results, Run, Runner, Shard};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{exception, value_error};
use crate::interrupt::on_thread;

/// The columns of `runs.csv`, the tables as text, and the number of runs that were not redone.
type Outcome<'py> = (Bound<'py, PyDict>, String, usize);

#[pyclass(module = "driftline._core", frozen)]
pub struct Experiment(experiment::Experiment);

#[pymethods]
impl Experiment {
    #[new]
    fn new(py: Python<'_>, name: &str, text: &str, folder: PathBuf) -> PyResult<Self> {
        let parse = || experiment::Experiment::parse(name, text, |file| Some(folder.join(file)));
        py.detach(parse).map(Self).map_err(exception)
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        out: Option<PathBuf>,
        threads: usize,
    ) -> PyResult<Outcome<'py>> {
        let results = on_thread(py, |stop| {
            let mut runner = Runner::default();
            (runner.threads, runner.out, runner.stop) = (threads, out.as_deref(), Some(stop));
            runner.run(&self.0)
        })?;
        self.conclude(py, &results.map_err(exception)?, out.as_deref())
    }

    fn run_pass(&self, py: Python<'_>, task: &str) -> PyResult<String> {
        let pass = serde_json::from_str(task).map_err(value_error)?;
        let runs = py.detach(|| Runner::default().pass(&self.0, &pass)).map_err(exception)?;
        serde_json::to_string(&runs).map_err(value_error)
    }
}

impl Experiment {
    fn conclude<'py>(
        &self,
        py: Python<'py>,
        results: &Results,
        out: Option<&Path>,
    ) -> PyResult<Outcome<'py>> {
        let findings = py.detach(|| match out {
            Some(out) => results.write(&self.0, out),
            None => Ok(Findings::new(&self.0, results)),
        });
        let columns = PyDict::new(py);
        for (name, column) in results.columns() {
            match column {
                Column::Text(cells) => columns.set_item(name, cells),
                Column::Whole(cells) => columns.set_item(name, cells),
                Column::Real(cells) => columns.set_item(name, cells),
            }?;
        }
        Ok((columns, findings.map_err(exception)?.text(), results.reused()))
    }
}

#[pyclass(module = "driftline._core")]
pub struct Backlog {
    experiment: Py<Experiment>,
    out: Option<PathBuf>,
    /// Taken by `finish`.
    backlog: Option<driftline::frontend::Backlog>,
    fresh: Vec<Run>,
}

#[pymethods]
impl Backlog {
    #[new]
    fn new(experiment: Py<Experiment>, out: Option<PathBuf>) -> PyResult<Self> {
        let backlog =
            driftline::frontend::Backlog::open(&experiment.get().0, Shard::WHOLE, out.as_deref());
        Ok(Self { experiment, out, backlog: Some(backlog.map_err(exception)?), fresh: Vec::new() })
    }

    fn tasks(&self) -> PyResult<Vec<String>> {
        let passes = self.backlog.iter().flat_map(driftline::frontend::Backlog::passes);
        passes.map(|pass| serde_json::to_string(pass).map_err(value_error)).collect()
    }

    fn receive(&mut self, runs: &str) -> PyResult<()> {
        let runs: Vec<Run> = serde_json::from_str(runs).map_err(value_error)?;
        self.backlog.iter().try_for_each(|backlog| backlog.keep(&runs)).map_err(exception)?;
        self.fresh.extend(runs);
        Ok(())
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Outcome<'py>> {
        let backlog = self.backlog.take().ok_or_else(|| value_error("it is already finished"))?;
        let experiment = self.experiment.get();
        let results = backlog.finish(&experiment.0, self.fresh.drain(..));
        experiment.conclude(py, &results, self.out.as_deref())
    }
}
