//! A model at work: what every front end drives.

mod changes;
mod explaining;
mod frontend;
mod job;
pub mod live;
mod open_row;
mod options;
mod reading;
mod snapshot;

use std::path::Path;

use eval::{LabelFate, Reply, Scorecard};
use stream_core::{Batch, Event, Message, Record, RowBuf, SpecError, Task, Time, message};
use stream_io::{Encoder, Schema, Value};

pub use self::job::{Job, JobOptions, Written};
pub use self::open_row::OpenRow;
pub use self::options::Options;
pub(crate) use self::options::set_coverage;
pub use self::reading::Reading;
use crate::explaining::KeptReference;
use crate::timing_options::refuse;
use crate::whole_file::WholeFile;
use crate::{Error, Familiarity, Model, Report};

/// Owns a model with its columns and its waiting rows, and scores what it serves. It takes a file,
/// a batch or one row at a time.
///
/// ```
/// use driftline::io::Value;
/// use driftline::{Engine, Model, Options};
///
/// let mut options = Options::default();
/// options.timing.wait = Some("2d".parse()?);
/// options.timing.default_label = Some("0".to_owned());
/// let mut engine = Engine::new(Model::new("auto")?, options)?;
///
/// for (order, time) in [("A1", "2025-03-01 09:30"), ("A2", "2025-03-01 09:41")] {
///     let row = engine.row()?.with("amount", Value::Number(41.5)).at(time.parse()?);
///     assert!(row.predict(order)?.probability() > Some(0.0));
/// }
/// engine.label("A2", Value::Flag(true), 1.0, Some("2025-03-02 17:00".parse()?))?;
/// engine.advance("2025-03-04 00:00".parse()?);
///
/// let summary = engine.report().summary;
/// assert_eq!((summary.rows, summary.positives, summary.arrivals.defaulted_rows), (2, 1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine {
    model: Model,
    options: Options,
    scorecard: Scorecard,
    /// Made when a row is first given in memory, as a file names its columns by itself.
    encoder: Option<Encoder>,
    row: RowBuf,
    warning: Option<Message>,
    has_met_foreign_row: bool,
    inputs: Vec<String>,
    skipped_rows: u64,
    /// The first few ids among outcomes that matched no row.
    unmatched_ids: Vec<String>,
    reference: KeptReference,
    /// The count of rows at which the columns of records were last presumed.
    presumed_at: u64,
}

impl Engine {
    /// Puts a new or a loaded model to work, unless the options contradict it or each other.
    pub fn new(model: Model, options: Options) -> Result<Self, Error> {
        let mut engine = Self {
            scorecard: Scorecard::new(model.task(), options.scoring),
            model,
            options,
            encoder: None,
            row: RowBuf::default(),
            warning: None,
            has_met_foreign_row: false,
            inputs: Vec::new(),
            skipped_rows: 0,
            unmatched_ids: Vec::new(),
            reference: KeptReference::default(),
            presumed_at: 0,
        };
        let (model, options) = (&mut engine.model, &engine.options);
        match (&model.undecided, options.read.task) {
            (None, _) => engine.configure(options.clone())?,
            (Some(spec), Some(task)) => {
                return Self::new(Model::for_task(spec, task)?, engine.options);
            }
            (Some(_), None) => {
                model.prequential.set_timing(options.timing.before_task(&options.read)?);
                options.policy(None)?.into_iter().for_each(|it| model.prequential.set_policy(it));
            }
        }
        Ok(engine)
    }

    /// Puts a [new model](Model::new) to work, from a spec such as `auto`.
    ///
    /// ```
    /// use driftline::eval::Answer;
    /// use driftline::io::Value;
    /// use driftline::{Engine, Options, Task};
    ///
    /// let mut options = Options::default();
    /// options.read.task = Some(Task::Regression);
    /// let mut engine = Engine::start("auto", options)?;
    /// for trip in 0..300 {
    ///     let miles = f64::from(trip % 9);
    ///     engine.row()?.with("miles", Value::Number(miles)).learn(Value::Number(180.0 * miles), 1.0)?;
    /// }
    /// let answer = engine.row()?.with("miles", Value::Number(4.0)).predict("trip 301")?;
    /// assert!(matches!(answer, Answer::Forecast(own) if (own.prediction - 720.0).abs() < 100.0));
    /// # Ok::<(), driftline::Error>(())
    /// ```
    pub fn start(spec: &str, options: Options) -> Result<Self, Error> {
        Self::new(Model::new(spec)?, options)
    }

