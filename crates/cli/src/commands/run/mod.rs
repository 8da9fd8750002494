//! `driftline run`.

mod model;
mod saving;
mod ticker;
mod watch;

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use driftline::eval::Levels;
use driftline::eval::Reply;
use driftline::frontend::WholeFile;
use driftline::io::{Input, ReadOptions};
use driftline::{
    Batch, DecisionOptions, Delay, Engine, Job, JobOptions, Options, Reading, TimingOptions,
    Written,
};

use self::watch::Watch;
use crate::answer_columns::AnswerColumns;
use crate::console::{self, counted};
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outputs::{is_dash, keep_apart, outcomes_of};
use crate::predictions::Predictions;
use crate::weight_file::WeightFile;

const EXAMPLES: &str = "\
Examples:
  driftline run sales.csv --label sold --drop notes
  driftline run trips.csv --label seconds --quantiles 0.1,0.5,0.9 --predictions forecasts.csv
  driftline run payments.csv --cost-fp 5 --cost-fn 200 --report fraud.html
  driftline run history.csv --labels outcomes.csv --id order --time placed --label-time settled --save shop.model
  driftline run today.csv --labels new-outcomes.csv --load shop.model --save shop.model --predictions scores.csv
  driftline run huge.csv --save shop.model --predictions scores.csv --resume
  driftline run log.vw.gz --learner ftrl-dp:decay=0.95 --delay 48 --report log.html
  driftline run orders.csv --time ordered --label-time settled --labels-every 1d
  tail -f events.jsonl | driftline run - --join --id order --wait 100000 --predictions -
  tail -f payments.jsonl | driftline run - --alert-rate 1% --every 1h --report live.html";

/// Predict each row, then learn it, and say how that went
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A LIBSVM, CSV, ARFF, VW, JSON Lines, Parquet or Excel file, a folder of them, or - for standard input
    input: PathBuf,

    /// NAME or NAME:key=value,key=value; see `driftline list`. Default: auto, or the loaded model's
    #[arg(long, value_name = "SPEC")]
    learner: Option<String>,

    /// Standardise each column as rows arrive, in front of the learner
    #[arg(long)]
    scale: bool,

    /// A CSV whose `weight` column has a weight for each row, as `driftline reweight` writes
    #[arg(long, value_name = "FILE")]
    weight_file: Option<PathBuf>,

    /// Go on from a saved model
    #[arg(long, value_name = "MODEL")]
    load: Option<PathBuf>,

    /// Save the model at the end, and also at a bad row, Ctrl-C, SIGTERM or SIGHUP
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,

    /// Also save after every so many rows
    #[arg(long, value_name = "ROWS", requires = "save")]
    checkpoint_every: Option<NonZeroU64>,

    /// Go on from where the same command stopped, however it stopped. If it never ran, start
    #[arg(long, requires = "save")]
    resume: bool,

    /// Write each row's answer as CSV, or by its name Parquet. With -, the summary moves to standard error
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Write a page that says how good the model is and what to do, with the error over time,
    /// drifts, and the thresholds, the confusion matrix or the forecasts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Say when the stream changed, which columns' values moved and whose effect did. --report
    /// implies it
    #[arg(long)]
    changes: bool,

    /// Rank the columns by how much they matter in the summary too, as the page always does
    #[arg(long)]
    importance: bool,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    /// Print that object as a line, and refresh --report, after every so many rows or so much time,
    /// such as 1h. Time goes by the input's clock if it has one. The last line is the summary
    #[arg(long, value_name = "ROWS|TIME", value_parser = ticker::interval, allow_negative_numbers = true)]
    every: Option<Delay>,

    #[command(flatten)]
    columns: AnswerColumns,

    /// For regression: the share of labels that a prediction interval is to hold. Default: 0.9, or
    /// the loaded model's
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    coverage: Option<f64>,

    /// For regression: add these quantiles to the predictions, such as 0.1,0.5,0.9. Default: none,
    /// or the loaded model's
    #[arg(long, value_name = "LEVELS", allow_hyphen_values = true)]
    quantiles: Option<Levels>,

    /// The number of labelled rows that the recent error covers
    #[arg(long, value_name = "ROWS", default_value = "1000")]
    window: NonZeroUsize,

    #[command(flatten)]
    decision: DecisionOptions,

    #[command(flatten)]
    read: ReadOptions,

    #[command(flatten)]
    timing: TimingOptions,
}

impl Args {
    pub fn run(&self) -> Result<()> {
        self.check_outputs()?;
        let (input, options) = (Input::from_arg(&self.input), self.options());
        let claim = |path: &PathBuf| Job::new(path, &input, &options, self.job_options());
        let mut job = self.save.as_ref().map(claim).transpose()?;
        let resumed = job.as_ref().map(Job::resumed_model).transpose()?.flatten();
        let mut engine = self.engine(resumed, options)?;
        let (mut predictions, mut watch) = (None, None);
        let mut ending =
            self.test_then_train(&input, &mut engine, job.as_mut(), &mut predictions, &mut watch);
        let (was_resumed, has_rows) = match &job {
            Some(job) => (job.resumed_at().is_some(), job.rows() > 0),
            None => (false, engine.rows() > 0),
        };
        ending = ending.and(predictions.iter_mut().try_for_each(Predictions::publish));
        if let Some(job) = job {
            ending = self.end(job, &engine, predictions, ending);
        }
        if ending.as_ref().err().is_none_or(|error| has_rows && error.is::<Interrupted>()) {
            self.summarise(&engine, was_resumed, watch)?;
        }
        ending
    }

