//! A run over one input that keeps its model safe, and that can go on after it has been killed.
//!
//! Going on reads the input again from its start, with the columns that the model had then, and
//! passes over the rows that were learned. The reader thus comes to the same state as before, and
//! a digest of those rows shows that they are the same.

mod claim;
mod record;

use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eval::Reply;
use stream_core::{Batch, message};
use stream_io::Input;

use self::claim::Claim;
pub use self::record::Written;
use self::record::{Ending, Mark, Record, digest_of_file, fold_into};
use super::{Engine, Options, Reading};
use crate::timing_options::refuse;
use crate::whole_file::WholeFile;
use crate::{Error, Model};

/// How often a job that may be resumed saves, unless it is told.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// How a [`Job`] starts and saves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JobOptions {
    /// The file that the model is loaded from, if it is not a new one.
    pub load: Option<PathBuf>,
    /// The model is also saved after every so many rows of the input.
    pub checkpoint_every: Option<NonZeroU64>,
    /// Whether to go on from where the same job stopped, if it did.
    pub resume: bool,
    /// Anything else that must be the same for it to be the same job, such as its output's name.
    pub settings: String,
}

/// Saves what an [`Engine`] learns from one input. While it lives, no other job can have its file.
pub struct Job {
    claim: Claim,
    options: JobOptions,
    record: Record,
    /// How far the input has been read.
    mark: Mark,
    /// How far the saved model has learned it.
    resumed_at: Option<Mark>,
    last_save: Instant,
}

impl Job {
    /// Claims the file `save` for a run over `input`.
    pub fn new(
        save: &Path,
        input: &Input,
        engine: &Options,
        options: JobOptions,
    ) -> Result<Self, Error> {
        let claim = Claim::new(save)?;
        let mut read = engine.read.clone();
        // A job that stopped at a bad row may go on past it, which takes naming its task.
        (read.skip_bad_rows, read.task) = (false, None);
        let serving = (&engine.timing, engine.coverage, engine.decision);
        let settings = format!("{:?}", (read, serving, &options.load, &options.settings));
        // The records of earlier releases lack these options, so they count only if they are set.
        let unset = ["missing", "sheet", "outcomes", "labels_every"];
        let settings =
            unset.iter().fold(settings, |text, name| text.replace(&format!(", {name}: None"), ""));
        let settings =
            engine.quantiles.iter().fold(settings, |text, levels| format!("{text}{levels}"));
        let mut job = Self {
            record: Record::new(input, &settings),
            claim,
            options,
            mark: Mark::default(),
            resumed_at: None,
            last_save: Instant::now(),
        };
        if let Some(earlier) =
            job.options.resume.then(|| Record::read(&job.claim)).transpose()?.flatten()
        {
            job.take_over(earlier, input)?;
        }
        Ok(job)
    }

    fn take_over(&mut self, earlier: Record, input: &Input) -> Result<(), Error> {
        let model = digest_of_file(self.claim.path());
        let mark = earlier.marks.iter().rfind(|mark| mark.model == model);
        let is_finished = earlier.ending == Some(Ending::Finished);
        let difference = match mark {
            _ if !earlier.has_input(input) => "read another input",
            _ if earlier.settings != self.record.settings => "had other options",
            None => "left another model there",
            Some(mark) => {
                self.resumed_at = Some(*mark).filter(|mark| mark.events > 0);
                self.record.marks = vec![*mark];
                return Ok(());
            }
        };
        // A model that is carried on from one input to the next has a new job for each.
        if is_finished && self.options.load.is_some() {
            return Ok(());
        }
        refuse(message!(
            "{--resume} cannot go on, as the last run that saved {} {}; run that one again, or \
             save this one to another file",
            self.claim.path().display().to_string(),
            difference
        ))
    }

    /// The model to go on with, if the job is resumed. Its engine is to be given the whole input.
    pub fn resumed_model(&self) -> Result<Option<Model>, Error> {
        if self.resumed_at.is_none() {
            return Ok(None);
        }
        let schema = record::read_first_schema(&self.claim)?;
        Ok(Some(Model { schema, ..Model::load(self.claim.path())? }))
    }

    /// If the job is resumed: the rows of the input that are done, and what was written for them.
    pub fn resumed_at(&self) -> Option<(u64, Written)> {
        self.resumed_at.map(|mark| (mark.events, mark.written))
    }

    /// To be called once the input is open, and before any output is touched.
    pub fn begin(&mut self, reading: &Reading<'_>) -> Result<(), Error> {
        if self.resumed_at.is_none() {
            self.record.marks =
                vec![Mark { model: digest_of_file(self.claim.path()), ..Mark::default() }];
            self.record.write(&self.claim)?;
            record::write_first_schema(&self.claim, reading.first_schema())?;
            let is_carried_on =
                |load: &PathBuf| same_file::is_same_file(load, self.claim.path()).unwrap_or(false);
            if !self.options.load.as_ref().is_some_and(is_carried_on) {
                self.claim.set_older_model_aside()?;
            }
        }
        Ok(())
    }

