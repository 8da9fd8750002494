//! A model at work: what every front end drives.

mod changes;
mod explaining;
mod job;
#[doc(hidden)]
pub mod live;
mod open_row;
mod options;
mod reading;
mod snapshot;

use std::path::Path;

use eval::{AnyScorecard, LabelFate, Reply};
use stream_core::{Arrival, Batch, Delay, Event, Record, Row, RowBuf, SpecError, Task, Time};
use stream_io::{Encoder, Schema, Value};

pub use self::job::{Job, JobOptions, Written};
pub use self::open_row::OpenRow;
pub use self::options::Options;
pub(crate) use self::options::set_policy;
pub use self::reading::Reading;
use crate::any_recipe::{AnyRecipe, set_coverage};
use crate::timing_options::{read_for, refuse, require_no_clock};
use crate::{AnyModel, Error, Report, WholeFile};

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
    model: AnyModel,
    /// The learner that was asked for, while the first input is still to decide the task.
    undecided: Option<String>,
    options: Options,
    scorecard: AnyScorecard,
    /// Made when a row is first given in memory, as a file names its columns by itself.
    encoder: Option<Encoder>,
    row: RowBuf,
    warning: Option<String>,
    has_met_foreign_row: bool,
    inputs: Vec<String>,
    skipped_rows: u64,
    reference: explaining::KeptReference,
}

impl Engine {
    /// Puts a new or a loaded model to work, unless the options contradict it or each other.
    pub fn new(model: impl Into<AnyModel>, options: Options) -> Result<Self, Error> {
        let mut engine = Self::unconfigured(model.into(), &options);
        engine.configure(options).map(|()| engine)
    }

