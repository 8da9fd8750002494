//! Where the lines of predictions go, and how a draft of them becomes the table.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use driftline::eval::Reply;
use driftline::frontend::{PredictionLines, WholeFile};
use driftline::{Batch, Reading, Written};

use crate::answer_columns::AnswerColumns;
use crate::feed::Feed;
use crate::interrupt::Interrupted;
use crate::outlet::{LACKS_PREDICTIONS, Outlet};
use crate::outputs::{self, is_stream};

pub struct Predictions {
    /// Nothing if a finished job is resumed, and its draft is gone.
    outlet: Option<Outlet>,
    path: PathBuf,
    lines: PredictionLines,
    /// Where the draft is, if it must outlast a crash.
    kept_draft: Option<PathBuf>,
    pub written: Written,
    /// Whether a file has failed to take some of them.
    pub are_lost: bool,
}

impl Predictions {
    /// Goes on after those that are `written`. A job says where it keeps a `draft`.
    pub fn create(
        path: &Path,
        feed: &Feed<Reading<'_>>,
        columns: AnswerColumns,
        (written, draft): (Written, Option<PathBuf>),
    ) -> Result<Self> {
        let mut lines = PredictionLines::new(&feed.reader, path, columns.all_probabilities)?;
        lines.rows = written.rows;
        if lines.is_draft() && (!is_stream(path) || path.is_dir()) {
            WholeFile::open(path)?;
        }
        let kept_draft = draft.filter(|_| lines.is_draft());
        let open = |path: &Path| Outlet::open(path, written.bytes, &feed.interrupts).map(Some);
        let outlet = match &kept_draft {
            Some(draft) if written.bytes > 0 && !draft.exists() => Ok(None),
            Some(draft) => open(draft),
            None if lines.is_draft() => Ok(Some(Outlet::File(tempfile::tempfile()?))),
            None => open(path),
        };
        let outlet = outlet.with_context(|| format!("cannot write {}", path.display()))?;
        let path = path.to_owned();
        let mut predictions = Self { outlet, path, lines, kept_draft, written, are_lost: false };
        if written.bytes == 0 {
            predictions.send(predictions.lines.header())?;
        }
        Ok(predictions)
    }

    /// Writes the answers to the batch's rows from position `first` on, and sends them on at once.
    pub fn write(
        &mut self,
        batch: &Batch,
        first: usize,
        replies: &[Reply],
        classes: &[String],
    ) -> Result<()> {
        if replies.is_empty() {
            return Ok(());
        }
        let text = self.lines.of(batch, first, replies, classes);
        self.written.rows = self.lines.rows;
        self.send(text)
    }

    fn send(&mut self, text: Vec<u8>) -> Result<()> {
        self.written.bytes += text.len() as u64;
        let outlet = self.outlet.as_mut().ok_or_else(|| anyhow!(LACKS_PREDICTIONS));
        let sent = outlet.and_then(|outlet| outlet.write(text));
        self.judge(sent)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.judge(self.outlet.iter().try_for_each(Outlet::sync))
    }

    /// Puts the table in place, if its lines have gone to a draft that has them all.
    pub fn publish(&mut self) -> Result<()> {
        let is_due = self.lines.is_draft() && !self.are_lost;
        let Some(Outlet::File(draft)) = self.outlet.as_mut().filter(|_| is_due) else {
            return Ok(());
        };
        let mut draft = match &self.kept_draft {
            Some(path) => File::open(path)?,
            None => draft.rewind().and_then(|()| draft.try_clone())?,
        };
        if !is_stream(&self.path) {
            let file = WholeFile::open(&self.path);
            let written = file.and_then(|it| it.write_with(|out| self.lines.publish(draft, out)));
            self.are_lost = written.is_err();
            return Ok(written?);
        }
        let written = match outputs::is_dash(&self.path) {
            true => self.lines.publish(&mut draft, io::stdout()),
            false => File::create(&self.path).and_then(|out| self.lines.publish(&mut draft, out)),
        };
        self.judge(written.map_err(Into::into))
    }

    pub fn discard_draft(&self) {
        self.kept_draft.as_ref().map(fs::remove_file);
    }

    fn judge(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !error.is::<Interrupted>() => {
                self.are_lost |= !crate::console::is_closed_pipe(&error);
                Err(error.context(format!("cannot write {}", self.path.display())))
            }
            outcome => outcome,
        }
    }
}
