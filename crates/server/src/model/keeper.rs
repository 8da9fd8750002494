//! Keeps a model in memory equal to its log on disk.
//!
//! Events are learned first, so that they can be logged with their answers. If they then cannot be
//! committed, or the learner panics, the model is dropped and loaded again from the disk.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use bytes::Bytes;
use driftline::Time;
use serde_json::Value;

use super::budget::Budget;
use super::drawing::Drawing;
use super::entries::{EVICTION, EXPIRY};
use super::loading;
use super::snapshotting::Snapshotter;
use super::state::{State, Unloadable};
use crate::error::Error;
use crate::limits::MB;
use crate::process::{note, now};
use crate::refusal::{Refusal, Result};
use crate::settings::Settings;
use crate::store::{Entry, Reason, Snapshot, Snapshots, Store};
use crate::subscription::Link;
use crate::wire::Kind;

/// After a failure nothing is tried for this long, as each try may cost a load.
const REST: Duration = Duration::from_secs(1);
/// A challenger has no client to ask for it again, and is loaded again after this long.
const CHALLENGER_REST: Duration = Duration::from_secs(10);
/// The log is trimmed when this many events are over, which is cheaper than at every commit.
const TRIMMED_AT_ONCE: u64 = 1000;
/// The manifest follows the log at this pace, so that the loss of its latest events shows.
const MANIFEST_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Champion {
    pub key: i64,
    /// The number of its latest event on disk.
    pub latest: Arc<AtomicU64>,
}

pub struct Keeper {
    pub name: String,
    pub key: i64,
    /// The name of its champion, and that model unless a recovery has lost it.
    pub shadow_of: Option<String>,
    pub champion: Option<Champion>,
    budget: Arc<Budget>,
    pub(super) has_changed: bool,
    pub(super) store: Arc<Store>,
    pub(super) snapshots: Snapshots,
    pub(super) first_settings: String,
    pub(super) state: Option<State>,
    /// The numbers of the first and the last event on disk.
    oldest: u64,
    pub(super) latest: u64,
    /// The same, for its challengers.
    pub(super) published: Arc<AtomicU64>,
    pub(super) snapshotter: Snapshotter,
    /// Whether a replacement of this process has written snapshots and not committed them.
    pub(super) is_replacing: bool,
    pub(super) last_commit: Duration,
    /// Whether there have been commits since the manifest was written, and when it next may be.
    is_manifest_stale: bool,
    next_manifest: Instant,
    pub(super) uncommitted: Vec<Entry>,
    failure: Option<(Instant, Refusal)>,
    is_deleted: bool,
    pub(super) is_closed: bool,
    last_arrival: Time,
    /// Nothing until its topics have been tried.
    pub(super) link: Option<Link>,
}

impl Keeper {
    /// A model that is loaded when it is first needed.
    pub fn new(
        (store, budget): (Arc<Store>, Arc<Budget>),
        key: i64,
        name: String,
        first_settings: String,
    ) -> Self {
        Self {
            name,
            key,
            shadow_of: Settings::parse(first_settings.as_bytes()).ok().and_then(|it| it.shadow_of),
            champion: None,
            budget,
            has_changed: false,
            snapshots: store.snapshots(key),
            store,
            first_settings,
            state: None,
            oldest: 1,
            latest: 0,
            published: Arc::default(),
            snapshotter: Snapshotter::default(),
            is_replacing: false,
            last_commit: Duration::ZERO,
            is_manifest_stale: false,
            next_manifest: Instant::now(),
            uncommitted: Vec::new(),
            failure: None,
            is_deleted: false,
            is_closed: false,
            last_arrival: now(),
            link: None,
        }
    }

    pub fn state(&mut self) -> Result<&mut State> {
        self.check_exists()?;
        self.load().map_err(|why| {
            note(format_args!("error: cannot load `{}`: {why}", self.name));
            Refusal::unavailable(format!("this model cannot be loaded: {why}"))
        })?;
        Ok(self.state.as_mut().expect("it has just been loaded"))
    }

