//! A drift detector.

use driftline::Signal;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use stream_core::{Recipe, StateReader};

use crate::error::{at_row, value_error};
use crate::interrupt::in_blocks;

#[pyclass(module = "driftline._core")]
pub struct Detector {
    recipe: Recipe<dyn driftline::Detector>,
    detector: Box<dyn driftline::Detector>,
}

#[pymethods]
impl Detector {
    #[new]
    #[pyo3(signature = (spec, state=None))]
    fn new(spec: &str, state: Option<&[u8]>) -> PyResult<Self> {
        let recipe = driftline::catalog().detector(spec).map_err(value_error)?;
        let mut detector = recipe.build();
        if let Some(state) = state {
            let mut input = StateReader::new(state, 0);
            detector.restore(&mut input).and_then(|()| input.finish()).map_err(value_error)?;
        }
        Ok(Self { recipe, detector })
    }

    fn spec(&self) -> String {
        self.recipe.to_string()
    }

    fn state(&self) -> Vec<u8> {
        self.detector.saved_state()
    }

    fn update(&mut self, loss: f64) -> PyResult<&'static str> {
        self.detector.update(loss).map(word).map_err(value_error)
    }

    /// The positions of the drifts, and the last signal.
    fn update_many(
        &mut self,
        py: Python<'_>,
        losses: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<(Vec<usize>, Option<&'static str>)> {
        let (losses, range) = (losses.as_slice()?, self.detector.range());
        if let Some(position) = losses.iter().position(|&loss| !range.contains(loss)) {
            self.detector
                .update(losses[position])
                .map_err(|error| at_row(position, error.to_string()))?;
        }
        let (mut drifts, mut last) = (Vec::new(), None);
        in_blocks(py, losses.len(), |block| {
            for position in block {
                last = Some(self.detector.update(losses[position]).map_err(value_error)?);
                drifts.extend((last == Some(Signal::Drift)).then_some(position));
            }
            Ok(())
        })?;
        Ok((drifts, last.map(word)))
    }
}

fn word(signal: Signal) -> &'static str {
    match signal {
        Signal::Stable => "stable",
        Signal::Warning => "warning",
        Signal::Drift => "drift",
    }
}
