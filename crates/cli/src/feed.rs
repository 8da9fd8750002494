//! An input as the commands see it: batches, with notes and progress on standard error.

use std::ops::DerefMut;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use driftline::Batch;
use driftline::io::{Fetched, Input, ReadAhead, ReadOptions, Reader, Schema};
use indicatif::ProgressBar;
use stream_io::Deriving;

use crate::console;
use crate::interrupt::Interrupts;
use crate::weight_file::WeightFile;

/// How often the bar moves, and how long a signal can go unnoticed on a silent pipe.
const TICK: Duration = Duration::from_millis(100);

/// `R` holds the reader: an engine's, or one of the feed's own.
pub struct Feed<R = Box<ReadAhead>> {
    pub input: Input,
    /// The column that identifies rows, if there is one.
    pub id_column: Option<String>,
    pub interrupts: Interrupts,
    pub weights: Option<WeightFile>,
    pub reader: R,
    bar: ProgressBar,
    last_tick: Instant,
    rows: u64,
}

impl Feed {
    /// Opens an input for a command that learns nothing, and so has no use for a clock.
    pub fn open(path: &Path, options: &ReadOptions, known: Option<Schema>) -> Result<Self> {
        anyhow::ensure!(
            options.time.is_none()
                && options.label_time.is_none()
                && options.outcomes.is_none()
                && !options.join,
            "this command takes rows as they stand; leave out --time, --label-time, --labels and --join"
        );
        let (input, mut options) = (Input::from_arg(path), options.clone());
        (options.deriving, options.infers_task) = (Deriving::Nothing, true);
        let reader = Reader::open(&input, &options, known)?;
        Ok(Self::new(input, Box::new(ReadAhead::spawn(reader))))
    }
}

impl<R: DerefMut<Target = ReadAhead>> Feed<R> {
    /// Says how the input will be read.
    pub fn new(input: Input, reader: R) -> Self {
        reader.decisions().iter().for_each(console::note);
        Self {
            input,
            id_column: reader.with_schema(|schema| schema.id_column().map(str::to_owned)),
            interrupts: Interrupts::default(),
            weights: None,
            bar: console::progress_bar(reader.progress().1),
            reader,
            last_tick: Instant::now(),
            rows: 0,
        }
    }

    /// Takes the bar away, for a command whose results would be printed through it.
    pub fn hide_progress(&mut self) {
        self.bar = ProgressBar::hidden();
    }

    /// Hands each batch to `take`, until the input ends or something fails.
    pub fn for_each_batch(
        &mut self,
        mut take: impl FnMut(&Batch, &mut Self) -> Result<()>,
    ) -> Result<()> {
        self.for_each_batch_or_lull(
            |batch, feed| if batch.is_empty() { Ok(()) } else { take(batch, feed) },
        )
    }

    /// The same, and an empty batch several times a second while the input is silent.
    pub fn for_each_batch_or_lull(
        &mut self,
        mut take: impl FnMut(&Batch, &mut Self) -> Result<()>,
    ) -> Result<()> {
        let _span = tracing::info_span!("read", input = %self.input).entered();
        let mut batch = Batch::default();
        let mut drain = || loop {
            let fetched = self.reader.next(&mut batch, TICK);
            for warning in self.reader.take_warnings() {
                self.bar.suspend(|| console::warn(warning));
            }
            // Ctrl-C also ends the program upstream, so the signal comes before what that caused.
            self.interrupts.check()?;
            match fetched? {
                Fetched::End => return self.weights.as_ref().map_or(Ok(()), WeightFile::finish),
                Fetched::Rows => {
                    self.weights.iter_mut().try_for_each(|file| file.apply(&mut batch))?;
                    take(&batch, self)?;
                }
                Fetched::Idle => take(&batch, self)?,
            }
            self.rows += batch.len() as u64;
            self.show_progress();
        };
        let outcome = drain();
        self.bar.finish_and_clear();
        let skipped = self.reader.skipped_rows();
        if skipped > 0 {
            console::warn(format_args!("skipped {}", console::counted(skipped, "bad row")));
        }
        outcome
    }

    fn show_progress(&mut self) {
        if !self.bar.is_hidden() && self.last_tick.elapsed() >= TICK {
            self.last_tick = Instant::now();
            self.bar.set_position(self.reader.progress().0);
            self.bar.set_message(console::counted(self.rows, "row"));
        }
    }

    /// Refuses an input that has ended without a row.
    pub fn require_rows(&self) -> Result<()> {
        anyhow::ensure!(self.rows > 0, "{} has no rows", self.input);
        Ok(())
    }

    pub fn schema(&self) -> Schema {
        self.reader.schema()
    }
}
