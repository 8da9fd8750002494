//! `driftline run`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use driftline::io::{Input, ReadOptions};
use driftline::{
    DEFAULT_LEARNER, Engine, Model, Options, Report, TimingOptions, WholeFile, catalog,
};

use crate::console::{self, counted};
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outputs::{is_dash, keep_apart};
use crate::predictions::{Predictions, Threshold};
use crate::weight_file::WeightFile;

const EXAMPLES: &str = "\
Examples:
  driftline run sales.csv --label sold --drop notes
  driftline run monday.csv --save shop.model
  driftline run tuesday.csv --load shop.model --save shop.model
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

    /// Save the model at the end, and also at a bad row, Ctrl-C or SIGTERM
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,

    /// Also save after every so many rows
    #[arg(long, value_name = "ROWS", requires = "save")]
    checkpoint_every: Option<NonZeroU64>,

    /// Write each row's probability as CSV. With -, the summary moves to standard error
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,

    /// Write a page with the error over time, drifts and calibration
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    threshold: Threshold,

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
        let mut engine = Engine::new(self.model()?, self.options())?;
        let mut events = 0;
        let ending = self.test_then_train(&mut engine, &mut events);
        // With nothing learned there is nothing to keep, and an older model must not be lost to it.
        if events == 0 {
            return ending;
        }
        if let Err(failure) = self.save_at_end(&engine, events) {
            ending.unwrap_or_else(|cause| console::note(format_args!("error: {cause:#}")));
            return Err(failure);
        }
        if ending.as_ref().err().is_none_or(anyhow::Error::is::<Interrupted>) {
            self.summarise(&engine.report())?;
        }
        ending
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.read, options.timing) = (self.read.clone(), self.timing.clone());
        options.scoring.threshold = self.threshold.threshold;
        options.scoring.window = self.window.get();
        options.checkpoints = self.save.clone().zip(self.checkpoint_every);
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

    fn model(&self) -> Result<Model> {
        let Some(path) = &self.load else { return Ok(Model::new(&self.spec(DEFAULT_LEARNER)?)?) };
        let model = Model::load(path)?;
        let held = model.recipe().to_string();
        let asked = self.spec(&held)?;
        ensure!(
            held == asked,
            "{} holds `{held}`, which cannot become `{asked}`; leave out --learner and --scale, or start afresh without --load",
            path.display()
        );
        Ok(model)
    }

    /// The full spec that `--learner` and `--scale` ask for.
    fn spec(&self, default: &str) -> Result<String> {
        let mut recipe =
            catalog().learner(self.learner.as_deref().unwrap_or(default)).context("--learner")?;
        if self.scale && recipe.name() != "scale" {
            recipe = catalog().learner(&format!("scale:base=({recipe})"))?;
        }
        Ok(recipe.to_string())
    }

    /// Counts in `events` the rows and labels that the engine has taken, however it ends.
    fn test_then_train(&self, engine: &mut Engine, events: &mut u64) -> Result<()> {
        let input = Input::from_arg(&self.input);
        let mut feed = Feed::new(input.clone(), engine.open(&input)?);
        feed.weights = self.weight_file.as_deref().map(WeightFile::read).transpose()?;
        feed.interrupts.catch()?;
        let create = |path| Predictions::create(path, &feed, self.threshold);
        let mut predictions = self.predictions.as_deref().map(create).transpose()?;
        if self.predicts_to_stdout() {
            feed.hide_progress();
        }
        let interrupts = feed.interrupts.clone();
        feed.for_each_batch(|batch, feed| {
            feed.reader.run(batch, |stretch, replies| {
                *events += stretch.len() as u64;
                if let Some(predictions) = &mut predictions {
                    let probabilities = replies.iter().map(|reply| reply.probability());
                    predictions.write(batch, stretch.start, probabilities)?;
                }
                Ok(interrupts.check()?)
            })
        })?;
        feed.require_rows()
    }

    fn save_at_end(&self, engine: &Engine, rows: u64) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let _span = tracing::info_span!("save").entered();
        engine.save(path)?;
        let learned = counted(engine.model().prequential().rows_learned(), "row");
        console::note(format_args!(
            "saved {} after {} of this input; it has learned {learned} in all",
            path.display(),
            counted(rows, "row")
        ));
        Ok(())
    }

    fn summarise(&self, report: &Report) -> Result<()> {
        if let Some(path) = &self.report {
            WholeFile::open(path)?.write(report.html())?;
        }
        let text = if self.json { serde_json::to_string(report)? } else { report.text() };
        if self.predicts_to_stdout() {
            console::note(text);
        } else {
            console::print(text)?;
        }
        report.warnings().iter().for_each(console::warn);
        Ok(())
    }

    fn predicts_to_stdout(&self) -> bool {
        self.predictions.as_deref().is_some_and(is_dash)
    }
}