    /// Runs a part of a batch, and saves at each checkpoint in it. `write` gets the replies to each stretch,
    /// and whether a checkpoint follows, before which its output must be safe on disk. `go_on`
    /// is asked after each checkpoint.
    pub fn run<E: From<Error>>(
        &mut self,
        reading: &mut Reading<'_>,
        batch: &Batch,
        part: Range<usize>,
        mut write: impl FnMut(Range<usize>, &[Reply], bool) -> Result<Written, E>,
        go_on: impl Fn() -> Result<(), E>,
    ) -> Result<(), E> {
        let every = self.options.checkpoint_every.map_or(u64::MAX, NonZeroU64::get);
        let (mut events, mut done) = (batch.events().skip(part.start), part.start);
        while done < part.end {
            let replayed = self.resumed_at.filter(|at| at.events > self.mark.events);
            let count = replayed
                .map_or(every - self.mark.events % every, |at| at.events - self.mark.events);
            let stretch = done..done + count.min((part.end - done) as u64) as usize;
            self.mark.digest = events
                .by_ref()
                .take(stretch.len())
                .fold(self.mark.digest, |so_far, event| fold_into(so_far, event, reading.task()));
            (done, self.mark.events) = (stretch.end, self.mark.events + stretch.len() as u64);
            match replayed {
                Some(at) if at.events > self.mark.events => continue,
                Some(at) if at.digest == self.mark.digest => self.mark = at,
                Some(_) => return Err(self.different_rows().into()),
                None => {
                    let is_overdue = self.options.resume
                        && every == u64::MAX
                        && self.last_save.elapsed() > CHECKPOINT_INTERVAL;
                    let is_due = is_overdue || self.mark.events.is_multiple_of(every);
                    self.mark.written =
                        write(stretch.clone(), reading.run(batch, stretch), is_due)?;
                    if is_due {
                        self.save(&reading.model_bytes())?;
                        go_on()?;
                    }
                }
            }
        }
        Ok(())
    }

    fn different_rows(&self) -> Error {
        Error::Options(message!(
            "{--resume} cannot go on, as this input does not begin with the rows that {} has \
             learned; give it the same input, or save this run to another file",
            self.claim.path().display().to_string()
        ))
    }

    /// Refuses an input that has ended before the place to go on from.
    pub fn check_end(&self) -> Result<(), Error> {
        let is_short = self.resumed_at.is_some_and(|at| at.events > self.mark.events);
        if is_short { Err(self.different_rows()) } else { Ok(()) }
    }

    /// The record goes first and has the old mark too, so that it fits whichever model is there.
    fn save(&mut self, model: &[u8]) -> Result<(), Error> {
        self.mark.model = Some(record::digest(model));
        self.record.marks.drain(..self.record.marks.len().saturating_sub(1));
        self.record.marks.push(self.mark);
        self.record.write(&self.claim)?;
        let written = WholeFile::open(self.claim.path()).and_then(|file| file.write(model));
        self.last_save = Instant::now();
        self.record.marks.pop_if(|_| written.is_err());
        written
    }

    /// A hidden file beside the model, for predictions that are not yet in their final form.
    pub fn draft_of_predictions(&self) -> PathBuf {
        self.claim.beside("job-predictions")
    }

    /// The rows of the input that have been learned, in this run and before it.
    pub fn rows(&self) -> u64 {
        self.mark.events
    }

    /// Saves the model if this run has learned anything, and says whether it did.
    pub fn save_at_end(&mut self, engine: &Engine) -> Result<bool, Error> {
        let has_news = self.mark.events > self.resumed_at.map_or(0, |at| at.events);
        if has_news {
            self.save(&engine.model.to_bytes())?;
        }
        Ok(has_news)
    }

    /// Ends a job that has read its whole input.
    pub fn finish(mut self) -> Result<(), Error> {
        self.claim.discard_older_model();
        self.record.ending = Some(Ending::Finished);
        self.record.write(&self.claim)
    }

    /// Ends a job that has not, and returns where the model that it replaced is kept. After
    /// `bad_input`, the input may be mended before the job is resumed.
    pub fn abandon(mut self, bad_input: bool) -> Option<PathBuf> {
        if bad_input && self.mark.model.is_some() {
            self.record.ending = Some(Ending::BadInput);
            self.record.write(&self.claim).ok();
        }
        self.claim.older_model_if_replaced()
    }
}
