//! An engine, fed with dicts or with whole tables.

use std::path::PathBuf;

use driftline::frontend::BatchActivity;
use driftline::{Batch, Engine, OpenRow, Options, Record, Time};
use eval::{Reply, Scorecard, Scoring, Summary};
use numpy::PyReadonlyArray1;
use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use stream_core::Arrival;

use crate::answers::{self, Answers};
use crate::beside::{self, Labels, Times, one_for_each_row};
use crate::error::{exception, keyword, refusal, refusal_in, value_error, warn};
use crate::frame::PyInput;
use crate::interrupt::{in_blocks, in_blocks_of, on_thread};
use crate::options::Keywords;
use crate::replay::Replay;
use crate::scalar::{Scalar, push_row};
use crate::table::{Column, Purpose, PyColumn, PyTable, Table};
use crate::{explaining, job};

/// Enough rows to keep every core busy.
const SCORED_AT_ONCE: usize = 2048;

/// A long call takes the lock for a block of rows at a time. The lock is a fair one, so other
/// threads get their answers meanwhile.
#[pyclass(module = "driftline._core", frozen)]
pub struct Model(Mutex<Engine>);

fn time_of(value: &Scalar, engine: &mut Engine) -> PyResult<Option<Time>> {
    let time = engine.encoding().map_err(refusal)?.1.time(value.value());
    time.map_err(|error| refusal_in("`time`", error))
}

#[inline]
fn open_row<'a>(
    engine: &'a mut Engine,
    row: &Bound<'_, PyAny>,
    time: Option<Time>,
) -> PyResult<OpenRow<'a>> {
    let mut open = engine.row().map_err(refusal)?;
    push_row(row, open.encoder())?;
    Ok(match time {
        Some(time) => open.at(time),
        None => open,
    })
}

