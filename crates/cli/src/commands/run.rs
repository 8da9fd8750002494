//! `driftline run`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use driftline::eval::{Scorecard, Scoring};
use driftline::io::ReadOptions;
use driftline::{DEFAULT_LEARNER, Model, WholeFile, catalog};

use crate::console::{self, counted};
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outputs::{is_dash, keep_apart};
use crate::predictions::{Predictions, Threshold};
use crate::summary::RunSummary;
use crate::weight_file::WeightFile;

const EXAMPLES: &str = "\
Examples:
  driftline run sales.csv --label sold --drop notes
  driftline run monday.csv --save shop.model
  driftline run tuesday.csv --load shop.model --save shop.model
  driftline run log.vw.gz --learner ftrl-dp:decay=0.95 --delay 48 --report log.html
  tail -f events.jsonl | driftline run - --id event --predictions -";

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

    /// Learn each row this many rows after predicting it. Default: 0, or the loaded model's
    #[arg(long, value_name = "ROWS", allow_negative_numbers = true)]
    delay: Option<u64>,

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
}

impl Args {
    pub fn run(&self) -> Result<()> {
        self.check_outputs()?;
        let mut model = self.model()?;
        let known = self.load.is_some().then(|| std::mem::take(model.schema_mut()));
        let mut feed = Feed::open(&self.input, &self.read, known)?;
        feed.weights = self.weight_file.as_deref().map(WeightFile::read).transpose()?;
        feed.interrupts.catch()?;
        let mut scoring = Scoring::default();
        (scoring.threshold, scoring.window) = (self.threshold.threshold, self.window.get());
        let mut scorecard = Scorecard::new(scoring);

        let ending = self
            .test_then_train(&mut model, &mut feed, &mut scorecard)
            .and_then(|()| feed.require_rows());
        // With nothing learned there is nothing to keep, and an older model must not be lost to it.
        if scorecard.rows() == 0 {
            return ending;
        }
        if let Err(failure) = self.save_at_end(&mut model, &feed, scorecard.rows()) {
            ending.unwrap_or_else(|cause| console::note(format_args!("error: {cause:#}")));
            return Err(failure);
        }
        if ending.as_ref().err().is_none_or(anyhow::Error::is::<Interrupted>) {
            self.summarise(&mut model, &feed, &scorecard)?;
        }
        ending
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
        let mut model = match &self.load {
            None => Model::new(&self.spec(DEFAULT_LEARNER)?)?,
            Some(path) => {
                let model = Model::load(path)?;
                let (held, asked) =
                    (model.recipe().to_string(), self.spec(&model.recipe().to_string())?);
                ensure!(
                    held == asked,
                    "{} holds `{held}`, which cannot become `{asked}`; leave out --learner and --scale, or start afresh without --load",
                    path.display()
                );
                model
            }
        };
        if let Some(delay) = self.delay {
            model.prequential_mut().set_delay(delay);
        }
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

    fn test_then_train(
        &self,
        model: &mut Model,
        feed: &mut Feed,
        scorecard: &mut Scorecard,
    ) -> Result<()> {
        let create = |path| Predictions::create(path, feed.id_column.as_deref(), self.threshold);
        let mut predictions = self.predictions.as_deref().map(create).transpose()?;
        if self.predicts_to_stdout() {
            feed.hide_progress();
        }
        let checkpoint = self.checkpoint_every.map_or(u64::MAX, NonZeroU64::get);
        let mut probabilities = Vec::new();
        feed.for_each_batch(|batch, feed| {
            let mut records = batch.iter();
            while records.len() > 0 {
                let first = batch.len() - records.len();
                let until_checkpoint = checkpoint - scorecard.rows() % checkpoint;
                let part = records.by_ref().take(until_checkpoint.try_into().unwrap_or(usize::MAX));
                probabilities.clear();
                model
                    .prequential_mut()
                    .run(part, scorecard, |probability| probabilities.push(probability));
                // Before the checkpoint, so that no saved row lacks its prediction after a crash.
                if let Some(predictions) = &mut predictions {
                    predictions.write(batch, first, &probabilities)?;
                }
                if let Some(path) = &self.save
                    && scorecard.rows().is_multiple_of(checkpoint)
                {
                    *model.schema_mut() = feed.schema();
                    model.save(path)?;
                    feed.interrupts.check()?;
                }
            }
            Ok(())
        })
    }

    fn save_at_end(&self, model: &mut Model, feed: &Feed, rows: u64) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        let _span = tracing::info_span!("save").entered();
        *model.schema_mut() = feed.schema();
        model.save(path)?;
        let learned = counted(model.prequential().rows_learned(), "row");
        console::note(format_args!(
            "saved {} after {} of this input; it has learned {learned} in all",
            path.display(),
            counted(rows, "row")
        ));
        Ok(())
    }

    fn summarise(&self, model: &mut Model, feed: &Feed, scorecard: &Scorecard) -> Result<()> {
        if self.report.is_some() {
            *model.schema_mut() = feed.schema();
        }
        let metrics = scorecard.summary(model.learner());
        let summary = RunSummary {
            input: feed.input.to_string(),
            model,
            metrics,
            skipped_rows: feed.skipped_rows(),
        };
        if let Some(path) = &self.report {
            WholeFile::open(path)?.write(summary.html())?;
        }
        let text = if self.json { summary.json().to_string() } else { summary.text() };
        if self.predicts_to_stdout() {
            console::note(text);
        } else {
            console::print(text)?;
        }
        summary.warnings().iter().for_each(console::warn);
        Ok(())
    }

    fn predicts_to_stdout(&self) -> bool {
        self.predictions.as_deref().is_some_and(is_dash)
    }
}
