//! An engine with an input open.

use std::ops::{Deref, DerefMut, Range};
use std::time::Duration;

use eval::{LabelFate, Reply, Scorecard, Scoring, Summary};
use featurizer::BatchActivity;
use stream_core::{Arrival, Batch, Event, Message, Task};
use stream_io::{Fetched, Input, Labels, ReadAhead, Reader, Schema};

use super::{Engine, Options};
use crate::{Error, Report};

const UNMATCHED_SHOWN: usize = 3;

/// An input that is being read for an [`Engine`], on another thread. It dereferences to the reader,
/// which gives the batches. When it is dropped, the engine knows every column that was read.
pub struct Reading<'a> {
    pub(super) engine: &'a mut Engine,
    reader: ReadAhead,
    replies: Vec<Reply>,
    own_scorecard: Option<Scorecard>,
    /// The rows that the engine had skipped in earlier inputs.
    skipped_before: u64,
    /// The activity of the rows that have been scored in a batch, and of those that were explained.
    scored: BatchActivity,
    pub(super) explained: BatchActivity,
}

impl Engine {
    /// Predicts, scores and learns a whole input, and hands over each event with its reply. Returns
    /// the reader's warnings. The rows before an error stay learned.
    pub fn run_input(
        &mut self,
        input: &Input,
        mut served: impl FnMut(Event<'_>, &Reply),
    ) -> Result<Vec<Message>, Error> {
        let (mut reading, mut batch) = (self.open(input)?, Batch::default());
        while reading.next(&mut batch, Duration::MAX)? != Fetched::End {
            let replies = reading.run(&batch, 0..batch.len());
            batch.events().zip(replies).for_each(|(event, reply)| served(event, reply));
        }
        reading.end();
        Ok(reading.take_warnings())
    }

    /// Opens an input, for a caller that shows progress or stops early.
    pub fn open(&mut self, input: &Input) -> Result<Reading<'_>, Error> {
        self.presume_columns();
        let Options { read, timing, .. } = &self.options;
        let reader = match self.model.undecided {
            Some(_) => timing.open_for_new_model(input, read)?,
            None => Reader::open(input, read, Some(self.model.schema.clone()))?,
        };
        self.decide(reader.task())?;
        if self.options.read.labels == Labels::Required {
            self.options.timing.check_input(self.model.prequential.timing(), &reader.schema())?;
        }
        self.model.prequential.begin_input();
        self.unmatched_ids.clear();
        self.inputs.push(input.to_string());
        let (reader, skipped_before) = (ReadAhead::spawn(reader), self.skipped_rows);
        let (replies, own_scorecard, scored, explained) = Default::default();
        Ok(Reading {
            engine: self,
            reader,
            replies,
            own_scorecard,
            skipped_before,
            scored,
            explained,
        })
    }

    /// The [`report`](Self::report) of an engine that has only had [`Reading::score_in_batch`].
    pub fn batch_report(&self) -> Report {
        let mut report = self.report_of(true).of_batch_scoring();
        // The watch has not seen these rows.
        report.changes = None;
        report
    }

    /// The same as a page.
    pub fn batch_report_page(&self) -> String {
        self.page_of(&self.with_importance(self.batch_report()))
    }
}

impl Reading<'_> {
    /// The levels of the quantiles that the model's answers are given with.
    pub fn quantiles(&self) -> &[eval::Level] {
        self.engine.model.prequential.quantiles()
    }

    /// Predicts, scores and learns a stretch of a batch, and returns the replies.
    pub fn run(&mut self, batch: &Batch, stretch: Range<usize>) -> &[Reply] {
        let Engine { model, scorecard, unmatched_ids, .. } = &mut *self.engine;
        self.replies.clear();
        let (events, keep) = (batch.events_in(stretch.clone()), |reply| self.replies.push(reply));
        match &mut self.own_scorecard {
            None => model.prequential.run(events, [scorecard], keep),
            Some(own) => model.prequential.run(events, [scorecard, own], keep),
        }
        if self.reader.is_sorted() {
            let unmatched = batch.events_in(stretch).zip(&self.replies).filter(|(event, reply)| {
                event.arrival == Arrival::Outcome && **reply == Reply::Label(LabelFate::Waiting)
            });
            let room = UNMATCHED_SHOWN.saturating_sub(unmatched_ids.len());
            unmatched_ids.extend(unmatched.take(room).map(|(event, _)| event.id.to_owned()));
        }
        &self.replies
    }

    /// To be called once the whole input has been run. If it held labels and no new row, they are
    /// learned now.
    pub fn end(&mut self) {
        let Engine { model, scorecard, .. } = &mut *self.engine;
        match &mut self.own_scorecard {
            None => model.prequential.end_input([scorecard]),
            Some(own) => model.prequential.end_input([scorecard, own]),
        }
    }

    /// Scores this input on a card of its own as well, for the [front ends](crate::frontend).
    pub fn score_apart(&mut self, scoring: Scoring) {
        self.own_scorecard = Some(Scorecard::new(self.task(), scoring));
    }

    /// The results on that card.
    pub fn own_summary(&self) -> Option<Summary> {
        Some(self.engine.model.prequential.summary(self.own_scorecard.as_ref()?))
    }

    /// The engine as it stands, for a report in the middle of the input. This copies the columns.
    pub fn engine(&mut self) -> &Engine {
        self.engine.model.schema = self.reader.schema();
        self.engine.skipped_rows = self.skipped_before + self.reader.skipped_rows();
        self.engine
    }

    /// What is predicted, which opening the input may have decided.
    pub fn task(&self) -> Task {
        self.engine.model.task()
    }

    /// The columns that the model had before this input.
    pub(super) fn first_schema(&self) -> &Schema {
        &self.engine.model.schema
    }

    /// The contents of the model's file, with every column that has been read.
    pub(super) fn model_bytes(&self) -> Vec<u8> {
        self.engine.model.to_bytes_with(&self.reader.schema())
    }

    /// Answers a batch with nothing learned or held, and scores the labels that its rows come with.
    /// An alert rate is held over these rows too.
    pub fn score_in_batch(&mut self, batch: &Batch) -> &[Reply] {
        self.engine.begin_review();
        let Engine { model, scorecard, .. } = &mut *self.engine;
        let events = model.prequential.with_batch_activity(batch, &mut self.scored);
        self.replies = model.prequential.score_in_batch(&events, scorecard);
        &self.replies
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
        self.engine.model.schema = self.reader.take_schema();
        self.engine.skipped_rows = self.skipped_before + self.reader.skipped_rows();
    }
}
