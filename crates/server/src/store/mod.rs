//! The state folder: a lock, the database of models and events, and each model's snapshots.

mod database;
mod snapshots;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub use self::database::{Database, Entry, StoredModel};
pub use self::snapshots::{Reason, Snapshot, Snapshots};
use crate::Error;

pub struct Store {
    pub database: Database,
    /// How many of each model's latest events stay in the log.
    pub kept_events: u64,
    snapshots: PathBuf,
    _lock: File,
}

impl Store {
    pub fn open(folder: &Path, kept_events: u64) -> Result<Self, Error> {
        let failure = |cause: &dyn std::fmt::Display| {
            Error(format!("cannot keep the state in {}: {cause}", folder.display()))
        };
        let (snapshots, database) = (folder.join("snapshots"), folder.join("driftline.db"));
        let lock = fs::create_dir_all(&snapshots).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.map_err(|cause| failure(&cause))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => failure(
                &"another server is using it; stop that one, or give this one another --dir",
            ),
            TryLockError::Error(cause) => failure(&cause),
        })?;
        if !database.exists() && snapshots.read_dir().is_ok_and(|mut all| all.next().is_some()) {
            return Err(failure(&"it has snapshots but no driftline.db; put that file back"));
        }
        let database = Database::open(database).map_err(|cause| failure(&cause))?;
        Ok(Self { database, kept_events, snapshots, _lock: lock })
    }

    /// A model's folder goes by its key, so that a name is never a path.
    pub fn snapshots(&self, key: i64) -> Snapshots {
        Snapshots::new(self.snapshots.join(key.to_string()))
    }

    /// Removes all that is left of a deleted model.
    pub fn purge(&self, key: i64) -> Result<(), Error> {
        self.snapshots(key).remove_all().map_err(Error::of)?;
        self.database.purge(key)
    }
}
