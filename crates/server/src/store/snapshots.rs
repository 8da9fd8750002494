//! One model's folder: its snapshots, named `EVENT-SECONDS-REASON.snapshot`, and its manifest.

use std::fs;
use std::io;
use std::path::PathBuf;

use driftline::Time;
use driftline::frontend::WholeFile;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::folder::{move_file, names_in, sync_parent, unused};
use super::reader::Stamp;
use crate::error::Error;
use crate::process::now;

const MANIFEST: &str = "model.json";

/// What shows whether a database is this model's, and what a recovery needs without one. Older
/// folders lack it, and an operator may write one with only the name.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    /// Those that it was created with.
    pub settings: Option<serde_json::Value>,
    /// The events of its newest snapshot and of its latest commit, when this was written.
    #[serde(default)]
    pub events: Vec<Stamp>,
}

/// Why a snapshot was taken: to keep restarts short, on request, or around a replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Routine,
    Requested,
    BeforeReplacement,
    Replacement,
}

/// A state to which a model can go back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Snapshot {
    /// The number of the last event that it includes.
    pub event: u64,
    /// When it was taken, in UTC.
    #[schema(value_type = String)]
    pub time: Time,
    pub reason: Reason,
}

impl Snapshot {
    pub fn now(event: u64, reason: Reason) -> Self {
        let micros = now().unix_micros() / 1_000_000 * 1_000_000;
        Self { event, time: Time::from_unix_micros(micros).expect("it is now"), reason }
    }

    /// Those of a replacement that was not committed to a log that ends at `last_logged`.
    pub fn uncommitted(newest_first: &[Self], last_logged: u64) -> &[Self] {
        let ahead = &newest_first[..newest_first.partition_point(|one| one.event > last_logged)];
        let is_next =
            |one: &Self| (one.event, one.reason) == (last_logged + 1, Reason::Replacement);
        if ahead.first().is_some_and(is_next) { ahead } else { &[] }
    }

    fn seconds(self) -> i64 {
        self.time.unix_micros() / 1_000_000
    }

    fn file_name(self) -> String {
        let reason = serde_json::json!(self.reason);
        format!(
            "{}-{}-{}.snapshot",
            self.event,
            self.seconds(),
            reason.as_str().unwrap_or_default()
        )
    }

    fn named(file_name: &str) -> Option<Self> {
        let mut parts = file_name.strip_suffix(".snapshot")?.splitn(3, '-');
        Some(Self {
            event: parts.next()?.parse().ok()?,
            time: Time::from_unix_micros(
                parts.next()?.parse::<i64>().ok()?.checked_mul(1_000_000)?,
            )?,
            reason: serde_json::from_value(parts.next()?.into()).ok()?,
        })
    }
}

#[derive(Clone)]
pub struct Snapshots {
    folder: PathBuf,
}

impl Snapshots {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The newest first.
    pub fn list(&self) -> io::Result<Vec<Snapshot>> {
        let names = names_in(&self.folder)?;
        let mut all: Vec<_> = names.iter().filter_map(|name| Snapshot::named(name)).collect();
        all.sort_by_key(|snapshot| std::cmp::Reverse((snapshot.event, snapshot.reason)));
        Ok(all)
    }

    pub fn read(&self, snapshot: Snapshot) -> io::Result<Vec<u8>> {
        let path = self.folder.join(snapshot.file_name());
        let named = |cause| io::Error::other(format!("cannot read {}: {cause}", path.display()));
        fs::read(&path).map_err(named)
    }

    pub fn write(&self, snapshot: Snapshot, bytes: &[u8]) -> Result<(), Error> {
        if self.list()?.is_empty() {
            fs::create_dir_all(&self.folder)?;
            self.folder.ancestors().take(2).for_each(sync_parent);
        }
        let file = WholeFile::open(&self.folder.join(snapshot.file_name()));
        file.and_then(|file| file.write(bytes)).map_err(Error::of)
    }

    pub fn remove(&self, snapshot: Snapshot) -> io::Result<()> {
        fs::remove_file(self.folder.join(snapshot.file_name()))
    }

