//! A forecaster of many series.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use driftline::forecast::{self, Columns, Forecasts, Request};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{exception, keyword, value_error, warn};
use crate::frame::PyInput;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Keywords {
    series: Vec<String>,
    time: Option<String>,
    label: Option<String>,
    frequency: Option<String>,
    gaps: Option<String>,
    repeats: Option<String>,
    date_format: Option<String>,
    drop: Vec<String>,
    categorical: Vec<String>,
}

fn choice<T: FromStr<Err: Display>>(name: &str, text: Option<String>) -> PyResult<Option<T>> {
    text.map(|text| text.parse().map_err(|why| value_error(format!("`{name}`: {why}")))).transpose()
}

/// The names of the table's columns; the keys of each series, and how many rows it has; each row's
/// time as text, and whether that is a date; and the steps, the means and each quantile.
type Table<'py> =
    (Vec<String>, Vec<(Vec<String>, usize)>, (Vec<String>, bool), Vec<Bound<'py, PyArray1<f64>>>);

/// A method that is called while another thread is in one raises, and never waits.
#[pyclass(module = "driftline._core")]
pub struct Forecaster(forecast::Forecaster);

#[pymethods]
impl Forecaster {
    #[new]
    fn new(keywords: Keywords) -> PyResult<Self> {
        let mut columns = Columns::default();
        (columns.series, columns.frequency) =
            (keywords.series, choice("frequency", keywords.frequency)?);
        (columns.gaps, columns.repeats) =
            (choice("gaps", keywords.gaps)?, choice("repeats", keywords.repeats)?);
        let read = &mut columns.read;
        (read.time, read.label, read.date_format) =
            (keywords.time, keywords.label, keywords.date_format);
        (read.drop, read.categorical) = (keywords.drop, keywords.categorical);
        let mut forecaster = forecast::Forecaster::default();
        forecaster.configure(&columns).map_err(exception)?;
        Ok(Self(forecaster))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| forecast::Forecaster::load(path)).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        forecast::Forecaster::from_bytes(bytes).map(Self).map_err(value_error)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(exception)
    }

    fn size(&self) -> [usize; 2] {
        self.0.size()
    }

    fn learn(&mut self, py: Python<'_>, table: PyInput<'_>) -> PyResult<()> {
        let input = table.into_input("`table`")?;
        let warnings =
            py.detach(|| self.0.learn(&input, &Columns::default())).map_err(exception)?;
        warnings.iter().try_for_each(|warning| warn(py, warning))
    }

    /// The table, and the summary as JSON, as text and as a page.
    fn forecast<'py>(
        &mut self,
        py: Python<'py>,
        horizon: Option<usize>,
        future: Option<PyInput<'_>>,
        quantiles: Option<Vec<f64>>,
        backtest: usize,
    ) -> PyResult<(Table<'py>, [String; 3])> {
        let mut request = Request::default();
        (request.horizon, request.backtest) = (horizon, backtest);
        request.future = future.map(|it| it.into_input("`future`")).transpose()?;
        request.quantiles = quantiles
            .map(TryInto::try_into)
            .transpose()
            .map_err(|why| value_error(format!("`quantiles`: {why}")))?;
        let forecasts = py.detach(|| self.0.forecast(&request)).map_err(exception)?;
        forecasts.warnings().iter().try_for_each(|warning| warn(py, warning))?;
        let json = serde_json::to_string(&forecasts).map_err(value_error)?;
        Ok((
            table_of(py, &forecasts),
            [json, forecasts.text_worded(keyword), forecasts.html_worded(keyword)],
        ))
    }
}

fn table_of<'py>(py: Python<'py>, forecasts: &Forecasts) -> Table<'py> {
    let rows: Vec<_> = forecasts.rows().collect();
    let series =
        rows.chunk_by(|a, b| a.keys == b.keys).map(|own| (own[0].keys.to_vec(), own.len()));
    let times = rows.iter().map(|row| forecasts.text_of(row.time)).collect();
    let mut numbers = vec![
        PyArray1::from_iter(py, rows.iter().map(|row| row.step.into())),
        PyArray1::from_iter(py, rows.iter().map(|row| row.mean())),
    ];
    numbers.extend(
        forecasts
            .levels()
            .iter()
            .map(|&level| PyArray1::from_iter(py, rows.iter().map(|row| row.quantile(level)))),
    );
    (forecasts.column_names(), series.collect(), (times, forecasts.has_dates()), numbers)
}
