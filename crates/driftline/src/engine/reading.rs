//! An engine with an input open.

use std::ops::{Deref, DerefMut, Range};
use std::time::Duration;

use eval::Reply;
use stream_core::{Batch, Event};
use stream_io::{Fetched, Input, Labels, ReadAhead, Reader};

use super::Engine;
use crate::Error;

/// An input that is being read for an [`Engine`], on another thread. It dereferences to the reader,
/// which gives the batches. When it is dropped, the engine knows every column that was read.
pub struct Reading<'a> {
    engine: &'a mut Engine,
    reader: ReadAhead,
    replies: Vec<Reply>,
    rows: u64,
}

impl Engine {
    /// Predicts, scores and learns a whole input, and hands over each event with its reply. Returns
    /// the reader's warnings. The rows before an error stay learned.
    pub fn run_input(
        &mut self,
        input: &Input,
        mut served: impl FnMut(Event<'_>, Reply),
    ) -> Result<Vec<String>, Error> {
        let (mut reading, mut batch) = (self.open(input)?, Batch::default());
        while reading.next(&mut batch, Duration::MAX)? != Fetched::End {
            let mut events = batch.events();
            reading.run(&batch, |_, replies| {
                replies.iter().zip(&mut events).for_each(|(&reply, event)| served(event, reply));
                Ok::<_, Error>(())
            })?;
        }
        Ok(reading.take_warnings())
    }

    /// Opens an input, for a caller that shows progress or stops early.
    pub fn open(&mut self, input: &Input) -> Result<Reading<'_>, Error> {
        let reader = Reader::open(input, &self.options.read, Some(self.model.schema.clone()))?;
        if self.options.read.labels == Labels::Required {
            self.options.timing.check_input(self.model.prequential.timing(), &reader.schema())?;
        }
        self.inputs.push(input.to_string());
        Ok(Reading { engine: self, reader: ReadAhead::spawn(reader), replies: Vec::new(), rows: 0 })
    }
}

impl Reading<'_> {
    /// Predicts, scores and learns a batch. `served` gets the replies to each stretch of it before
    /// any checkpoint, so that after a crash no saved row lacks its prediction.
    pub fn run<E: From<Error>>(
        &mut self,
        batch: &Batch,
        mut served: impl FnMut(Range<usize>, &[Reply]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Engine { model, scorecard, options, .. } = &mut *self.engine;
        let every = options.checkpoints.as_ref().map_or(u64::MAX, |(_, rows)| rows.get());
        let (mut events, mut done) = (batch.events(), 0);
        while done < batch.len() {
            let until_checkpoint = (every - self.rows % every).try_into().unwrap_or(usize::MAX);
            let stretch = done..batch.len().min(done.saturating_add(until_checkpoint));
            self.replies.clear();
            let keep = |reply| self.replies.push(reply);
            model.prequential.run_events(events.by_ref().take(stretch.len()), scorecard, keep);
            (done, self.rows) = (stretch.end, self.rows + stretch.len() as u64);
            served(stretch, &self.replies)?;
            if let Some((path, _)) = &options.checkpoints
                && self.rows.is_multiple_of(every)
            {
                model.schema = self.reader.schema();
                model.save(path)?;
            }
        }
        Ok(())
    }

    /// The probability for each event of a batch that is a row, with nothing learned or kept.
    pub fn predict_frozen<'b>(
        &'b self,
        batch: &'b Batch,
    ) -> impl Iterator<Item = Option<f64>> + 'b {
        let learner = self.engine.model.learner();
        batch
            .events()
            .map(|event| (!event.is_label()).then(|| learner.predict_frozen(event.record.row)))
    }
}

impl Deref for Reading<'_> {
    type Target = ReadAhead;

    fn deref(&self) -> &ReadAhead {
        &self.reader
    }
}

impl DerefMut for Reading<'_> {
    fn deref_mut(&mut self) -> &mut ReadAhead {
        &mut self.reader
    }
}

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        self.engine.model.schema = self.reader.schema();
        self.engine.skipped_rows += self.reader.skipped_rows();
    }
}
