//! A model, fed with dicts or with whole tables.

use std::path::PathBuf;

use driftline::eval::{Scorecard, Scoring};
use driftline::io::{Encoder, ReadOptions, Schema};
use driftline::{Batch, Record};
use numpy::{PyArray1, PyReadonlyArray1};
use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use crate::error::{exception, value_error};
use crate::interrupt::in_blocks;
use crate::labels::{self, Labels, one_for_each_row};
use crate::scalar::{Scalar, push_row};
use crate::table::{Purpose, PyColumn, PyTable, RowMaker, Table};

/// `positive`, `drop`, `categorical` and `hash_bits`.
type Options = (Option<String>, Vec<String>, Vec<String>, Option<u8>);
type Probabilities<'py> = Bound<'py, PyArray1<f64>>;

/// A long call takes the lock for a block of rows at a time. The lock is a fair one, so other
/// threads get their answers meanwhile.
#[pyclass(module = "driftline._core", frozen)]
pub struct Model(Mutex<State>);

struct State {
    model: driftline::Model,
    maker: RowMaker,
}

impl From<driftline::Model> for Model {
    fn from(model: driftline::Model) -> Self {
        Self(Mutex::new(State { model, maker: RowMaker::default() }))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(spec: &str) -> PyResult<Self> {
        driftline::Model::new(spec).map(Self::from).map_err(value_error)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| driftline::Model::from_bytes(bytes)).map(Self::from).map_err(value_error)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| driftline::Model::load(path)).map(Self::from).map_err(exception)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.lock().model.to_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.lock().model.save(path)).map_err(exception)
    }

    fn configure(&self, py: Python<'_>, delay: u64, options: Options) -> PyResult<()> {
        let mut read = ReadOptions::default();
        (read.positive, read.drop, read.categorical, read.hash_bits) = options;
        let State { model, maker } = &mut *self.lock(py);
        maker.encoder = Encoder::new(&read, model.schema_mut()).map_err(value_error)?;
        model.prequential_mut().set_delay(delay);
        Ok(())
    }

    fn configuration(&self, py: Python<'_>) -> (u64, Options) {
        let model = &self.lock(py).model;
        let read = model.schema().options();
        (model.prequential().delay(), (read.positive, read.drop, read.categorical, read.hash_bits))
    }

    fn predict_one(&self, row: &Bound<'_, PyAny>) -> PyResult<f64> {
        let State { model, maker } = &mut *self.lock(row.py());
        push_row(row, &mut maker.encoder)?;
        maker.finish(Purpose::Predicting, model.schema_mut()).map_err(value_error)?;
        Ok(model.predict(maker.row.as_row()))
    }

    fn learn_one(&self, row: &Bound<'_, PyAny>, label: Scalar, weight: f64) -> PyResult<()> {
        let weight = labels::weight(weight).map_err(value_error)?;
        let State { model, maker } = &mut *self.lock(row.py());
        push_row(row, &mut maker.encoder)?;
        let schema = model.schema_mut();
        // A bad label must leave no new feature behind, and a bad row no new class.
        let is_unsettled = labels::is_unsettled(schema);
        let side = if is_unsettled {
            labels::resolve(&label, &mut schema.labels_only())
        } else {
            labels::resolve(&label, schema)
        };
        let side = side.map_err(value_error)?;
        maker.finish(Purpose::Learning, schema).map_err(value_error)?;
        if is_unsettled {
            labels::resolve(&label, schema).map_err(value_error)?;
        }
        model.prequential_mut().step(Record::new(maker.row.as_row(), side, weight));
        Ok(())
    }

    fn predict_many<'py>(
        &self,
        py: Python<'py>,
        table: PyTable<'py>,
    ) -> PyResult<Probabilities<'py>> {
        let table = table.view()?;
        let mut probabilities = Vec::with_capacity(table.rows());
        in_blocks(py, table.rows(), |rows| {
            self.0.lock().with_schema_apart(|model, maker, schema| {
                table.encode(rows, Purpose::Predicting, maker, schema, |_, row| {
                    probabilities.push(model.predict(row));
                })
            })
        })?;
        Ok(PyArray1::from_vec(py, probabilities))
    }

    /// The probabilities, and the summary as JSON.
    fn test_then_train<'py>(
        &self,
        py: Python<'py>,
        table: PyTable<'py>,
        labels: PyColumn<'py>,
        weights: Option<PyReadonlyArray1<'py, f64>>,
    ) -> PyResult<(Probabilities<'py>, String)> {
        let (table, column) = (table.view()?, labels.view()?);
        one_for_each_row("y", column.len(), table.rows())?;
        let weights = weights.map(|given| labels::weights(given.as_slice()?)).transpose()?;
        if let Some(weights) = &weights {
            one_for_each_row("sample_weight", weights.len(), table.rows())?;
        }
        let labels = py.detach(|| Labels::check(&column, self.0.lock().model.schema()))?;
        self.check(py, &table)?;

        let mut scoring = Scoring::default();
        scoring.curve_points = 0;
        let (mut scorecard, mut batch) = (Scorecard::new(scoring), Batch::default());
        let mut probabilities = Vec::with_capacity(table.rows());
        in_blocks(py, table.rows(), |rows| {
            self.0.lock().with_schema_apart(|model, maker, schema| {
                labels.record(&rows, &column, schema)?;
                batch.clear();
                let encoded =
                    table.encode(rows, Purpose::Learning, maker, schema, |position, row| {
                        let weight = weights.as_ref().map_or(1.0, |weights| weights[position]);
                        batch.push(Record::new(row, labels.of_row[position], weight));
                    });
                let keep = |answer| probabilities.push(answer);
                model.prequential_mut().run(batch.iter(), &mut scorecard, keep);
                encoded
            })
        })?;
        let summary = serde_json::to_string(&scorecard.summary(self.lock(py).model.learner()));
        Ok((PyArray1::from_vec(py, probabilities), summary.map_err(value_error)?))
    }

    fn spec(&self, py: Python<'_>) -> String {
        self.lock(py).model.recipe().to_string()
    }

    fn rows_seen(&self, py: Python<'_>) -> u64 {
        self.lock(py).model.prequential().rows_seen()
    }

    fn rows_learned(&self, py: Python<'_>) -> u64 {
        self.lock(py).model.prequential().rows_learned()
    }

    fn drift_rows(&self, py: Python<'_>) -> Vec<u64> {
        self.lock(py).model.prequential().drifts().rows()
    }

    fn gauges(&self, py: Python<'_>) -> Vec<(&'static str, f64)> {
        let gauges = self.lock(py).model.learner().gauges();
        gauges.iter().map(|gauge| (gauge.name, gauge.value)).collect()
    }

    fn strongest_features(&self, py: Python<'_>, count: usize) -> Option<Vec<(String, f64)>> {
        self.lock(py).model.strongest_features(count)
    }

    fn class_name(&self, py: Python<'_>, label: bool) -> Option<String> {
        self.lock(py).model.schema().class_name(label).map(str::to_owned)
    }

    fn feature_columns(&self, py: Python<'_>) -> Vec<String> {
        self.lock(py).model.schema().feature_columns().map(str::to_owned).collect()
    }

    fn feature_count(&self, py: Python<'_>) -> usize {
        self.lock(py).model.schema().feature_count()
    }

    fn feature_name(&self, py: Python<'_>, index: u32) -> String {
        self.lock(py).model.schema().feature_name(index)
    }

    fn knows(&self, py: Python<'_>, name: &str) -> bool {
        self.lock(py).model.schema().knows(name)
    }
}

impl Model {
    #[inline]
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, State> {
        self.0.lock_py_attached(py)
    }

    /// Finds a bad row now, so that a table is learned whole or not at all.
    fn check(&self, py: Python<'_>, table: &Table<'_>) -> PyResult<()> {
        if py.detach(|| table.is_surely_usable(self.0.lock().model.schema())) {
            return Ok(());
        }
        let mut trial = self.lock(py).model.schema().clone();
        in_blocks(py, table.rows(), |rows| {
            table.encode(rows, Purpose::Learning, &mut self.0.lock().maker, &mut trial, |_, _| {})
        })
    }
}

impl State {
    /// Lends the learner and the schema at once, which a model by itself does not.
    fn with_schema_apart<T>(
        &mut self,
        work: impl FnOnce(&mut driftline::Model, &mut RowMaker, &mut Schema) -> T,
    ) -> T {
        let mut schema = std::mem::take(self.model.schema_mut());
        let result = work(&mut self.model, &mut self.maker, &mut schema);
        *self.model.schema_mut() = schema;
        result
    }
}
