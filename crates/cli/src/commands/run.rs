//! `driftline run`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use driftline::eval::Reply;
use driftline::io::{Input, InputError, ReadOptions};
use driftline::{
    AnyModel, DEFAULT_LEARNER, Engine, Error, Job, JobOptions, Options, Spec, Task, TimingOptions,
    WholeFile, Written,
};

use crate::answer_columns::AnswerColumns;
use crate::console::{self, counted};
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outputs::{is_dash, keep_apart};
use crate::predictions::Predictions;
use crate::weight_file::WeightFile;

const EXAMPLES: &str = "\
Examples:
  driftline run sales.csv --label sold --drop notes
  driftline run trips.csv --label seconds --coverage 0.8 --predictions forecasts.csv
  driftline run monday.csv --save shop.model
  driftline run tuesday.csv --load shop.model --save shop.model
  driftline run huge.csv --save shop.model --predictions scores.csv --resume
  driftline run log.vw.gz --learner ftrl-dp:decay=0.95 --delay 48 --report log.html
  driftline run orders.csv --time ordered --label-time settled
  tail -f events.jsonl | driftline run - --join --id order --wait 100000 --predictions -";

/// Predict each row, then learn it, and say how that went
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A LIBSVM, CSV, ARFF, VW, JSON Lines or Parquet file, or - for standard input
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

    /// Write each row's answer as CSV. With -, the summary moves to standard error
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Write a page with the error over time, drifts, and the calibration, the confusion matrix or
    /// the forecasts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    columns: AnswerColumns,

    /// For a number: the share of labels that its interval is to hold. Default: 0.9, or the loaded
    /// model's
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    coverage: Option<f64>,

    /// The number of labelled rows that the recent error covers
    #[arg(long, value_name = "ROWS", default_value = "1000")]
    window: NonZeroUsize,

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
        let mut predictions = None;
        let mut ending = self.test_then_train(&input, &mut engine, job.as_mut(), &mut predictions);
        let (was_resumed, has_rows) = match &job {
            Some(job) => (job.resumed_at().is_some(), job.rows() > 0),
            None => (false, engine.rows() > 0),
        };
        if let Some(job) = job {
            ending = self.end(job, &engine, predictions, ending);
        }
        if ending.as_ref().err().is_none_or(|error| has_rows && error.is::<Interrupted>()) {
            self.summarise(&engine, was_resumed)?;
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
        options.scoring.threshold = self.columns.threshold;
        options.coverage = self.coverage;
        options.scoring.window = self.window.get();
        options
    }

    /// Finds out now, and not hours later, whether the outputs can be written.
    fn check_outputs(&self) -> Result<()> {
        let input = ("the input", Some(&*self.input));
        let save = ("--save", self.save.as_deref());
        let weights = ("--weight-file", self.weight_file.as_deref());
        keep_apart(&[input, weights], &[save])?;
        let results =
            [("--predictions", self.predictions.as_deref()), ("--report", self.report.as_deref())];
        keep_apart(&[input, weights, save, ("--load", self.load.as_deref())], &results)?;
        for path in self.save.iter().chain(&self.report) {
            ensure!(!is_dash(path), "--save and --report need the name of a file, not -");
            WholeFile::open(path)?;
        }
        Ok(())
    }

    fn engine(&self, resumed: Option<AnyModel>, options: Options) -> Result<Engine> {
        let model = match (resumed, &self.load) {
            (Some(model), _) => model,
            (None, Some(path)) => self.loaded_model(path)?,
            (None, None) => {
                return match Engine::start(&self.spec(DEFAULT_LEARNER)?, options) {
                    Err(Error::Learner(cause)) => Err(cause).context("--learner"),
                    started => Ok(started?),
                };
            }
        };
        Ok(Engine::new(model, options)?)
    }

    fn loaded_model(&self, path: &Path) -> Result<AnyModel> {
        let model = AnyModel::load(path)?;
        let held = model.spec().to_string();
        let asked = AnyModel::new(&self.spec(&held)?, model.task()).context("--learner")?.spec();
        ensure!(
            model.spec() == asked,
            "{} holds `{held}`, which cannot become `{asked}`; leave out --learner and --scale, or start afresh without --load",
            path.display()
        );
        Ok(model)
    }

    /// The spec that `--learner` and `--scale` ask for.
    fn spec(&self, default: &str) -> Result<String> {
        let mut spec: Spec =
            self.learner.as_deref().unwrap_or(default).parse().context("--learner")?;
        // A loaded model of many classes has its scaler inside.
        if let Some(base) = spec.get("base").filter(|_| self.scale && spec.name() == "one-vs-rest")
        {
            spec = base.parse().context("--learner")?;
        }
        let takes = |task| AnyModel::new(&spec.to_string(), task).is_ok();
        ensure!(
            !self.scale || takes(Task::Binary) || !takes(Task::Regression),
            "--scale is for learners of classes; leave it out"
        );
        Ok(if self.scale && spec.name() != "scale" {
            format!("scale:base=({spec})")
        } else {
            spec.to_string()
        })
    }

    fn test_then_train(
        &self,
        input: &Input,
        engine: &mut Engine,
        mut job: Option<&mut Job>,
        predictions: &mut Option<Predictions>,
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
        let create = |path| Predictions::create(path, &feed, self.columns, written);
        *predictions = self.predictions.as_deref().map(create).transpose()?;
        if self.predicts_to_stdout() {
            feed.hide_progress();
        }
        let interrupts = feed.interrupts.clone();
        feed.for_each_batch(|batch, feed| {
            let classes = feed.reader.class_names();
            let mut write = |stretch: Range<usize>, replies: &[Reply], is_checkpoint: bool| {
                let Some(predictions) = predictions.as_mut() else { return Ok(Written::default()) };
                predictions.write(
                    batch,
                    stretch.start,
                    replies.iter().map(Reply::answer),
                    &classes,
                )?;
                is_checkpoint.then(|| predictions.sync()).transpose()?;
                anyhow::Ok(predictions.written)
            };
            match &mut job {
                Some(job) => job.run(&mut feed.reader, batch, write, || Ok(interrupts.check()?)),
                None => {
                    write(0..batch.len(), feed.reader.run(batch, 0..batch.len()), false).map(drop)
                }
            }
        })?;
        job.iter().try_for_each(|job| job.check_end())?;
        feed.require_rows()
    }

    /// Saves what has been learned, unless the predictions of some of it were lost.
    fn end(
        &self,
        mut job: Job,
        engine: &Engine,
        mut predictions: Option<Predictions>,
        ending: Result<()>,
    ) -> Result<()> {
        let _span = tracing::info_span!("save").entered();
        let path = self.save.clone().unwrap_or_default();
        let saved = predictions.iter_mut().try_for_each(Predictions::sync).and_then(|()| {
            if predictions.is_some_and(|predictions| predictions.are_lost) {
                console::note(format_args!(
                    "{} is as it was at its last checkpoint, if any; --resume goes on from there",
                    path.display()
                ));
            } else if job.save_at_end(engine)? {
                console::note(format_args!(
                    "saved {} after {} of this input; it has learned {} in all",
                    path.display(),
                    counted(job.rows(), "row"),
                    counted(engine.model().prequential().rows_learned(), "row")
                ));
            }
            Ok(())
        });
        if saved.is_ok() && ending.is_ok() {
            return Ok(job.finish()?);
        }
        if let Some(older) =
            job.abandon(ending.as_ref().is_err_and(anyhow::Error::is::<InputError>))
        {
            console::note(format_args!(
                "the model that {} held before this run is kept as {}",
                path.display(),
                older.display()
            ));
        }
        if let (Err(cause), Err(_)) = (&ending, &saved) {
            console::note(format_args!("error: {cause:#}"));
        }
        saved.and(ending)
    }

    fn summarise(&self, engine: &Engine, was_resumed: bool) -> Result<()> {
        let report = engine.report();
        let was_done = was_resumed && engine.rows() == 0 && report.summary.rows == 0;
        if let Some(path) = self.report.as_ref().filter(|path| !(was_done && path.exists())) {
            WholeFile::open(path)?.write(engine.report_page())?;
        }
        let text = match (self.json, was_done) {
            (true, _) => serde_json::to_string(&report)?,
            (false, true) => "nothing was left to do".to_owned(),
            (false, false) => report.text(),
        };
        if self.predicts_to_stdout() {
            console::note(text);
        } else {
            console::print(text)?;
        }
        report.warnings().iter().filter(|_| !was_done).for_each(console::warn);
        Ok(())
    }

    fn predicts_to_stdout(&self) -> bool {
        self.predictions.as_deref().is_some_and(is_dash)
    }
}