    pub(super) fn load(&mut self) -> Result<(), Unloadable> {
        if self.state.is_some() {
            return Ok(());
        }
        self.find_end_of_log()?;
        let loaded = loading::load(&self.store, self.key, &self.name, &self.first_settings);
        let is_newer = matches!(loaded, Err(Unloadable::Newer(_)));
        if !is_newer && !matches!(self.snapshots.manifest(), Ok(Some(_))) {
            self.store.update_manifest(self.key);
        }
        let (state, work) = loaded?;
        self.snapshotter.restart(self.snapshots.fallback_event().unwrap_or_default(), work);
        self.state = Some(state);
        Ok(())
    }

    /// Also takes the snapshots of a replacement that was never committed out of the way.
    pub(super) fn find_end_of_log(&mut self) -> Result<(), Unloadable> {
        self.await_snapshot();
        (self.oldest, self.latest) = self.store.database.reader()?.logged(self.key)?.into_inner();
        self.published.store(self.latest, Ordering::SeqCst);
        // The one whose name shows what they are goes last.
        for &snapshot in Snapshot::uncommitted(&self.snapshots.list()?, self.latest).iter().rev() {
            if self.is_replacing {
                self.snapshots.remove(snapshot)?;
                continue;
            }
            if let Err(newer @ Unloadable::Newer(_)) =
                State::from_snapshot(&self.snapshots.read(snapshot)?)
            {
                return Err(newer);
            }
            let kept = self.snapshots.set_aside(snapshot, "uncommitted")?;
            note(format_args!(
                "warning: a replacement of `{}` was never committed, and is kept as {}",
                self.name,
                kept.display()
            ));
        }
        self.is_replacing = false;
        Ok(())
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
        let now = now();
        if now.unix_micros() > self.last_arrival.unix_micros() {
            self.last_arrival = now;
        }
        self.last_arrival
    }

    /// Its state, if it can take events.
    pub(super) fn ready(&mut self) -> Result<&mut State> {
        self.check_rested()?;
        if let Err(refusal) = self.state() {
            self.failure = Some((Instant::now(), refusal.clone()));
            return Err(refusal);
        }
        self.state()
    }

    /// The number of its champion's latest event.
    pub(super) fn end_of_champion(&self) -> u64 {
        self.champion.as_ref().map_or(0, |champion| champion.latest.load(Ordering::SeqCst))
    }

    /// The answer to a body of events, which must not be sent before they are committed.
    pub(super) fn take(&mut self, wanted: Option<Kind>, body: &Bytes) -> Result<Bytes> {
        self.ready()?;
        let (now, start) = (self.arrival(), Instant::now());
        let state = self.state.as_mut().expect("it has just been checked");
        let answer = state.take(wanted, body, now, &mut self.uncommitted)?;
        self.snapshotter.count_work(start.elapsed());
        Ok(answer)
    }

    /// A challenger may be behind, so its waits end by the times in its champion's log. So may a model
    /// with topics, whose labels may be there.
    fn is_overdue(&self, now: Time) -> bool {
        let is_caught_up = |state: &State| {
            state.settings.topics.as_ref().is_none_or(Vec::is_empty)
                || self.link.as_ref().is_some_and(|link| link.is_caught_up)
        };
        self.shadow_of.is_none()
            && self.state.as_ref().is_some_and(|it| it.live.is_overdue(now) && is_caught_up(it))
    }

    /// The bytes that its waiting rows may take, if they take more.
    fn exceeded_allowance(&self) -> Option<usize> {
        let state = self.state.as_ref()?;
        let (held, own) = (state.waiting_bytes(), state.settings.max_waiting_mb);
        let own = own.map_or(usize::MAX, |megabytes| MB.saturating_mul(megabytes.get() as usize));
        let shared = self.budget.allowance(self.key, held.min(own));
        Some(own.min(shared)).filter(|&allowance| held > allowance)
    }