    /// Makes it a routine one, which is kept only while it is worth keeping.
    pub fn release(&self, snapshot: Snapshot) -> io::Result<()> {
        let routine = Snapshot { reason: Reason::Routine, ..snapshot };
        move_file(&self.folder.join(snapshot.file_name()), &self.folder.join(routine.file_name()))
    }

    /// Copies those up to the event `last`, but for any that a running server removes first.
    pub(super) fn copy_to(&self, other: &Self, last: u64) -> io::Result<()> {
        fs::create_dir_all(&other.folder)?;
        for name in self.list()?.iter().filter(|one| one.event <= last).map(|one| one.file_name()) {
            let copy = other.folder.join(&name);
            match fs::copy(self.folder.join(name), &copy) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                copied => {
                    copied.and_then(|_| fs::File::options().write(true).open(&copy)?.sync_all())?
                }
            }
        }
        // The model's folder, and the one that holds it.
        other.folder.join(MANIFEST).ancestors().take(2).for_each(sync_parent);
        Ok(())
    }

    /// Keeps it out of the list, under a name of its own.
    pub fn set_aside(&self, snapshot: Snapshot, ending: &str) -> io::Result<PathBuf> {
        let path = self.folder.join(snapshot.file_name());
        let kept = unused(&path.with_added_extension(ending));
        move_file(&path, &kept).map(|()| kept)
    }

    pub fn manifest(&self) -> io::Result<Option<Manifest>> {
        match fs::read(self.folder.join(MANIFEST)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            read => Ok(serde_json::from_slice(&read?).ok()),
        }
    }

    /// It is not synced, as one that a power cut has lost is written again at the next start.
    pub(super) fn write_manifest(&self, manifest: &Manifest) -> io::Result<()> {
        let draft = self.folder.join(format!(".{MANIFEST}"));
        fs::create_dir_all(&self.folder)?;
        fs::write(&draft, serde_json::to_vec(manifest)?)?;
        fs::rename(draft, self.folder.join(MANIFEST))
    }

    pub(super) fn remove_all(&self) -> io::Result<()> {
        if self.folder.try_exists()? {
            fs::remove_dir_all(&self.folder)?;
            sync_parent(&self.folder);
        }
        Ok(())
    }

    /// The event of the snapshot to fall back on, after which the log must stay whole.
    pub fn fallback_event(&self) -> io::Result<u64> {
        Ok(self.list()?.get(1).map_or(0, |fallback| fallback.event))
    }

    /// Removes those that are not worth keeping, and returns the `fallback_event`.
    pub fn thin_out(&self) -> io::Result<u64> {
        let all = self.list()?;
        let kept = worth_keeping(&all);
        all.iter().filter(|one| !kept.contains(one)).try_for_each(|one| self.remove(*one))?;
        self.fallback_event()
    }
}

/// All that were requested, the newest two, the newest three around replacements, and the first of
/// each of the latest two hours and three days.
fn worth_keeping(newest_first: &[Snapshot]) -> Vec<Snapshot> {
    let all = || newest_first.iter().copied();
    let first_of_each = |seconds: i64| {
        let periods =
            newest_first.chunk_by(move |a, b| a.seconds() / seconds == b.seconds() / seconds);
        periods.filter_map(|period| period.last().copied())
    };
    (all().take(2))
        .chain(all().filter(|snapshot| snapshot.reason == Reason::Requested))
        .chain(all().filter(|snapshot| snapshot.reason >= Reason::BeforeReplacement).take(3))
        .chain(first_of_each(3600).take(2))
        .chain(first_of_each(86_400).take(3))
        .collect()
}

#[test]
fn a_week_of_snapshots_is_thinned_to_a_few_that_reach_back_days() {
    let mut kept = Vec::new();
    for minute in 0..7 * 1440 {
        let time = Time::from_unix_micros(minute * 60_000_000).unwrap();
        let reason = if minute == 5 { Reason::Requested } else { Reason::Routine };
        kept.insert(0, Snapshot { event: minute as u64, time, reason });
        let worth = worth_keeping(&kept);
        kept.retain(|snapshot| worth.contains(snapshot));
    }
    let minutes: Vec<_> = kept.iter().map(|snapshot| snapshot.event).collect();
    assert_eq!(minutes, [10_079, 10_078, 10_020, 9960, 8640, 7200, 5760, 5]);
}
