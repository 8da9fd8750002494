//! What has changed in the rows that an engine has had.

use eval::Review;

use super::{Engine, Reading};
use crate::Change;

impl Engine {
    /// The changes found in this engine's rows, the oldest first, if it is
    /// [watching](super::Options::changes).
    pub fn changes(&self) -> Option<Vec<Change>> {
        let cohorts = self.scorecard.review().map(Review::cohorts);
        Change::all(&self.model.prequential, &self.model.schema, self.earlier_rows(), cohorts)
    }

    /// Starts or stops watching for changes.
    pub fn watch_changes(&mut self, is_watching: bool) {
        self.options.changes = Some(is_watching);
        self.model.prequential.set_watching(is_watching);
        self.review_while_watching();
    }

    pub(super) fn review_while_watching(&mut self) {
        if self.model.prequential.watch().is_some() {
            self.begin_review();
        } else {
            self.scorecard.end_review();
        }
    }

    pub(super) fn begin_review(&mut self) {
        self.scorecard.begin_review(self.model.task(), self.model.prequential.recent_rows());
    }

    /// The rows that the model had before this engine.
    fn earlier_rows(&self) -> u64 {
        self.model.prequential.rows_seen().saturating_sub(self.rows())
    }
}

impl Reading<'_> {
    /// Runs a batch, and returns what it showed to have changed, one column at a time.
    pub fn watch(&mut self, batch: &stream_core::Batch) -> Vec<Change> {
        let made = |engine: &Engine| engine.model.prequential.watch().map_or(0, |own| own.made());
        let before = made(self.engine);
        self.run(batch, 0..batch.len());
        let Some(watch) = self.engine.model.prequential.watch().filter(|own| own.made() > before)
        else {
            return Vec::new();
        };
        let (schema, earlier_rows) = (self.schema(), self.engine.earlier_rows());
        let news = watch.findings().filter(|finding| finding.number > before);
        news.map(|finding| Change::of(vec![finding], &schema, earlier_rows)).collect()
    }
}
