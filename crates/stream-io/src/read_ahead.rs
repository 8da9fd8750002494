//! Parsing on another thread while the caller learns.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use stream_core::Batch;

use crate::error::{InputError, Result};
use crate::status::{Status, lock};
use crate::{Reader, Schema};

const BATCHES_AHEAD: usize = 4;

/// What [`ReadAhead::next`] came back with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetched {
    /// The batch holds the next rows.
    Rows,
    /// No row arrived in time.
    Idle,
    /// The input has ended.
    End,
}

/// A [`Reader`] that runs a few batches ahead on another thread. It dereferences to its [`Status`].
///
/// Only [`next`](Self::next) ever waits for input. Dropping it does not: the thread ends after its
/// current read.
pub struct ReadAhead {
    /// Batches in order, then `None` or an error.
    filled: Receiver<Result<Option<Batch>>>,
    spare: Sender<Batch>,
    status: Arc<Status>,
    outcome: Option<Result<Fetched>>,
}

impl ReadAhead {
    /// Starts reading.
    pub fn spawn(mut reader: Reader) -> Self {
        let status = Arc::clone(&reader.status);
        let (deliver, filled) = mpsc::channel();
        let (spare, returned) = mpsc::channel();
        thread::spawn(move || {
            let fresh = std::iter::repeat_with(Batch::default).take(BATCHES_AHEAD);
            for mut batch in fresh.chain(returned) {
                let message = reader.fill(&mut batch).map(|more| more.then_some(batch));
                let is_last = !matches!(message, Ok(Some(_)));
                if deliver.send(message).is_err() || is_last {
                    return;
                }
            }
        });
        Self { filled, spare, status, outcome: None }
    }

    /// Swaps `batch` for the next rows, waiting at most `timeout`. Without rows it is left empty.
    pub fn next(&mut self, batch: &mut Batch, timeout: Duration) -> Result<Fetched> {
        batch.clear();
        if let Some(outcome) = &self.outcome {
            return outcome.clone();
        }
        let outcome = match self.filled.recv_timeout(timeout) {
            Ok(Ok(Some(rows))) => {
                // Sending fails only once the thread has read everything.
                self.spare.send(std::mem::replace(batch, rows)).ok();
                return Ok(Fetched::Rows);
            }
            Err(RecvTimeoutError::Timeout) => return Ok(Fetched::Idle),
            Ok(last) => last.map(|_| Fetched::End),
            Err(RecvTimeoutError::Disconnected) => {
                Err(InputError::new("the reading thread stopped before the end of the input"))
            }
        };
        self.outcome.insert(outcome).clone()
    }

    /// The schema itself if the input has ended, which spares a copy of a wide one, and else a copy.
    pub fn take_schema(&mut self) -> Schema {
        if self.outcome.is_some() {
            std::mem::take(&mut lock(&self.status.schema))
        } else {
            self.schema()
        }
    }
}

impl Deref for ReadAhead {
    type Target = Status;

    fn deref(&self) -> &Status {
        &self.status
    }
}
