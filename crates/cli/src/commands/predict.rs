//! `driftline predict`.

use std::path::PathBuf;

use anyhow::Result;
use driftline::io::{Input, Labels, ReadOptions};
use driftline::{AnyModel, Engine, Options, Written};

use crate::answer_columns::AnswerColumns;
use crate::feed::Feed;
use crate::outputs::{is_dash, keep_apart};
use crate::predictions::Predictions;

const EXAMPLES: &str = "\
Examples:
  driftline predict shop.model new.csv --id customer > scores.csv
  cat new.jsonl | driftline predict shop.model - --threshold 0.2";

/// Give a saved model's answer for each row, without learning
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `driftline run --save`
    model: PathBuf,

    /// A file with the model's columns in any order, with or without labels, or - for standard input
    input: PathBuf,

    /// Where to write the CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    predictions: PathBuf,

    #[command(flatten)]
    columns: AnswerColumns,

    #[command(flatten)]
    read: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = [("the input", Some(&*self.input)), ("the model", Some(&*self.model))];
        keep_apart(&inputs, &[("--predictions", Some(&self.predictions))])?;
        let mut options = Options::default();
        options.read = self.read;
        options.read.labels = Labels::Optional;
        options.scoring.threshold = self.columns.threshold;
        let mut engine = Engine::new(AnyModel::load(&self.model)?, options)?;
        self.columns.check_for(engine.model().task())?;
        let input = Input::from_arg(&self.input);
        let mut feed = Feed::new(input.clone(), engine.open(&input)?);
        if is_dash(&self.predictions) {
            feed.hide_progress();
        }
        let mut predictions =
            Predictions::create(&self.predictions, &feed, self.columns, Written::default())?;
        feed.for_each_batch(|batch, feed| {
            predictions.write(
                batch,
                0,
                feed.reader.predict_frozen(batch),
                &feed.reader.class_names(),
            )
        })
    }
}
