//! SQLite, written by one thread that commits whatever is waiting as one group.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bytes::Bytes;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params};

use super::reader::Reader;
use crate::error::Error;

/// The version of the whole state folder.
pub const VERSION: i64 = 1;
/// "DRFT".
pub const APPLICATION_ID: i64 = 0x4452_4654;
pub const PAGE_BYTES: u64 = 8192;
/// Deleting more at once would keep the other models waiting.
const PURGED_AT_ONCE: u64 = 5000;

pub const INSERT_MODEL: &str = "INSERT INTO models VALUES (?, ?, ?)";
pub const INSERT_ENTRY: &str = "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)";

/// One line of a model's log.
pub struct Entry {
    pub received: i64,
    pub kind: &'static str,
    /// Both are JSON.
    pub event: Option<Bytes>,
    pub answer: Option<Bytes>,
}

type Change = Box<dyn FnOnce(&Connection) -> rusqlite::Result<()> + Send>;
type Write = (Change, SyncSender<Result<(), String>>);

pub struct Database {
    path: PathBuf,
    writer: Option<(Sender<Write>, JoinHandle<()>)>,
}

/// Gives a blank database its tables.
pub fn prepare(connection: &Connection, pragmas: &str) -> rusqlite::Result<()> {
    if connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0))? == 0 {
        let layout = format!("PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;");
        connection.execute_batch(&layout)?;
    }
    connection.execute_batch(pragmas)?;
    if connection.table_exists(None, "models")? {
        return Ok(());
    }
    connection.execute_batch(&format!(
        "BEGIN; {} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT;",
        include_str!("schema.sql")
    ))
}

impl Database {
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        let connection = Connection::open(&path)?;
        prepare(
            &connection,
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432;
             PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;",
        )?;
        let (sender, writes) = mpsc::channel();
        let writer = thread::spawn(move || commit_in_groups(connection, &writes));
        Ok(Self { path, writer: Some((sender, writer)) })
    }

    /// Returns once the change is on disk.
    fn write(
        &self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()> + Send + 'static,
    ) -> Result<(), Error> {
        let (done, outcome) = mpsc::sync_channel(1);
        let (writes, _) = self.writer.as_ref().expect("it is there until the drop");
        writes.send((Box::new(change), done)).map_err(Error::of)?;
        outcome.recv().map_err(Error::of)?.map_err(Error)
    }

    pub fn reader(&self) -> rusqlite::Result<Reader> {
        Reader::open(&self.path, "")
    }

    pub fn create(&self, key: i64, name: String, settings: String) -> Result<(), Error> {
        self.write(move |writer| {
            writer.execute(INSERT_MODEL, params![key, name, settings]).map(drop)
        })
    }

    pub fn delete(&self, key: i64) -> Result<(), Error> {
        let unname = "UPDATE models SET name = NULL WHERE key = ?";
        self.write(move |writer| writer.execute(unname, [key]).map(drop))
    }

    pub(super) fn purge(&self, key: i64) -> Result<(), Error> {
        let logged = self.reader()?.logged(key)?;
        for start in logged.step_by(PURGED_AT_ONCE as usize) {
            self.append(key, 0, Vec::new(), Some(start + PURGED_AT_ONCE))?;
            self.write(|writer| writer.pragma_query(None, "incremental_vacuum", |_| Ok(())))?;
        }
        self.write(move |writer| {
            writer.execute("DELETE FROM models WHERE key = ?", [key]).map(drop)
        })?;
        Ok(self.empty_wal()?)
    }

    /// What was erased stays legible in both files until this is done. Commits wait for it, so it
    /// soon gives way to a reader, and leaves the work to SQLite's own checkpoints.
    fn empty_wal(&self) -> rusqlite::Result<()> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_millis(200))?;
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
    }

    /// Logs `entries` from the number `first` on, and forgets those before `oldest_kept`.
    pub fn append(
        &self,
        key: i64,
        first: u64,
        entries: Vec<Entry>,
        oldest_kept: Option<u64>,
    ) -> Result<(), Error> {
        self.write(move |writer| {
            let mut insert = writer.prepare_cached(INSERT_ENTRY)?;
            for (number, Entry { received, kind, event, answer }) in (first as i64..).zip(&entries)
            {
                let [event, answer] = [event, answer]
                    .map(|text| text.as_deref().map_or(ValueRef::Null, ValueRef::Text));
                insert.execute(params![key, number, received, kind, event, answer])?;
            }
            if let Some(number) = oldest_kept {
                let forget = "DELETE FROM log WHERE model = ? AND number < ?";
                writer.prepare_cached(forget)?.execute([key, number as i64])?;
            }
            Ok(())
        })
    }
}

fn commit_in_groups(mut connection: Connection, writes: &Receiver<Write>) {
    while let Ok(first) = writes.recv() {
        let (changes, waiting): (Vec<_>, Vec<_>) =
            std::iter::once(first).chain(writes.try_iter()).unzip();
        let outcome = connection.transaction().and_then(|transaction| {
            changes.into_iter().try_for_each(|change| change(&transaction))?;
            transaction.commit()
        });
        let outcome = outcome.map_err(|cause| cause.to_string());
        waiting.into_iter().for_each(|done| _ = done.send(outcome.clone()));
    }
}

impl Drop for Database {
    /// Closing the connection folds the write-ahead log into the one file.
    fn drop(&mut self) {
        if let Some((writes, writer)) = self.writer.take() {
            drop(writes);
            writer.join().ok();
        }
    }
}
