//! `driftline._core`, the compiled part of the Python package.
//!
//! It converts values and holds state. The public classes are in `python/driftline`, and
//! `_core.pyi` there has the types of everything here.

mod answers;
mod beside;
mod catalog;
mod detector;
mod error;
mod experiment;
mod explaining;
mod forecaster;
mod frame;
mod interrupt;
mod job;
mod model;
mod options;
mod replay;
mod scalar;
mod stream;
mod table;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        catalog::{catalog, spec},
        detector::Detector,
        experiment::{Backlog, Experiment},
        forecaster::Forecaster,
        model::Model,
        stream::{Definition, Draw},
    };

    #[pymodule_export]
    const VERSION: &str = driftline::VERSION;
}