    /// Puts a new model to work, from a spec such as `auto`. Unless the options or the learner
    /// settle its task, the first labels of its first input do; rows in memory make it binary.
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
        if let Some(task) = options.read.task.or(AnyRecipe::sole_task(spec)?) {
            return Self::new(AnyModel::new(spec, task)?, options);
        }
        let mut model = AnyModel::of(AnyRecipe::for_every_task(spec)?.swap_remove(0));
        model.prequential.set_timing(options.timing.before_task(&options.read)?);
        set_policy(&mut model.prequential, options.policy(None)?);
        let engine = Self::unconfigured(model, &options);
        Ok(Self { undecided: Some(spec.to_owned()), options, ..engine })
    }

    fn unconfigured(model: AnyModel, options: &Options) -> Self {
        Self {
            scorecard: AnyScorecard::new(model.task(), options.scoring),
            model,
            undecided: None,
            options: Options::default(),
            encoder: None,
            row: RowBuf::default(),
            warning: None,
            has_met_foreign_row: false,
            inputs: Vec::new(),
            skipped_rows: 0,
            reference: Default::default(),
        }
    }

    #[cold]
    fn decide(&mut self, task: Task) -> Result<(), Error> {
        let Some(spec) = &self.undecided else { return Ok(()) };
        let remedy = |error: SpecError| {
            Error::Options(format!(
                "{error}. If the first labels mislead, name the task with --task"
            ))
        };
        *self = Self::new(AnyModel::new(spec, task).map_err(remedy)?, self.options.clone())?;
        Ok(())
    }

    /// Replaces the options, but for the scoring.
    #[doc(hidden)]
    pub fn configure(&mut self, mut options: Options) -> Result<(), Error> {
        let AnyModel { prequential, schema, .. } = &mut self.model;
        let task = prequential.task();
        if let Some(asked) = options.read.task.replace(task).filter(|&asked| asked != task) {
            return refuse(format!(
                "--task {asked} contradicts the model, whose task is {task}; leave the option out, \
                 or start a new model"
            ));
        }
        options.check_for(task)?;
        let policy = options.policy(prequential.policy())?;
        schema.set_task(task)?;
        let timing = options.timing.apply(prequential.timing(), &options.read, schema)?;
        set_coverage(prequential, options.coverage)?;
        prequential.set_timing(timing);
        set_policy(prequential, policy);
        options.changes.into_iter().for_each(|is_watching| prequential.set_watching(is_watching));
        options.read = read_for(timing, options.read);
        (self.options, self.encoder, self.undecided) = (options, None, None);
        Ok(())
    }

    /// The model as it stands.
    pub fn model(&self) -> &AnyModel {
        &self.model
    }

    /// The rows that this engine has predicted.
    pub fn rows(&self) -> u64 {
        self.scorecard.rows()
    }

    /// Begins a row of named values.
    #[inline]
    pub fn row(&mut self) -> Result<OpenRow<'_>, Error> {
        self.encoding()?.0.clear();
        Ok(OpenRow(self))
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
        let Some(label) = self.encoding()?.1.target_in_memory(label)? else {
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
        let event = event_of(self.model.task(), self.row.as_row(), target, weight);
        let mut reply = None;
        let events = [event.at(time).joined_by(id)];
        self.model.prequential.run_events(events, &mut self.scorecard, |only| reply = Some(only));
        reply.expect("every event has a reply")
    }

    /// Moves the clock on with no event, so that labels fall due and waits end.
    pub fn advance(&mut self, time: Time) {
        self.model.prequential.advance(time, &mut self.scorecard);
    }

    /// Predicts, scores and learns rows that are already encoded, and hands over each reply.
    pub fn run(&mut self, batch: &Batch, reply: impl FnMut(Reply)) {
        self.undecided = None;
        self.model.prequential.run_events(batch.events(), &mut self.scorecard, reply);
    }

    /// The same, and scores them on `part` as well.
    #[doc(hidden)]
    pub fn run_scoring_part(
        &mut self,
        batch: &Batch,
        part: &mut AnyScorecard,
        reply: impl FnMut(Reply),
    ) {
        self.model.prequential.run_events_on_both(
            batch.events(),
            [&mut self.scorecard, part],
            reply,
        );
    }

    /// What encodes rows in memory, for a caller that makes batches of them.
    #[doc(hidden)]
    #[inline]
    pub fn encoding(&mut self) -> Result<(&mut Encoder, &mut Schema), Error> {
        if self.undecided.is_some() {
            self.decide(self.model.task())?;
        }
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            none => none.insert(Encoder::new(&self.options.read, &mut self.model.schema)?),
        };
        Ok((encoder, &mut self.model.schema))
    }

    /// Refuses rows in memory whose labels come this way, if the model's timing cannot follow them.
    #[doc(hidden)]
    #[inline]
    pub fn check_arrival(&self, arrival: Arrival, has_times: bool) -> Result<(), Error> {
        let timing = self.model.prequential.timing();
        if arrival == Arrival::AtLabelTime {
            if timing.delay != Delay::NONE {
                return refuse("--delay and --label-time both say when labels come; leave out one");
            }
            if !has_times {
                return refuse("--label-time needs a clock; give the rows' times with --time");
            }
        }
        if has_times { Ok(()) } else { require_no_clock(timing) }
    }

    /// How the predictions that this engine served have turned out.
    pub fn report(&self) -> Report {
        let input = (!self.inputs.is_empty()).then(|| self.inputs.join(", "));
        let mut report = Report::new(&self.model, &self.scorecard, input, self.skipped_rows);
        report.changes = self.changes();
        report.importance = self.options.importance.then(|| self.model.importance());
        report
    }

    /// The report as a self-contained page, with the error over time, drifts and its task's figures.
    pub fn report_page(&self) -> String {
        self.page_of(&self.with_importance(self.report()))
    }

    /// The page of a report that this engine has just given.
    #[doc(hidden)]
    pub fn page_of(&self, report: &Report) -> String {
        report.html(&self.model, self.scorecard.recent_forecasts())
    }

    /// Adds the same to a server's page.
    #[doc(hidden)]
    pub fn add_report_to(&self, page: &mut report::Page) {
        self.report().live().add_to(page, &self.model, self.scorecard.recent_forecasts());
    }

    /// What has turned out about the rows that were given in memory, since the last call.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.model.schema.take_warnings().into_iter().chain(self.warning.take()).collect()
    }

    /// Saves the model with its waiting rows. Whatever interrupts this, `path` holds a whole model
    /// or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let bytes = self.model_file();
        WholeFile::open(path.as_ref())?.write(bytes)
    }

    /// What [`save`](Self::save) writes.
    #[doc(hidden)]
    pub fn model_file(&self) -> Vec<u8> {
        let schema = &self.model.schema;
        let whole = self.encoder.as_ref().and_then(|encoder| encoder.schema_with_awaited(schema));
        self.model.to_bytes_with(whole.as_ref().unwrap_or(schema))
    }
}

#[inline]
fn event_of(task: Task, row: Row<'_>, target: Option<f64>, weight: f64) -> Event<'_> {
    match task {
        Task::Binary => Record::new(row, target.map(|target| target == 1.0), weight).into(),
        _ => Event::from(Record::new(row, None, weight)).with_target(target),
    }
}

fn checked_id(id: &str) -> Result<&str, Error> {
    if id.is_empty() {
        refuse("the id is empty; every row and every label needs one")
    } else {
        Ok(id)
    }
}