    #[cold]
    fn decide(&mut self, task: Task) -> Result<(), Error> {
        let Some(spec) = &self.model.undecided else { return Ok(()) };
        let remedy = |error: SpecError| {
            Error::Options(message!(
                "{}. If the first labels mislead, name the task with {--task}",
                error.to_string()
            ))
        };
        *self = Self::new(Model::for_task(spec, task).map_err(remedy)?, self.options.clone())?;
        Ok(())
    }

    /// Has a model that knows only tables expect their columns of a record.
    #[inline]
    fn presume_columns(&mut self) {
        let Model { schema, prequential, .. } = &mut self.model;
        if !schema.has_had_records() && self.presumed_at != prequential.rows_seen() {
            self.presumed_at = prequential.rows_seen();
            schema.presume_columns(prequential.recent_rows(), self.presumed_at);
        }
    }

    /// The model as it stands.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The rows that this engine has predicted.
    pub fn rows(&self) -> u64 {
        self.scorecard.rows()
    }

    /// Gives the label of the row that was predicted under `id`. A `weight` other than 1 replaces
    /// the row's.
    pub fn label(
        &mut self,
        id: &str,
        label: Value<'_>,
        weight: f64,
        time: Option<Time>,
    ) -> Result<LabelFate, Error> {
        let (weight, id) = (Schema::weight(weight)?, checked_id(id)?);
        let Some(label) = self.encoding()?.1.label(label)? else {
            return refuse("the label is missing; give none until it is known");
        };
        self.row.clear();
        match self.join(id, Some(label), weight, time) {
            Reply::Label(fate) => Ok(fate),
            _ => unreachable!("an event with an id and a label is a label"),
        }
    }

    /// Handles the encoded row, or a label, as one half of a join.
    fn join(&mut self, id: &str, target: Option<f64>, weight: f64, time: Option<Time>) -> Reply {
        let event = Event::from(Record::new(self.row.as_row(), target, weight));
        let mut reply = None;
        let events = [event.at(time).joined_by(id)];
        self.model.prequential.run(events, [&mut self.scorecard], |only| reply = Some(only));
        reply.expect("every event has a reply")
    }

    /// Moves the clock on with no event, so that labels fall due and waits end.
    pub fn advance(&mut self, time: Time) {
        self.model.prequential.advance(time, &mut self.scorecard);
    }

    /// Predicts, scores and learns rows that are already encoded, and hands over each reply.
    pub fn run(&mut self, batch: &Batch, reply: impl FnMut(Reply)) -> Result<(), Error> {
        self.decide(self.model.task())?;
        self.model.prequential.run(batch.events(), [&mut self.scorecard], reply);
        Ok(())
    }

    /// How the predictions that this engine served have turned out.
    pub fn report(&self) -> Report {
        self.report_of(false)
    }

    fn report_of(&self, is_batch: bool) -> Report {
        let input = (!self.inputs.is_empty()).then(|| self.inputs.join(", "));
        let mut report = Report::new(&self.model, &self.scorecard, input, self.skipped_rows);
        report.changes = self.changes();
        // Once there are labels to go by, the scores and the changes say more.
        let review = self.scorecard.review().filter(|_| is_batch || !report.can_be_judged());
        report.familiarity =
            review.and_then(|review| Familiarity::of(&self.model, review.samples(), is_batch));
        report.unmatched_ids.clone_from(&self.unmatched_ids);
        report.importance = self.options.importance.then(|| self.model.importance());
        report
    }

    /// The report as a self-contained page, with the error over time, drifts and its task's figures.
    pub fn report_page(&self) -> String {
        self.page_of(&self.with_importance(self.report()))
    }

    /// What has turned out about the rows that were given in memory, since the last call.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Message> {
        self.model.schema.take_warnings().into_iter().chain(self.warning.take()).collect()
    }

    /// Saves the model with its waiting rows. Whatever interrupts this, `path` holds a whole model
    /// or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let bytes = self.model_file();
        WholeFile::open(path.as_ref())?.write(bytes)
    }
}

fn checked_id(id: &str) -> Result<&str, Error> {
    if id.is_empty() {
        refuse("the id is empty; every row and every label needs one")
    } else {
        Ok(id)
    }
}