    fn job_options(&self) -> JobOptions {
        let mut options = JobOptions::default();
        (options.load, options.resume) = (self.load.clone(), self.resume);
        options.checkpoint_every = self.checkpoint_every;
        let files = (&self.weight_file, &self.predictions);
        options.settings = format!("{:?}", (&self.learner, self.scale, files, self.columns));
        options
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.read, options.timing) = (self.read.clone(), self.timing.clone());
        (options.decision, options.coverage) = (self.decision, self.coverage);
        options.quantiles = self.quantiles.clone();
        options.changes = Some(self.changes || self.report.is_some());
        options.importance = self.importance;
        options.scoring.window = self.window.get();
        options
    }

    /// Finds out now, and not hours later, whether the outputs can be written.
    fn check_outputs(&self) -> Result<()> {
        let input = ("the input", Some(&*self.input));
        let save = ("--save", self.save.as_deref());
        let weights = ("--weight-file", self.weight_file.as_deref());
        let outcomes = outcomes_of(&self.read);
        keep_apart(&[input, outcomes, weights], &[save])?;
        let results =
            [("--predictions", self.predictions.as_deref()), ("--report", self.report.as_deref())];
        keep_apart(&[input, outcomes, weights, save, ("--load", self.load.as_deref())], &results)?;
        for path in self.save.iter().chain(&self.report) {
            ensure!(!is_dash(path), "--save and --report need the name of a file, not -");
            WholeFile::open(path)?;
        }
        Ok(())
    }

    fn test_then_train(
        &self,
        input: &Input,
        engine: &mut Engine,
        mut job: Option<&mut Job>,
        predictions: &mut Option<Predictions>,
        watch: &mut Option<Watch>,
    ) -> Result<()> {
        let mut feed = Feed::new(input.clone(), engine.open(input)?);
        self.columns.check_for(feed.reader.task())?;
        feed.weights = self.weight_file.as_deref().map(WeightFile::read).transpose()?;
        feed.interrupts.catch()?;
        job.iter_mut().try_for_each(|job| job.begin(&feed.reader))?;
        let (done, written) = job.as_ref().and_then(|job| job.resumed_at()).unwrap_or_default();
        if done > 0 {
            console::note(format_args!(
                "resuming after {}; the summary is of the rest",
                counted(done, "row")
            ));
        }
        let draft = job.as_deref().map(Job::draft_of_predictions);
        let create = |path| Predictions::create(path, &feed, self.columns, (written, draft));
        *predictions = self.predictions.as_deref().map(create).transpose()?;
        *watch = self
            .every
            .map(|every| Watch::new(every, self.report.clone(), !self.predicts_to_stdout(), &feed))
            .transpose()?;
        if self.predicts_to_stdout() || watch.is_some() {
            feed.hide_progress();
        }
        let interrupts = feed.interrupts.clone();
        let mut run = |batch: &Batch, part: Range<usize>, reading: &mut Reading<'_>| {
            let classes = reading.class_names();
            let mut write = |stretch: Range<usize>, replies: &[Reply], is_checkpoint: bool| {
                let Some(predictions) = predictions.as_mut() else { return Ok(Written::default()) };
                predictions.write(batch, stretch.start, replies, &classes)?;
                is_checkpoint.then(|| predictions.sync()).transpose()?;
                anyhow::Ok(predictions.written)
            };
            match &mut job {
                Some(job) => job.run(reading, batch, part, write, || Ok(interrupts.check()?)),
                None => write(part.clone(), reading.run(batch, part), false).map(drop),
            }
        };
        feed.for_each_batch_or_lull(|batch, feed| match watch {
            Some(watch) => watch.follow(batch, &mut feed.reader, &mut run),
            None => run(batch, 0..batch.len(), &mut feed.reader),
        })?;
        job.iter().try_for_each(|job| job.check_end())?;
        feed.reader.end();
        feed.require_rows()
    }

    fn summarise(&self, engine: &Engine, was_resumed: bool, watch: Option<Watch>) -> Result<()> {
        let report = engine.report();
        let was_done = was_resumed && engine.rows() == 0 && report.summary.rows == 0;
        if let Some(path) = self.report.as_ref().filter(|path| !(was_done && path.exists())) {
            WholeFile::open(path)?.write(engine.report_page())?;
        }
        let text = match (self.json || watch.is_some(), was_done) {
            (true, _) => serde_json::to_string(&report)?,
            (false, true) => "nothing was left to do".to_owned(),
            (false, false) => report.text(),
        };
        match watch {
            Some(mut watch) => watch.end_with(text)?,
            None if self.predicts_to_stdout() => console::note(text),
            None => console::print(text)?,
        }
        report.warnings().iter().filter(|_| !was_done).for_each(console::warn);
        Ok(())
    }

    fn predicts_to_stdout(&self) -> bool {
        self.predictions.as_deref().is_some_and(is_dash)
    }
}