    /// What the others hold decides this, so it is logged.
    pub(super) fn keep_to_budget(&mut self) {
        let Some(allowance) = self.exceeded_allowance() else { return };
        // A little more goes, so that the next row does not need another eviction.
        let (start, bytes) = (Instant::now(), allowance - allowance / 256);
        self.state.iter_mut().for_each(|state| state.evict_down_to(bytes));
        self.snapshotter.count_work(start.elapsed());
        let now = self.arrival();
        self.note(EVICTION, now, Some(bytes.to_string()));
    }

    pub(super) fn has_chores(&self) -> bool {
        let is_due = self.snapshotter.needs_attention() || self.is_manifest_due();
        let has_rested = |(since, _): &(Instant, Refusal)| since.elapsed() > CHALLENGER_REST;
        match self.state {
            Some(_) => {
                is_due
                    || self.is_overdue(now())
                    || self.events_behind() > 0
                    || self.exceeded_allowance().is_some()
            }
            None => self.champion.is_some() && self.failure.as_ref().is_none_or(has_rested),
        }
    }

    /// Ends the waits that have run out, unless events have just done so.
    pub(super) fn end_waits(&mut self) {
        let now = self.arrival();
        if self.uncommitted.is_empty() && self.is_overdue(now) && self.check_rested().is_ok() {
            let start = Instant::now();
            self.state.iter_mut().for_each(|state| state.live.advance(now));
            self.snapshotter.count_work(start.elapsed());
            self.note(EXPIRY, now, None);
        }
    }

    /// Adds to the log what no client has sent.
    pub(super) fn note(&mut self, kind: &'static str, time: Time, event: Option<String>) {
        let (received, event) = (time.unix_micros(), event.map(Bytes::from));
        self.uncommitted.push(Entry { received, kind, event, answer: None });
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        let entries = std::mem::take(&mut self.uncommitted);
        if entries.is_empty() {
            return Ok(());
        }
        let latest = self.latest + entries.len() as u64;
        let oldest = (latest + 1)
            .saturating_sub(self.store.kept_events)
            .min(self.snapshotter.fallback_event + 1)
            .min(self.first_unpublished())
            .min(self.oldest + TRIMMED_AT_ONCE + 2 * entries.len() as u64);
        let oldest = Some(oldest).filter(|&oldest| oldest >= self.oldest + TRIMMED_AT_ONCE);
        self.has_changed = true;
        let start = Instant::now();
        let appended = self.store.database.append(self.key, self.latest + 1, entries, oldest);
        self.last_commit = start.elapsed();
        appended.map_err(|cause| self.fail(&cause))?;
        (self.oldest, self.latest) = (oldest.unwrap_or(self.oldest), latest);
        self.published.store(latest, Ordering::SeqCst);
        self.is_manifest_stale = true;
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
        let refusal = Refusal::cannot_write(cause);
        self.failure = Some((Instant::now(), refusal.clone()));
        refusal
    }

    pub(super) fn distrust_memory(&mut self) {
        (self.state, self.has_changed) = (None, true);
        self.uncommitted.clear();
        self.budget.allowance(self.key, 0);
    }

    pub(super) fn status(&mut self) -> Result<Value> {
        self.state()?;
        // One that cannot go on says how far behind it is.
        self.catch_up().ok();
        let (name, latest) = (self.name.clone(), self.latest);
        let mut status = self.state()?.status(&name, latest);
        if let Some(comparison) = self.comparison() {
            status["comparison"] = comparison;
        }
        self.add_kafka_to(&mut status);
        Ok(status)
    }

    /// Its report, as it was drawn not long ago, with the warnings that only a server has.
    pub fn report_sections(&mut self) -> Result<Vec<report::Section>> {
        let event = self.latest;
        let state = self.state()?;
        let drawing = state.drawing.take().filter(|drawing| !drawing.is_stale(event));
        let drawing =
            drawing.unwrap_or_else(|| Drawing::of(state.live.engine(), &state.warnings(), event));
        Ok(state.drawing.insert(drawing).sections.clone())
    }

