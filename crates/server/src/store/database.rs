//! SQLite, written by one thread that commits whatever is waiting as one group.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, params};

use crate::Error;

/// The version of the whole state folder.
const VERSION: i64 = 1;
/// "DRFT".
const APPLICATION_ID: i64 = 0x4452_4654;
/// Deleting more at once would keep the other models waiting.
const PURGED_AT_ONCE: u64 = 5000;

/// One line of a model's log.
pub struct Entry {
    pub received: i64,
    pub kind: &'static str,
    /// The event and its answer, both JSON.
    pub exchange: Option<[Bytes; 2]>,
}

pub struct StoredModel {
    pub key: i64,
    /// None if it has been deleted.
    pub name: Option<String>,
    pub settings: String,
}

type Change = Box<dyn FnOnce(&Connection) -> rusqlite::Result<()> + Send>;
type Write = (Change, SyncSender<Result<(), String>>);

pub struct Database {
    path: PathBuf,
    writer: Option<(Sender<Write>, JoinHandle<()>)>,
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::of(cause)
    }
}

impl Database {
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        let connection = Connection::open(&path)?;
        let number = |query| connection.query_row(query, [], |row| row.get::<_, i64>(0));
        let is_new = number("SELECT count(*) FROM sqlite_schema")? == 0;
        if !is_new && number("PRAGMA application_id")? != APPLICATION_ID {
            return Err(Error::of("its driftline.db was not written by driftline"));
        }
        if let version @ 2.. = number("PRAGMA user_version")? {
            return Err(Error(format!(
                "it has version {version}, and this driftline reads up to {VERSION}; upgrade driftline"
            )));
        }
        connection.execute_batch(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 33554432;
             PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;",
        )?;
        if is_new {
            connection.execute_batch(&format!(
                "BEGIN; {} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT;",
                include_str!("schema.sql")
            ))?;
        }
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

    fn reader(&self) -> rusqlite::Result<Connection> {
        Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    pub fn models(&self) -> Result<Vec<StoredModel>, Error> {
        let reader = self.reader()?;
        let mut query = reader.prepare("SELECT key, name, settings FROM models")?;
        let models = query.query_map([], |row| {
            Ok(StoredModel { key: row.get(0)?, name: row.get(1)?, settings: row.get(2)? })
        })?;
        Ok(models.collect::<rusqlite::Result<_>>()?)
    }

    pub fn create(&self, key: i64, name: String, settings: String) -> Result<(), Error> {
        let insert = "INSERT INTO models VALUES (?, ?, ?)";
        self.write(move |writer| writer.execute(insert, params![key, name, settings]).map(drop))
    }

    pub fn delete(&self, key: i64) -> Result<(), Error> {
        let unname = "UPDATE models SET name = NULL WHERE key = ?";
        self.write(move |writer| writer.execute(unname, [key]).map(drop))
    }

    pub(super) fn purge(&self, key: i64) -> Result<(), Error> {
        let logged = self.logged(key)?;
        for start in logged.step_by(PURGED_AT_ONCE as usize) {
            self.append(key, 0, Vec::new(), Some(start + PURGED_AT_ONCE))?;
        }
        self.write(move |writer| {
            writer.execute("DELETE FROM models WHERE key = ?", [key]).map(drop)
        })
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
            let mut insert = writer.prepare_cached("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)")?;
            for (number, Entry { received, kind, exchange }) in (first as i64..).zip(&entries) {
                let [event, answer] = [0, 1].map(|side| {
                    let text = exchange.as_ref().map(|texts| ValueRef::Text(&texts[side]));
                    text.unwrap_or(ValueRef::Null)
                });
                insert.execute(params![key, number, received, kind, event, answer])?;
            }
            if let Some(number) = oldest_kept {
                let forget = "DELETE FROM log WHERE model = ? AND number < ?";
                writer.prepare_cached(forget)?.execute([key, number as i64])?;
            }
            Ok(())
        })
    }

    /// The numbers that a model's log has; `1..=0` if it has none.
    pub fn logged(&self, key: i64) -> Result<RangeInclusive<u64>, Error> {
        let ends = "SELECT coalesce((SELECT min(number) FROM log WHERE model = ?1), 1),
                           coalesce((SELECT max(number) FROM log WHERE model = ?1), 0)";
        let (first, last): (i64, i64) =
            self.reader()?.query_row(ends, [key], |row| row.try_into())?;
        Ok(first as u64..=last as u64)
    }

    /// Hands over the time, kind and event of each entry after the number `after`.
    pub fn read(
        &self,
        key: i64,
        after: u64,
        mut take: impl FnMut(i64, &str, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let reader = self.reader()?;
        let mut query = reader.prepare(
            "SELECT number, received, kind, coalesce(event, '') FROM log
             WHERE model = ? AND number > ? ORDER BY number",
        )?;
        let (mut rows, mut expected) = (query.query([key, after as i64])?, after as i64 + 1);
        while let Some(row) = rows.next()? {
            if row.get::<_, i64>(0)? != expected {
                return Err(Error(format!("event {expected} is no longer in the log")));
            }
            let text = |column| row.get_ref(column)?.as_str().map_err(Error::of);
            take(row.get(1)?, text(2)?, text(3)?)?;
            expected += 1;
        }
        Ok(())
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