#[pymethods]
impl Model {
    #[new]
    fn new(spec: &str, task: &str) -> PyResult<Self> {
        Self::of(
            task.parse()
                .and_then(|task| driftline::Model::for_task(spec, task))
                .map_err(value_error)?,
        )
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        Self::of(py.detach(|| driftline::Model::from_bytes(bytes)).map_err(value_error)?)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Self::of(py.detach(|| driftline::Model::load(path)).map_err(exception)?)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.lock().model().to_bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.lock().save(path)).map_err(exception)
    }

    fn configure(&self, py: Python<'_>, keywords: Keywords) -> PyResult<()> {
        let engine = &mut *self.lock(py);
        engine.configure(keywords.into_options()?).map_err(refusal)?;
        engine.encoding().map(drop).map_err(refusal)
    }

    fn configuration(&self, py: Python<'_>) -> Keywords {
        Keywords::of(self.lock(py).model())
    }

    fn predict_one<'py>(&self, row: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.with_warnings(row.py(), |engine| {
            let answer = open_row(engine, row, None)?.predict_without_id().map_err(refusal)?;
            answers::of_row(row.py(), answer, engine.model().prequential().quantiles())
        })
    }

    fn learn_one(&self, row: &Bound<'_, PyAny>, label: Scalar, weight: f64) -> PyResult<()> {
        self.with_warnings(row.py(), |engine| {
            let row = open_row(engine, row, None)?;
            label.as_label(|label| row.learn(label, weight)).map_err(refusal)
        })
    }

    fn predict<'py>(
        &self,
        row: &Bound<'py, PyAny>,
        id: Scalar,
        time: Scalar,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.with_warnings(row.py(), |engine| {
            let time = time_of(&time, engine)?;
            let answer = open_row(engine, row, time)?.predict(&id.id()).map_err(refusal)?;
            answers::of_row(row.py(), answer, engine.model().prequential().quantiles())
        })
    }

    fn label(
        &self,
        py: Python<'_>,
        id: Scalar,
        label: Scalar,
        time: Scalar,
        weight: f64,
    ) -> PyResult<&'static str> {
        self.with_warnings(py, |engine| {
            let time = time_of(&time, engine)?;
            let fate = label.as_label(|label| engine.label(&id.id(), label, weight, time));
            Ok(fate.map_err(refusal)?.name())
        })
    }

    /// Whether a label that has been learned is the positive one.
    fn side_of(&self, py: Python<'_>, label: Scalar) -> Option<bool> {
        let mut trial = self.lock(py).model().schema().labels_only();
        label.as_label(|label| trial.label(label)).ok().flatten().map(|label| label == 1.0)
    }

    /// A multiclass model's classes, from the one of this number on.
    fn classes<'py>(&self, py: Python<'py>, first: u32) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let engine = self.lock(py);
        let values = (first..).map_while(|class| engine.model().schema().class_value(class));
        values.map(|value| answers::of_class(py, value)).collect()
    }

    fn class_of(&self, py: Python<'_>, label: Scalar) -> Option<u32> {
        label.as_label(|label| self.lock(py).model().schema().find_class(label))
    }

    fn task(&self, py: Python<'_>) -> &'static str {
        self.lock(py).model().task().name()
    }

    fn notes(&self, py: Python<'_>) -> Vec<(&'static str, String)> {
        let lines = self.lock(py).model().schema().describe().into_iter();
        lines.map(|(heading, text)| (heading, text.worded(keyword))).collect()
    }

    fn is_busy(&self) -> bool {
        self.0.is_locked()
    }

    fn advance(&self, py: Python<'_>, time: Scalar) -> PyResult<()> {
        let engine = &mut *self.lock(py);
        let time = time_of(&time, engine)?.ok_or_else(|| value_error("`time` is missing"))?;
        engine.advance(time);
        Ok(())
    }

    /// Whether each column of a frame is wanted, and a warning.
    fn bind_named(
        &self,
        py: Python<'_>,
        names: Vec<String>,
        has_times: bool,
    ) -> PyResult<(Vec<bool>, Option<String>)> {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let engine = &mut *self.lock(py);
        let (encoder, schema) = engine.encoding().map_err(refusal)?;
        let (wanted, warning) = encoder
            .bind_named(&names, has_times, schema)
            .map_err(|error| refusal_in("X", error))?;
        Ok((wanted, warning.map(|warning| warning.worded(keyword))))
    }

    fn bind_numbered(&self, py: Python<'_>, width: u64, may_be_wider: bool) -> PyResult<()> {
        let engine = &mut *self.lock(py);
        let (encoder, schema) = engine.encoding().map_err(refusal)?;
        encoder.bind_numbered(width, may_be_wider, schema).map_err(|error| refusal_in("X", error))
    }

    fn predict_many<'py>(
        &self,
        py: Python<'py>,
        table: PyTable<'py>,
        times: Option<PyColumn<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let table = table.view()?;
        let times = self.row_times(py, &table, times)?;
        let replay =
            Replay::new(&table, (times.as_deref(), false), None, self.lock(py).model().schema());
        let (mut answers, mut batch) =
            (Answers::new(self.lock(py).model().prequential()), Batch::default());
        let (mut copy, mut activity, mut warnings) = (None, BatchActivity::default(), None);
        in_blocks_of(SCORED_AT_ONCE, py, table.rows(), |rows| {
            let engine = &mut *self.0.lock();
            batch.clear();
            let found = engine.model().prequential().derivations();
            let tells_apart = table.rows() > 1 && found.is_some_and(|it| !it.measures.is_empty());
            let (encoder, schema) = engine.encoding().map_err(refusal)?;
            // A copy takes in new categories, so that one new entity is told from another.
            let (purpose, schema) = match tells_apart {
                true => (Purpose::Learning, copy.get_or_insert_with(|| schema.clone())),
                false => (Purpose::Predicting, schema),
            };
            table.encode(
                replay.positions(rows),
                purpose,
                times.as_deref(),
                (encoder, schema),
                |_, row, time| {
                    batch.push(Record::new(row, None, 1.0));
                    batch.time_last_row(time, None);
                },
            )?;
            warnings.get_or_insert_with(|| engine.warnings_of_batch(&batch));
            let model = engine.model().prequential();
            let events = model.with_batch_activity(&batch, &mut activity);
            model.predict_each_in_batch(&events).into_iter().for_each(|it| answers.push(it));
            Ok(())
        })?;
        warnings.iter().flatten().try_for_each(|warning| warn(py, warning))?;
        py.detach(|| answers.decide_in_order(self.0.lock().model().prequential()));
        answers.unsort(&replay);
        answers.into_array(py, self.class_count(py))
    }

    fn name_id_column(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.lock(py).encoding().map_err(refusal)?.1.name_id_column(name).map_err(refusal)
    }

    /// The answers, and as JSON the summary with all its counts of arrivals.
    fn run<'py>(
        &self,
        py: Python<'py>,
        rows: PyInput<'py>,
        labels: Option<PyInput<'py>>,
        arguments: job::Arguments,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let inputs =
            (rows.into_input("`rows`")?, labels.map(|it| it.into_input("`labels`")).transpose()?);
        let results = on_thread(py, |stop| job::run(&mut self.0.lock(), inputs, arguments, stop))??;
        let results = results.expect("only a signal stops it, and that has been raised");
        let mut answers = Answers::new(self.lock(py).model().prequential());
        results.answers.into_iter().for_each(|answer| answers.push(answer));
        results.warnings.iter().try_for_each(|warning| warn(py, warning))?;
        self.conclude(py, answers, &results.summary, true)
    }

    /// The same. The times, the label times and the ids are `beside` the table. `options` has the columns whose type says that they
    /// are categories, and whether answers are kept.
    fn test_then_train<'py>(
        &self,
        py: Python<'py>,
        table: PyTable<'py>,
        labels: PyColumn<'py>,
        weights: Option<PyReadonlyArray1<'py, f64>>,
        beside: [Option<PyColumn<'py>>; 3],
        options: (Vec<String>, bool),
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let ([times, label_times, ids], table, column) = (beside, table.view()?, labels.view()?);
        let (categorical, keeps_answers) = options;
        one_for_each_row("y", column.len(), table.rows())?;
        let weights = weights.map(|given| beside::weights(given.as_slice()?)).transpose()?;
        if let Some(weights) = &weights {
            one_for_each_row("sample_weight", weights.len(), table.rows())?;
        }
        let check =
            |order| py.detach(|| Labels::check(&column, order, self.0.lock().model().schema()));
        let labels = check(None)?;
        let ids = ids.as_ref().map(PyColumn::view).transpose()?;
        ids.iter().try_for_each(|ids| one_for_each_row("id", ids.len(), table.rows()))?;
        let times = times.as_ref().map(PyColumn::view).transpose()?;
        let label_times = label_times.as_ref().map(PyColumn::view).transpose()?;
        let (times, label_times) =
            self.prepare(py, &table, &categorical, times.as_ref(), label_times.as_ref())?;
        let arrival =
            if label_times.is_some() { Arrival::AtLabelTime } else { Arrival::AfterDelay };
        let all_times = (times.as_deref(), label_times.is_some());
        let replay = Replay::new(&table, all_times, ids.as_ref(), self.lock(py).model().schema());
        let labels = if replay.order.is_some() { check(replay.order.as_deref())? } else { labels };

        self.lock(py).begin_table();
        let mut scoring = Scoring::default();
        scoring.curve_points = 0;
        let task = self.lock(py).model().task();
        let (mut scorecard, mut batch) = (Scorecard::new(task, scoring), Batch::default());
        let mut answers = Answers::new(self.lock(py).model().prequential());
        in_blocks(py, table.rows(), |rows| {
            let engine = &mut *self.0.lock();
            let (encoder, schema) = engine.encoding().map_err(refusal)?;
            labels.record(&rows, &column, schema)?;
            batch.clear();
            batch.set_arrival(arrival);
            if times.is_some() {
                batch.set_followers((table.rows() - rows.end) as u64);
            }
            let encoded = table.encode(
                replay.positions(rows),
                Purpose::Learning,
                times.as_deref(),
                (encoder, schema),
                |at, row, time| {
                    let weight = weights.as_ref().map_or(1.0, |weights| weights[at]);
                    labels.push_row(at, row, weight, &mut batch);
                    replay.ids.iter().for_each(|ids| batch.name_last_row(&ids[at]));
                    if time.is_some() {
                        batch.time_last_row(time, label_times.as_ref().and_then(|times| times[at]));
                    }
                },
            );
            engine.run_scoring_part(&batch, &mut scorecard, |reply| {
                if keeps_answers && let Reply::Answer(answer) = reply {
                    answers.push(answer);
                }
            });
            encoded
        })?;
        py.detach(|| self.0.lock().end_table(&mut scorecard));
        answers.unsort(&replay);
        let summary = self.lock(py).model().prequential().summary(&scorecard);
        self.conclude(py, answers, &summary, keeps_answers)
    }

    /// As JSON, as text and as a page, with its warnings.
    fn report(
        &self,
        py: Python<'_>,
        importance: bool,
    ) -> PyResult<(String, String, String, Vec<String>)> {
        let engine = self.lock(py);
        let report = engine.report().worded(keyword);
        let report = if importance { engine.with_importance(report) } else { report };
        Ok((
            serde_json::to_string(&report).map_err(value_error)?,
            report.text(),
            engine.page_of(&report),
            report.warnings(),
        ))
    }

    fn explain(&self, row: &Bound<'_, PyAny>, time: Scalar) -> PyResult<String> {
        let engine = &mut *self.lock(row.py());
        let time = time_of(&time, engine)?;
        let explanation = open_row(engine, row, time)?.explain().map_err(refusal)?;
        serde_json::to_string(&explanation).map_err(value_error)
    }

    fn explain_many<'py>(
        &self,
        py: Python<'py>,
        table: PyTable<'py>,
        times: Option<PyColumn<'py>>,
    ) -> PyResult<String> {
        let table = table.view()?;
        explaining::of_table(py, &self.0, &table, self.row_times(py, &table, times)?.as_deref())
    }

    fn importance(&self, py: Python<'_>) -> Vec<(String, f64)> {
        let columns = py.detach(|| self.0.lock().model().importance());
        columns.into_iter().map(|own| (own.column, own.share)).collect()
    }

    fn watch_changes(&self, py: Python<'_>, on: bool) {
        self.lock(py).watch_changes(on);
    }

    fn changes(&self, py: Python<'_>) -> PyResult<String> {
        explaining::changes(&self.lock(py))
    }

    fn spec(&self, py: Python<'_>) -> String {
        self.lock(py).model().spec().to_string()
    }

    fn rows_seen(&self, py: Python<'_>) -> u64 {
        self.lock(py).model().prequential().rows_seen()
    }

    fn rows_learned(&self, py: Python<'_>) -> u64 {
        self.lock(py).model().prequential().rows_learned()
    }

    fn rows_pending(&self, py: Python<'_>) -> usize {
        self.lock(py).model().prequential().rows_pending()
    }

    fn drift_rows(&self, py: Python<'_>) -> Vec<u64> {
        self.lock(py).model().prequential().drifts().rows()
    }

    fn gauges(&self, py: Python<'_>) -> Vec<(&'static str, f64)> {
        let gauges = self.lock(py).model().prequential().gauges();
        gauges.iter().map(|gauge| (gauge.name, gauge.value)).collect()
    }

    fn strongest_features(&self, py: Python<'_>, count: usize) -> Option<Vec<(String, f64)>> {
        self.lock(py).model().strongest_features(count)
    }

    fn class_name(&self, py: Python<'_>, label: bool) -> Option<String> {
        self.lock(py).model().schema().class_name(label).map(str::to_owned)
    }
}

