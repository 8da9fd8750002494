//! Keeps a model in memory equal to its log on disk.
//!
//! Events are learned first, so that they can be logged with their answers. If they then cannot be
//! committed, or the learner panics, the model is dropped and recovered from the disk.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use driftline::Time;
use serde_json::Value;

use super::State;
use super::snapshotting::Schedule;
use crate::refusal::{Refusal, Result};
use crate::store::{Entry, Snapshots, Store};
use crate::wire::Kind;
use crate::{Error, note};

/// The kinds of entry that no client sends: time has ended waits, or the state was replaced.
pub(super) const EXPIRY: &str = "expiry";
pub(super) const REPLACEMENT: &str = "replacement";

/// After a failure nothing is tried for this long, as each try may cost a recovery.
const REST: Duration = Duration::from_secs(1);
/// The log is trimmed when this many events are over, which is cheaper than at every commit.
const TRIMMED_AT_ONCE: u64 = 1000;

pub struct Keeper {
    pub name: String,
    pub key: i64,
    pub(super) has_changed: bool,
    pub(super) store: Arc<Store>,
    pub(super) snapshots: Snapshots,
    pub(super) first_settings: String,
    pub(super) state: Option<State>,
    /// The numbers of the first and the last event on disk.
    pub(super) oldest: u64,
    pub(super) latest: u64,
    pub(super) schedule: Schedule,
    pub(super) last_commit: Duration,
    uncommitted: Vec<Entry>,
    failure: Option<(Instant, Refusal)>,
    is_deleted: bool,
    last_arrival: Time,
}

impl Keeper {
    /// A model that is recovered when it is first needed.
    pub fn new(store: Arc<Store>, key: i64, name: String, first_settings: String) -> Self {
        Self {
            name,
            key,
            has_changed: false,
            snapshots: store.snapshots(key),
            store,
            first_settings,
            state: None,
            oldest: 1,
            latest: 0,
            schedule: Schedule::default(),
            last_commit: Duration::ZERO,
            uncommitted: Vec::new(),
            failure: None,
            is_deleted: false,
            last_arrival: crate::now(),
        }
    }

    pub fn state(&mut self) -> Result<&mut State> {
        self.check_exists()?;
        if self.state.is_none() {
            let recovered = self.recover().map_err(|cause| {
                note(format_args!("error: cannot recover `{}`: {cause}", self.name));
                Refusal::unavailable(format!(
                    "this model cannot be recovered: {cause}. Go back to a snapshot, put a model \
                     file in its place, or delete it"
                ))
            });
            self.state = Some(recovered?);
        }
        Ok(self.state.as_mut().expect("it has just been recovered"))
    }

    pub(super) fn check_exists(&self) -> Result<()> {
        if self.is_deleted { Err(Refusal::no_model(&self.name)) } else { Ok(()) }
    }

    fn check_rested(&self) -> Result<()> {
        let recent = self.failure.as_ref().filter(|(since, _)| since.elapsed() < REST);
        recent.map_or(Ok(()), |(_, refusal)| Err(refusal.clone()))
    }

    /// The server's clock, which for one model never steps back.
    fn arrival(&mut self) -> Time {
        let now = crate::now();
        if now.unix_micros() > self.last_arrival.unix_micros() {
            self.last_arrival = now;
        }
        self.last_arrival
    }

    /// The answer to a body of events, which must not be sent before they are committed.
    pub(super) fn take(&mut self, wanted: Option<Kind>, body: &Bytes) -> Result<Bytes> {
        self.check_rested()?;
        if let Err(refusal) = self.state() {
            self.failure = Some((Instant::now(), refusal.clone()));
            return Err(refusal);
        }
        let (now, start) = (self.arrival(), Instant::now());
        let state = self.state.as_mut().expect("it has just been checked");
        let answer = state.take(wanted, body, now, &mut self.uncommitted)?;
        self.schedule.count_work(start.elapsed());
        Ok(answer)
    }

    pub(super) fn uncommitted(&self) -> usize {
        self.uncommitted.len()
    }

    fn is_overdue(&self, now: Time) -> bool {
        self.state.as_ref().is_some_and(|state| state.live.is_overdue(now))
    }

    pub(super) fn has_chores(&self) -> bool {
        self.is_overdue(crate::now()) || (self.state.is_some() && self.schedule.needs_attention())
    }

    /// Ends the waits that have run out, unless events have just done so.
    pub(super) fn end_waits(&mut self) {
        let now = self.arrival();
        if self.uncommitted.is_empty() && self.is_overdue(now) && self.check_rested().is_ok() {
            let start = Instant::now();
            self.state.iter_mut().for_each(|state| state.live.advance(now));
            self.schedule.count_work(start.elapsed());
            self.log(EXPIRY, now);
        }
    }

    pub(super) fn log(&mut self, kind: &'static str, time: Time) {
        self.uncommitted.push(Entry { received: time.unix_micros(), kind, exchange: None });
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        let entries = std::mem::take(&mut self.uncommitted);
        if entries.is_empty() {
            return Ok(());
        }
        let latest = self.latest + entries.len() as u64;
        let oldest = (latest + 1)
            .saturating_sub(self.store.kept_events)
            .min(self.schedule.fallback_event + 1)
            .min(self.oldest + TRIMMED_AT_ONCE + 2 * entries.len() as u64);
        let oldest = Some(oldest).filter(|&oldest| oldest >= self.oldest + TRIMMED_AT_ONCE);
        self.has_changed = true;
        let start = Instant::now();
        let appended = self.store.database.append(self.key, self.latest + 1, entries, oldest);
        self.last_commit = start.elapsed();
        appended.map_err(|cause| self.fail(&cause))?;
        (self.oldest, self.latest) = (oldest.unwrap_or(self.oldest), latest);
        if self.failure.take().is_some() {
            note(format_args!("`{}` is taking events again", self.name));
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, cause: &Error) -> Refusal {
        if self.failure.is_none() {
            note(format_args!("error: cannot write the events of `{}`: {cause}", self.name));
        }
        self.distrust_memory();
        let refusal = cannot_write(cause);
        self.failure = Some((Instant::now(), refusal.clone()));
        refusal
    }

    pub(super) fn distrust_memory(&mut self) {
        (self.state, self.has_changed) = (None, true);
        self.uncommitted.clear();
    }

    pub(super) fn status(&mut self) -> Result<Value> {
        self.state()?;
        Ok(self.state.as_ref().expect("it has just been checked").status(&self.name, self.latest))
    }

    pub fn delete(&mut self) -> Result<()> {
        self.check_exists()?;
        self.store.database.delete(self.key).map_err(|cause| cannot_write(&cause))?;
        self.await_snapshot();
        self.distrust_memory();
        self.is_deleted = true;
        Ok(())
    }
}

pub fn cannot_write(cause: &Error) -> Refusal {
    Refusal::unavailable(format!(
        "the server cannot write to its disk ({cause}); make room, and retry"
    ))
}
