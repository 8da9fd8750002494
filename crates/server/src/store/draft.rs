//! The new database of a recovery or a backup, until it is whole.

use std::fs::{self, File};
use std::path::PathBuf;

use rusqlite::{Connection, params};

use super::database::{INSERT_ENTRY, INSERT_MODEL, prepare};
use super::folder::Folder;
use super::reader::{LogRow, Reader, Stamp, StoredModel};
use super::survey::Found;
use crate::error::Error;
use crate::process::now;

/// The kind of entry that stands for lost events. Its `event` is the number of the event that a
/// replay must have reached to pass it.
pub const RECOVERY: &str = "recovery";

pub struct Draft {
    connection: Connection,
    path: PathBuf,
}

impl Draft {
    pub fn path(folder: &Folder) -> PathBuf {
        folder.database(".draft")
    }

    /// Starts again if an earlier recovery left a draft.
    pub fn create(folder: &Folder) -> Result<Self, Error> {
        let path = Self::path(folder);
        fs::write(&path, [])?;
        let connection = Connection::open(&path)?;
        prepare(&connection, "PRAGMA journal_mode = MEMORY;")?;
        connection.execute_batch("BEGIN")?;
        Ok(Self { connection, path })
    }

    pub fn add(&self, StoredModel { key, name, settings }: &StoredModel) -> Result<(), Error> {
        Ok(self.connection.execute(INSERT_MODEL, params![key, name, settings]).map(drop)?)
    }

    fn append(&self, key: i64, row: &LogRow<'_>) -> rusqlite::Result<()> {
        let LogRow { stamp: Stamp { number, received }, kind, event, answer } = *row;
        let values = params![key, number as i64, received, kind, event, answer];
        self.connection.prepare_cached(INSERT_ENTRY)?.execute(values).map(drop)
    }

    /// Makes a model's log as much of `old`'s after the event `after` as can be read, and says
    /// whether that is all of it.
    pub fn copy_log(&self, old: &Reader, key: i64, after: u64) -> Result<bool, Error> {
        self.connection.execute("DELETE FROM log WHERE model = ?", [key])?;
        let mut last = after;
        // A damaged page may give its rows twice.
        let copied = old.read(key, after, |row| match row.stamp.number {
            number if number <= last => Err(None),
            number => self.append(key, &row).map(|()| last = number).map_err(Some),
        });
        match copied {
            Ok(Err(Some(cause))) => Err(cause.into()),
            copied => Ok(matches!(copied, Ok(Ok(())))),
        }
    }

    /// Carries a log on as far as the model had got, so that no number is used twice, for a model
    /// that goes on from the event `base`. Returns the last event that is not lost.
    pub fn bridge(&self, found: &Found, base: u64) -> Result<u64, Error> {
        let (key, reach) = (found.key, found.reach());
        let last = "SELECT coalesce(max(number), 0) FROM log WHERE model = ?";
        let last = self.connection.query_row(last, [key], |row| row.get::<_, i64>(0))? as u64;
        if last < reach {
            let stamp = found.noted().iter().copied().find(|noted| noted.number == reach);
            let stamp = stamp.unwrap_or(Stamp { number: reach, received: now().unix_micros() });
            let base = base.to_string();
            self.append(key, &LogRow { stamp, kind: RECOVERY, event: Some(&base), answer: None })?;
        }
        Ok(last.max(base))
    }

    pub fn finish(self) -> Result<(), Error> {
        // A change of mode later would go through a journal, which only a blank database may have.
        self.connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL;")?;
        self.connection.close().map_err(|(_, cause)| cause)?;
        Ok(File::options().write(true).open(self.path)?.sync_all()?)
    }
}