impl Model {
    fn of(model: driftline::Model) -> PyResult<Self> {
        Ok(Self(Mutex::new(Engine::new(model, Options::default()).map_err(refusal)?)))
    }

    /// Warns of what has turned out, if the caller `is_told`, and gives it the results.
    fn conclude<'py>(
        &self,
        py: Python<'py>,
        answers: Answers,
        summary: &Summary,
        is_told: bool,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let warnings = self.with_warnings(py, |engine| Ok(engine.warnings_of_table(summary)))?;
        warnings.iter().filter(|_| is_told).try_for_each(|warning| warn(py, warning))?;
        let summary = serde_json::to_string(&(summary, summary.arrivals)).map_err(value_error)?;
        Ok((answers.into_array(py, self.class_count(py))?, summary))
    }

    /// The times of rows that are only to be answered.
    fn row_times(
        &self,
        py: Python<'_>,
        table: &Table<'_>,
        times: Option<PyColumn<'_>>,
    ) -> PyResult<Times> {
        let times = times.as_ref().map(PyColumn::view).transpose()?;
        let schema = self.lock(py).model().schema().times_only();
        let clock =
            self.lock(py).model().schema().named_clock().and_then(|name| table.column(name));
        let (mut times, _, trial) =
            beside::row_and_label_times(table.rows(), times.as_ref().or(clock), None, schema)?;
        for time in times.iter_mut().flatten().flatten() {
            *time = trial.with_known_offset(*time);
        }
        Ok(times)
    }

    fn class_count(&self, py: Python<'_>) -> usize {
        self.lock(py).model().schema().class_names().len()
    }

    #[inline]
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Engine> {
        self.0.lock_py_attached(py)
    }

    /// Does `work`, and then gives the engine's warnings, whose handlers may call the model again.
    #[inline]
    fn with_warnings<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Engine) -> PyResult<T>,
    ) -> PyResult<T> {
        let mut engine = self.lock(py);
        let (result, warnings) = (work(&mut engine), engine.take_warnings());
        drop(engine);
        warnings.iter().try_for_each(|warning| warn(py, warning))?;
        result
    }

    /// Judges a table's new columns and finds any bad row now, so that it is learned whole or not
    /// at all. Returns the times of its rows and of their labels.
    fn prepare(
        &self,
        py: Python<'_>,
        table: &Table<'_>,
        categorical: &[String],
        times: Option<&Column<'_>>,
        label_times: Option<&Column<'_>>,
    ) -> PyResult<(Times, Times)> {
        py.detach(|| {
            let engine = &mut *self.0.lock();
            let (encoder, schema) = engine.encoding().map_err(refusal)?;
            let samples = table.samples(categorical, schema);
            let mut widened = (!samples.is_empty()).then(|| schema.clone());
            if let Some(widened) = &mut widened {
                encoder.adopt(samples, times.is_some(), widened).map_err(refusal)?;
            }
            let planned = widened.as_ref().unwrap_or(schema);
            let found = planned.time_column().filter(|_| label_times.is_some());
            let clock = planned.named_clock().or(found).and_then(|name| table.column(name));
            let (times, label_times, trial) = beside::row_and_label_times(
                table.rows(),
                times.or(clock),
                label_times,
                planned.times_only(),
            )?;
            if !table.is_surely_usable(planned) {
                let encoding = (encoder, &mut planned.clone());
                table.encode(
                    0..table.rows(),
                    Purpose::Learning,
                    times.as_deref(),
                    encoding,
                    |_, _, _| {},
                )?;
            }
            let arrival =
                if label_times.is_some() { Arrival::AtLabelTime } else { Arrival::AfterDelay };
            engine.check_arrival(arrival, times.is_some()).map_err(refusal)?;
            let schema = engine.encoding().map_err(refusal)?.1;
            widened.into_iter().for_each(|widened| *schema = widened);
            schema.keep_date_format(&trial);
            if let Some(label_times) = &label_times {
                schema.expect_uneven_waits();
                schema.drop_label_times(|name| {
                    table.column(name).is_some_and(|own| beside::holds(own, label_times, &trial))
                });
            }
            Ok((times, label_times))
        })
    }
}
