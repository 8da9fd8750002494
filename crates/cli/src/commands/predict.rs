//! `driftline predict`.

use std::path::PathBuf;

use anyhow::Result;
use driftline::eval::Levels;
use driftline::frontend::WholeFile;
use driftline::io::{Input, Labels, ReadOptions};
use driftline::{DecisionOptions, Engine, Model, Options};

use crate::answer_columns::AnswerColumns;
use crate::console;
use crate::feed::Feed;
use crate::outputs::{check_report, is_dash, keep_apart, outcomes_of};
use crate::predictions::Predictions;

const EXAMPLES: &str = "\
Examples:
  driftline predict shop.model new.csv --id customer > scores.csv
  driftline predict shop.model labelled.csv --predictions scores.csv --json
  cat new.jsonl | driftline predict shop.model - --threshold 0.2";

/// Give a saved model's answer for each row, without learning, and score the answers if the rows
/// have labels
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `driftline run --save`
    model: PathBuf,

    /// A file with the model's columns in any order, with or without labels, or - for standard input
    input: PathBuf,

    /// Where to write them, as CSV or by its name Parquet; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    predictions: PathBuf,

    /// Write the scores as a page, as `driftline run` does
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Print the scores as one JSON object, to standard error if the CSV has standard output
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    columns: AnswerColumns,

    /// For regression: add these quantiles, such as 0.1,0.5,0.9. Default: the model's
    #[arg(long, value_name = "LEVELS", allow_hyphen_values = true)]
    quantiles: Option<Levels>,

    #[command(flatten)]
    decision: DecisionOptions,

    #[command(flatten)]
    read: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = [
            ("the input", Some(&*self.input)),
            ("the model", Some(&*self.model)),
            outcomes_of(&self.read),
        ];
        let outputs =
            [("--predictions", Some(&*self.predictions)), ("--report", self.report.as_deref())];
        keep_apart(&inputs, &outputs)?;
        check_report(self.report.as_deref())?;
        let mut options = Options::default();
        (options.read, options.decision) = (self.read.clone(), self.decision);
        options.quantiles = self.quantiles.clone();
        options.read.labels = Labels::Optional;
        let mut engine = Engine::new(Model::load(&self.model)?, options)?;
        self.columns.check_for(engine.model().task())?;
        let input = Input::from_arg(&self.input);
        let mut feed = Feed::new(input.clone(), engine.open(&input)?);
        if is_dash(&self.predictions) {
            feed.hide_progress();
        }
        let mut predictions =
            Predictions::create(&self.predictions, &feed, self.columns, Default::default())?;
        let ending = feed.for_each_batch(|batch, feed| {
            let classes = feed.reader.class_names();
            predictions.write(batch, 0, feed.reader.score_in_batch(batch), &classes)
        });
        ending.and(predictions.publish())?;
        drop(feed);
        self.summarise(&engine)
    }

    /// The text goes to standard error, so that labels in the input never change standard output.
    fn summarise(&self, engine: &Engine) -> Result<()> {
        let report = engine.batch_report();
        if let Some(path) = &self.report {
            let page = engine.page_of(&engine.with_importance(report.clone()));
            WholeFile::open(path)?.write(page)?;
        }
        let has_labels = report.summary.rows > 0;
        match (self.json, is_dash(&self.predictions)) {
            (true, false) => console::print(serde_json::to_string(&report)?)?,
            (true, true) => console::note(serde_json::to_string(&report)?),
            (false, _) if has_labels => console::note(report.text()),
            (false, _) => {}
        }
        let warnings = if has_labels { report.warnings() } else { report.warnings_of_rows() };
        warnings.iter().for_each(console::warn);
        Ok(())
    }
}
