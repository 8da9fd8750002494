//! The answers of each task as Python's values.

use driftline::Task;
use driftline::io::Value;
use eval::{Answer, Distribution, Forecast, Level, Prequential};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::replay::Replay;

/// A probability with its decision, a list with that of each class, or a prediction with
/// its interval and its quantiles at these `levels`.
#[inline]
pub fn of_row<'py>(
    py: Python<'py>,
    answer: Answer,
    levels: &[Level],
) -> PyResult<Bound<'py, PyAny>> {
    match answer {
        Answer::Decision(own) => (own.probability, own.is_yes).into_bound_py_any(py),
        Answer::Classes(distribution) => {
            in_double(&distribution).collect::<Vec<_>>().into_bound_py_any(py)
        }
        Answer::Forecast(own) => numbers_of(&own, levels).collect::<Vec<_>>().into_bound_py_any(py),
    }
}

fn numbers_of(forecast: &Forecast, levels: &[Level]) -> impl Iterator<Item = f64> {
    let quantiles = levels.iter().map(|&level| forecast.quantile(level));
    [forecast.prediction, forecast.lower, forecast.upper].into_iter().chain(quantiles)
}

/// They sum to 1 in double precision too, as River and NumPy's sampling expect.
fn in_double(distribution: &Distribution) -> impl Iterator<Item = f64> {
    let probabilities = distribution.probabilities().iter().map(|&single| f64::from(single));
    let total = probabilities.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    probabilities.map(move |probability| probability / total)
}

pub fn of_class<'py>(py: Python<'py>, class: Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    match class {
        Value::Number(whole) if whole.fract() == 0.0 && whole.abs() < 1e18 => {
            (whole as i64).into_bound_py_any(py)
        }
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Flag(flag) => flag.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        _ => Ok(py.None().into_bound(py)),
    }
}

/// The answers to a table's rows.
pub struct Answers {
    task: Task,
    levels: Vec<Level>,
    numbers: Vec<f64>,
    distributions: Vec<Distribution>,
}

impl Answers {
    pub fn new(model: &Prequential) -> Self {
        let (task, levels) = (model.task(), model.quantiles().to_vec());
        Self { task, levels, numbers: Vec::new(), distributions: Vec::new() }
    }

    #[inline]
    pub fn push(&mut self, answer: Answer) {
        match answer {
            Answer::Decision(own) => self.numbers.extend([own.probability, own.is_yes.into()]),
            Answer::Classes(distribution) => self.distributions.push(distribution),
            Answer::Forecast(own) => self.numbers.extend(numbers_of(&own, &self.levels)),
        }
    }

    /// Puts them in the order of their table.
    pub fn unsort(&mut self, replay: &Replay) {
        replay.unsort(&mut self.numbers);
        replay.unsort(&mut self.distributions);
    }

    /// Gives rows that were each answered alone the yeses and noes that they get as a stream.
    pub fn decide_in_order(&mut self, model: &Prequential) {
        let decisions = model.would_decide(self.numbers.iter().copied().step_by(2));
        for (row, is_yes) in self.numbers.chunks_mut(2).zip(decisions.unwrap_or_default()) {
            row[1] = is_yes.into();
        }
    }

    /// An array with a row for each, as [`of_row`] gives it. Multiclass has so many `classes`.
    pub fn into_array(self, py: Python<'_>, classes: usize) -> PyResult<Bound<'_, PyAny>> {
        let (numbers, shape) = match self.task {
            Task::Binary | Task::Regression => {
                let width = if self.task == Task::Binary { 2 } else { 3 + self.levels.len() };
                let shape = [self.numbers.len() / width, width];
                (self.numbers, shape)
            }
            Task::Multiclass => {
                let shape = [self.distributions.len(), classes];
                let rows = self.distributions.iter().flat_map(|distribution| {
                    in_double(distribution).chain(std::iter::repeat(0.0)).take(classes)
                });
                (rows.collect(), shape)
            }
        };
        Ok(PyArray1::from_vec(py, numbers).reshape(shape)?.into_any())
    }
}
