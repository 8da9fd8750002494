//! When snapshots are taken, and how a model is replaced by another state.

use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use super::keeper::{REPLACEMENT, cannot_write};
use super::{Keeper, State};
use crate::refusal::{Refusal, Result};
use crate::store::{Reason, Snapshot};
use crate::{Error, note};

/// A snapshot is due when a restart would have this much work to do again,
const MOST_WORK: Duration = Duration::from_secs(2);
/// unless the model would then stand still for more than one part in so many.
const WORK_PER_PAUSE: u32 = 10;
/// A quiet model gets one after this long, if it takes less time than the work that it saves.
const LONGEST_GAP: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Schedule {
    /// The log must stay whole after this event, in case the newest snapshot is damaged.
    pub fallback_event: u64,
    /// When the first event after the newest snapshot came, and the work of learning them all.
    unsaved: Option<(Instant, Duration)>,
    last_pause: Duration,
    writing: Option<JoinHandle<Result<u64, Error>>>,
}

impl Schedule {
    pub fn restart(&mut self, fallback_event: u64, work: Option<Duration>) {
        (self.fallback_event, self.unsaved) = (fallback_event, None);
        work.into_iter().for_each(|work| self.count_work(work));
    }

    pub fn count_work(&mut self, work: Duration) {
        self.unsaved.get_or_insert_with(|| (Instant::now(), Duration::ZERO)).1 += work;
    }

    fn is_due(&self) -> bool {
        self.unsaved.is_some_and(|(since, work)| {
            work >= MOST_WORK.max(WORK_PER_PAUSE * self.last_pause)
                || (since.elapsed() >= LONGEST_GAP && work >= self.last_pause)
        })
    }

    pub fn needs_attention(&self) -> bool {
        self.writing.as_ref().map_or_else(|| self.is_due(), JoinHandle::is_finished)
    }
}

impl Keeper {
    pub(super) fn snapshot_if_due(&mut self) {
        if self.schedule.needs_attention() {
            self.await_snapshot();
            if self.schedule.is_due() {
                self.begin_snapshot(Reason::Routine);
            }
        }
    }

    /// The model stands still while it is copied, and not while the copy is written.
    fn begin_snapshot(&mut self, reason: Reason) -> Option<Snapshot> {
        let (start, snapshots) = (Instant::now(), self.snapshots.clone());
        let (snapshot, bytes) =
            (Snapshot::now(self.latest, reason), self.state.as_ref()?.to_snapshot());
        (self.schedule.last_pause, self.schedule.unsaved) = (start.elapsed(), None);
        self.schedule.writing = Some(thread::spawn(move || {
            snapshots.write(snapshot, &bytes)?;
            snapshots.thin_out().map_err(Error::of)
        }));
        Some(snapshot)
    }

    fn finish_snapshot(&mut self) -> Result<(), Error> {
        let Some(writing) = self.schedule.writing.take() else { return Ok(()) };
        let written = writing.join().unwrap_or_else(|_| Err(Error::of("its writer failed")));
        // The events stay in the log, and the next try comes as if these had been new.
        let retry = |_: &Error| self.schedule.count_work(self.schedule.last_pause);
        self.schedule.fallback_event = written.inspect_err(retry)?;
        Ok(())
    }

    pub(super) fn await_snapshot(&mut self) {
        if let Err(cause) = self.finish_snapshot() {
            note(format_args!("warning: no snapshot of `{}` was taken: {cause}", self.name));
        }
    }

    pub fn take_snapshot(&mut self, reason: Reason) -> Result<Snapshot> {
        self.state()?;
        self.await_snapshot();
        let snapshot = self.begin_snapshot(reason).expect("it has a state");
        self.finish_snapshot().map_err(|cause| cannot_write(&cause))?;
        Ok(snapshot)
    }

    /// Leaves no event to be learned again, which a later release might learn differently.
    pub fn close(&mut self) {
        self.await_snapshot();
        if self.schedule.unsaved.is_some() {
            self.begin_snapshot(Reason::Routine);
            self.await_snapshot();
        }
    }

    /// The newest first, and one for each event.
    pub fn kept_snapshots(&mut self) -> Result<Vec<Snapshot>> {
        self.check_exists()?;
        self.await_snapshot();
        let mut all = self.snapshots.list().map_err(Refusal::unavailable)?;
        all.dedup_by_key(|snapshot| snapshot.event);
        Ok(all)
    }

    pub fn restore(&mut self, event: u64) -> Result<()> {
        let all = self.kept_snapshots()?;
        let snapshot =
            all.into_iter().find(|snapshot| snapshot.event == event).ok_or_else(|| {
                let error = format!("no snapshot after event {event} is kept; list those that are");
                Refusal::new(StatusCode::NOT_FOUND, error)
            })?;
        let bytes = self.snapshots.read(snapshot).map_err(Refusal::unavailable)?;
        let state = State::from_snapshot(&bytes);
        self.replace(state.map_err(|cause| Refusal::new(StatusCode::CONFLICT, cause))?)
    }

    /// Goes on from `state`. The log's entry is what commits it, and no replay can get past that
    /// entry, so the state is written twice.
    pub fn replace(&mut self, state: State) -> Result<()> {
        self.check_exists()?;
        match self.state() {
            Ok(_) => _ = self.take_snapshot(Reason::BeforeReplacement)?,
            Err(_) => self.find_end_of_log().map_err(|cause| cannot_write(&cause))?,
        }
        let bytes = state.to_snapshot();
        for reason in [Reason::Replacement, Reason::Routine] {
            let written = self.snapshots.write(Snapshot::now(self.latest + 1, reason), &bytes);
            written.map_err(|cause| self.fail(&cause))?;
        }
        self.log(REPLACEMENT, crate::now());
        self.commit()?;
        self.state = Some(state);
        self.schedule.restart(self.snapshots.thin_out().unwrap_or_default(), None);
        Ok(())
    }
}
