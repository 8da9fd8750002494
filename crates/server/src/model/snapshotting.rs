//! When snapshots are taken, and the thread that writes one.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::state::State;
use crate::error::Error;
use crate::store::{Snapshot, Snapshots};

/// A snapshot is due when a restart would have this much work to do again,
const MOST_WORK: Duration = Duration::from_secs(2);
/// unless the model would then stand still for more than one part in so many.
const WORK_PER_PAUSE: u32 = 10;
/// A quiet model gets one after this long, if it takes less time than the work that it saves.
const LONGEST_GAP: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Snapshotter {
    /// The log must stay whole after this event, in case the newest snapshot is damaged.
    pub fallback_event: u64,
    /// When the first event after the newest snapshot came, and the work of learning them all.
    unsaved: Option<(Instant, Duration)>,
    pub last_pause: Duration,
    writing: Option<JoinHandle<Result<u64, Error>>>,
}

impl Snapshotter {
    pub fn restart(&mut self, fallback_event: u64, work: Option<Duration>) {
        (self.fallback_event, self.unsaved) = (fallback_event, None);
        work.into_iter().for_each(|work| self.count_work(work));
    }

    pub fn count_work(&mut self, work: Duration) {
        self.unsaved.get_or_insert_with(|| (Instant::now(), Duration::ZERO)).1 += work;
    }

    pub fn has_unsaved_events(&self) -> bool {
        self.unsaved.is_some()
    }

    pub fn is_due(&self) -> bool {
        self.unsaved.is_some_and(|(since, work)| {
            work >= MOST_WORK.max(WORK_PER_PAUSE * self.last_pause)
                || (since.elapsed() >= LONGEST_GAP && work >= self.last_pause)
        })
    }

    pub fn needs_attention(&self) -> bool {
        self.writing.as_ref().map_or_else(|| self.is_due(), JoinHandle::is_finished)
    }

    /// The model stands still while it is copied, and not while the copy is packed and written.
    pub fn begin(&mut self, snapshots: Snapshots, snapshot: Snapshot, state: &State) {
        let start = Instant::now();
        let draft = state.draft_snapshot();
        (self.last_pause, self.unsaved) = (start.elapsed(), None);
        self.writing = Some(thread::spawn(move || {
            snapshots.write(snapshot, &draft.into_bytes())?;
            Ok(snapshots.thin_out()?)
        }));
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        let Some(writing) = self.writing.take() else { return Ok(()) };
        let written = writing.join().unwrap_or_else(|_| Err(Error::of("its writer failed")));
        // The events stay in the log, and the next try comes as if these had been new.
        let retry = |_: &Error| self.count_work(self.last_pause);
        self.fallback_event = written.inspect_err(retry)?;
        Ok(())
    }
}
