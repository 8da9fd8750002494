//! `driftline explain`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use driftline::io::{Input, Labels, ReadOptions};
use driftline::{ColumnValue, Engine, Explanation, Model, Options, Task};
use report::spreadsheet_text;

use crate::console;
use crate::feed::Feed;
use crate::outputs::{create, is_dash, keep_apart};

/// The lines that are no column of the input.
const BASE: &str = "(base)";
const OTHERS: &str = "(others)";

const EXAMPLES: &str = "\
Examples:
  driftline explain shop.model new.csv --id order --top 3
  driftline explain spam.model inbox.csv --words --output reasons.csv";

/// Say why a saved model gives each row its answer: every column's share, as CSV
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A model saved by `driftline run --save`
    model: PathBuf,

    /// A file with the model's columns in any order, with or without labels, or - for standard input
    input: PathBuf,

    /// Where to write the CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// Give only the largest effects of each row, and one line, (others), for the rest
    #[arg(long, value_name = "COUNT")]
    top: Option<NonZeroUsize>,

    /// Give each word of a text its own line
    #[arg(long)]
    words: bool,

    #[command(flatten)]
    read: ReadOptions,
}

/// A column, its value and its effect.
type Line = (String, ColumnValue, f64);

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = [("the input", Some(&*self.input)), ("the model", Some(&*self.model))];
        keep_apart(&inputs, &[("--output", Some(&self.output))])?;
        anyhow::ensure!(
            self.read.outcomes.is_none(),
            "an explanation needs no label; leave out --labels"
        );
        let mut options = Options::default();
        options.read = self.read.clone();
        options.read.labels = Labels::Optional;
        let mut engine = Engine::new(Model::load(&self.model)?, options)?;
        let has_kept_rows = !engine.model().prequential().recent_rows().is_empty();
        let input = Input::from_arg(&self.input);
        let mut feed = Feed::new(input.clone(), engine.open(&input)?);
        if is_dash(&self.output) {
            feed.hide_progress();
        }
        console::note(match feed.reader.task() {
            Task::Binary => "effects: in log-odds of the positive class",
            Task::Multiclass => "effects: in log-odds of the predicted class, which (base) names",
            Task::Regression => "effects: in the label's unit",
        });
        if !has_kept_rows {
            console::warn(
                "this model has kept no recent rows, so each row is compared with the first rows \
                 of this input",
            );
        }

        let (mut out, has_ids, mut rows) = (create(&self.output)?, feed.id_column.is_some(), 0_u64);
        let mut send = |csv: csv::Writer<Vec<u8>>| {
            let sent = out.write_all(&csv.into_inner()?).and_then(|()| out.flush());
            sent.with_context(|| format!("cannot write {}", self.output.display()))
        };
        let mut header = csv::Writer::from_writer(Vec::new());
        let id = has_ids.then_some("id");
        header.write_record(["row"].into_iter().chain(id).chain(["column", "value", "effect"]))?;
        send(header)?;
        feed.for_each_batch(|batch, feed| {
            let mut csv = csv::Writer::from_writer(Vec::new());
            for (at, (event, explanation)) in
                batch.events().zip(feed.reader.explain(batch)).enumerate()
            {
                let Some(explanation) = explanation else { continue };
                rows = batch.row_number(at).unwrap_or(rows + 1);
                for line in self.lines(explanation) {
                    write_line(&mut csv, rows, has_ids.then_some(event.id), line)?;
                }
            }
            send(csv)
        })
    }

    fn lines(&self, Explanation { class, base, effects, .. }: Explanation) -> Vec<Line> {
        let mut lines = Vec::new();
        for own in effects {
            let mut rest = own.effect;
            let is_split = self.words && !own.words.is_empty();
            for (word, effect) in own.words.into_iter().filter(|_| is_split) {
                lines.push((own.column.clone(), ColumnValue::Text(word), effect));
                rest -= effect;
            }
            // What is left of a text, beyond rounding, is its half of a cross.
            if !is_split || rest.abs() > 1e-9 {
                lines.push((own.column, own.value, rest));
            }
        }
        lines.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        if let Some(top) = self.top.filter(|top| top.get() < lines.len()) {
            let rest = lines.drain(top.get()..).map(|line| line.2).sum();
            lines.push((OTHERS.to_owned(), ColumnValue::Missing, rest));
        }
        lines.push((BASE.to_owned(), class.map_or(ColumnValue::Missing, ColumnValue::Text), base));
        lines
    }
}

fn write_line(
    csv: &mut csv::Writer<Vec<u8>>,
    row: u64,
    id: Option<&str>,
    (column, value, effect): Line,
) -> Result<()> {
    let mut real = ryu::Buffer::new();
    csv.write_field(itoa::Buffer::new().format(row))?;
    for text in id.into_iter().chain([&*column]) {
        csv.write_field(&*spreadsheet_text(text))?;
    }
    match value {
        ColumnValue::Number(number) => csv.write_field(real.format(number).trim_end_matches(".0")),
        ColumnValue::Text(text) => csv.write_field(&*spreadsheet_text(&text)),
        _ => csv.write_field(""),
    }?;
    csv.write_field(real.format(effect))?;
    Ok(csv.write_record(None::<&[u8]>)?)
}