    /// The settings that it was created with are no difference, as an application sends those at
    /// each start, whatever has been changed since.
    pub fn difference_from(
        &mut self,
        first: &Settings,
        whole: &Settings,
    ) -> Result<Option<String>> {
        let difference = self.state()?.settings.difference(whole);
        let own = Settings::parse(self.first_settings.as_bytes());
        Ok(difference.filter(|_| !own.is_ok_and(|own| own == *first)))
    }

    pub fn delete(&mut self) -> Result<()> {
        self.check_exists()?;
        self.store.database.delete(self.key).map_err(Refusal::cannot_write)?;
        self.await_snapshot();
        self.distrust_memory();
        self.is_deleted = true;
        Ok(())
    }

    fn is_manifest_due(&self) -> bool {
        self.is_manifest_stale && self.next_manifest <= Instant::now()
    }

    pub(super) fn update_manifest(&mut self) {
        self.store.update_manifest(self.key);
        (self.is_manifest_stale, self.next_manifest) = (false, Instant::now() + MANIFEST_INTERVAL);
    }

    pub(super) fn save_what_is_due(&mut self) {
        if self.is_manifest_due() {
            self.update_manifest();
        }
        if self.snapshotter.needs_attention() {
            self.await_snapshot();
            if self.snapshotter.is_due() {
                self.begin_snapshot(Reason::Routine);
            }
        }
    }

    fn begin_snapshot(&mut self, reason: Reason) -> Snapshot {
        let snapshot = Snapshot::now(self.latest, reason);
        if let Some(state) = &self.state {
            self.snapshotter.begin(self.snapshots.clone(), snapshot, state);
        }
        snapshot
    }

    fn await_snapshot(&mut self) {
        if let Err(cause) = self.snapshotter.finish() {
            note(format_args!("warning: no snapshot of `{}` was taken: {cause}", self.name));
        }
    }

    pub fn take_snapshot(&mut self, reason: Reason) -> Result<Snapshot> {
        self.state()?;
        self.await_snapshot();
        let snapshot = self.begin_snapshot(reason);
        self.snapshotter.finish().map(|()| snapshot).map_err(Refusal::cannot_write)
    }

    /// Waits for the snapshot that is being written, unless the model has been deleted.
    pub fn settle(&mut self) -> Result<()> {
        self.check_exists()?;
        self.await_snapshot();
        Ok(())
    }

    /// The newest first.
    pub(super) fn kept_snapshots(&mut self) -> Result<Vec<Snapshot>> {
        self.settle()?;
        self.snapshots.list().map_err(Refusal::unavailable)
    }

    /// One for each event, the newest first. It does not wait for one that is being written.
    pub fn listed_snapshots(&self) -> Result<Vec<Snapshot>> {
        let mut all = self.snapshots.list().map_err(Refusal::unavailable)?;
        all.sort_by_key(|snapshot| Reverse((snapshot.event, snapshot.reason == Reason::Requested)));
        all.dedup_by_key(|snapshot| snapshot.event);
        Ok(all)
    }

    /// Lets a requested snapshot go, at once or when the model no longer falls back on it.
    pub fn release_snapshot(&mut self, event: u64) -> Result<()> {
        let mut requested = self.kept_snapshots()?;
        requested.retain(|one| (one.event, one.reason) == (event, Reason::Requested));
        if requested.is_empty() {
            let error =
                format!("no snapshot was requested after event {event}; list those that were");
            return Err(Refusal::new(StatusCode::NOT_FOUND, error));
        }
        let released = requested.into_iter().try_for_each(|one| self.snapshots.release(one));
        self.snapshotter.fallback_event =
            released.and_then(|()| self.snapshots.thin_out()).map_err(Refusal::cannot_write)?;
        Ok(())
    }

    /// Leaves no event to be learned again, which a later release might learn differently.
    pub fn close(&mut self) {
        self.is_closed = true;
        self.await_snapshot();
        if self.snapshotter.has_unsaved_events() {
            self.begin_snapshot(Reason::Routine);
            self.await_snapshot();
        }
        if self.is_manifest_stale {
            self.update_manifest();
        }
    }
}
