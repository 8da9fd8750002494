//! What every format gives once it is open.

use stream_core::Batch;

use crate::Schema;
use crate::error::Result;
use crate::label_survey::LabelSurvey;

/// Why parsing stopped.
pub(crate) enum Stop {
    /// The batch is full, or nothing more is at hand.
    Paused,
    Ended,
}

/// The rows of an open input.
pub(crate) trait Rows: Send {
    /// Adds the rows that are at hand, without waiting. A bad row is passed over, leaves no trace
    /// in the schema or the batch, and is returned as the error.
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop>;

    /// Shows `survey` the first labels, without waiting and without using up their rows.
    fn survey_labels(&mut self, schema: &Schema, survey: &mut LabelSurvey);

    /// Waits until there is more to parse.
    fn wait(&mut self) -> Result<()>;
}

pub(crate) struct Opened {
    pub(crate) rows: Box<dyn Rows>,
    /// The format, in words.
    pub(crate) format: String,
    /// What the count of progress will reach.
    pub(crate) total: Option<u64>,
}

/// Batches stay small enough for a core's cache.
#[inline]
pub(crate) fn is_full(batch: &Batch) -> bool {
    batch.len() >= 2048 || batch.feature_count() >= 1 << 15
}
