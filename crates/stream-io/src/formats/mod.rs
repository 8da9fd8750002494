//! The formats, and the choice among them.

mod arff;
mod cells;
mod csv;
mod jsonl;
mod libsvm;
mod numbered;
#[cfg(feature = "parquet")]
mod parquet;
mod sniff;
mod text;
mod vw;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use stream_core::Batch;

use crate::Schema;
use crate::context::Context;
use crate::error::Result;
use crate::label_survey::LabelSurvey;
use crate::source::{Content, Source};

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

    fn take_warning(&mut self) -> Option<String> {
        None
    }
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
fn is_full(batch: &Batch) -> bool {
    batch.len() >= 2048 || batch.feature_count() >= 1 << 15
}

pub(crate) fn open(
    source: Source,
    name: &str,
    context: &mut Context<'_>,
    done: &Arc<AtomicU64>,
) -> Result<Opened> {
    let total = source.size();
    match source.decode(context.options, Arc::clone(done))? {
        Content::Text(lines) => Ok(Opened { total, ..text::open(lines, name, context)? }),
        #[cfg(feature = "parquet")]
        Content::Parquet(file) => parquet::open(file, context, Arc::clone(done)),
        #[cfg(not(feature = "parquet"))]
        Content::Parquet(_file) => Err(crate::InputError::new(
            "this build leaves Parquet out; use one with the default features, or convert the file to CSV",
        )),
    }
}
