//! `run`: a table of rows and one of outcomes, taken as the command takes them.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use driftline::frontend::{PredictionLines, WholeFile};
use driftline::io::{Fetched, Input};
use driftline::{Batch, Engine, Error, Message, Options, Reading};
use eval::{Answer, Scoring, Summary};
use pyo3::prelude::*;

use crate::error::{exception, value_error};
use crate::options::Length;

/// How long a signal can go unnoticed while an input is silent.
const TICK: Duration = Duration::from_millis(100);

/// What the call says besides its tables.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Arguments {
    id: Option<String>,
    label: Option<String>,
    time: Option<String>,
    label_time: Option<String>,
    weight: Option<String>,
    join: bool,
    labels_every: Option<Length>,
    predictions: Option<PathBuf>,
}

pub struct Results {
    /// In the order of the rows' table.
    pub answers: Vec<Answer>,
    pub summary: Summary,
    pub warnings: Vec<Message>,
}

impl Arguments {
    fn added_to(self, mut options: Options, outcomes: Option<Input>) -> PyResult<Options> {
        let read = &mut options.read;
        (read.id, read.label, read.weight) = (self.id, self.label, self.weight);
        (read.time, read.label_time) = (self.time.or(read.time.take()), self.label_time);
        (read.outcomes, read.join) = (outcomes, self.join);
        options.timing.labels_every =
            self.labels_every.map(|it| it.parse("labels_every")).transpose()?;
        Ok(options)
    }
}

/// Ends early, and then with nothing, once `stop` is set.
pub fn run(
    engine: &mut Engine,
    (rows, outcomes): (Input, Option<Input>),
    mut arguments: Arguments,
    stop: &AtomicBool,
) -> PyResult<Option<Results>> {
    let (usual, predictions) = (engine.options().clone(), arguments.predictions.take());
    if let Some(path) = &predictions {
        let is_it = |input: &Input| matches!(input, Input::Path(own) if is_same(own, path));
        if is_it(&rows) || outcomes.as_ref().is_some_and(is_it) {
            return Err(value_error("`predictions` would overwrite an input; name another file"));
        }
    }
    let configured = engine.configure(arguments.added_to(usual.clone(), outcomes)?);
    let results =
        configured.and_then(|()| engine.open(&rows)).map_err(exception).and_then(|reading| {
            let output =
                predictions.as_deref().map(|path| Output::new(&reading, path)).transpose()?;
            read(reading, &rows, output, stop)
        });
    engine.configure(usual).map_err(exception)?;
    results
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

struct Output {
    lines: PredictionLines,
    draft: File,
    file: WholeFile,
}

impl Output {
    fn new(reading: &Reading<'_>, path: &Path) -> PyResult<Self> {
        let lines = PredictionLines::new(reading, path, false).map_err(exception)?;
        let mut draft = tempfile::tempfile()?;
        draft.write_all(&lines.header())?;
        Ok(Self { lines, draft, file: WholeFile::open(path).map_err(exception)? })
    }

    fn publish(self) -> Result<(), Error> {
        let Self { lines, mut draft, file } = self;
        let write = |out: &mut File| -> io::Result<()> {
            draft.rewind().and_then(|()| lines.publish(draft, out))
        };
        file.write_with(write)
    }
}

fn read(
    mut reading: Reading<'_>,
    input: &Input,
    mut output: Option<Output>,
    stop: &AtomicBool,
) -> PyResult<Option<Results>> {
    let mut scoring = Scoring::default();
    scoring.curve_points = 0;
    reading.score_apart(scoring);
    let (mut batch, mut answers, mut has_rows) = (Batch::default(), Vec::new(), false);
    while reading.next(&mut batch, TICK).map_err(|error| exception(error.into()))? != Fetched::End {
        if stop.load(Ordering::Relaxed) {
            return Ok(None);
        }
        has_rows |= !batch.is_empty();
        let classes = reading.class_names();
        let replies = reading.run(&batch, 0..batch.len());
        let numbered = replies.iter().enumerate();
        answers.extend(
            numbered.filter_map(|(at, it)| Some((batch.row_number(at), it.answer()?.clone()))),
        );
        if let Some(Output { lines, draft, .. }) = &mut output {
            draft.write_all(&lines.of(&batch, 0, replies, &classes))?;
        }
    }
    if !has_rows {
        return Err(value_error(format_args!("{input} has no rows")));
    }
    reading.end();
    output.map(Output::publish).transpose().map_err(exception)?;
    answers.sort_by_key(|&(number, _)| number);
    let answers = answers.into_iter().map(|(_, answer)| answer).collect();
    let summary = reading.own_summary().expect("it is scored apart");
    Ok(Some(Results { answers, summary, warnings: reading.take_warnings() }))
}
