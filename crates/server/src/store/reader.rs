//! Queries of the database.

use std::ops::RangeInclusive;
use std::path::Path;

use driftline::Time;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Result, Row};
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct StoredModel {
    pub key: i64,
    /// None if it has been deleted.
    pub name: Option<String>,
    pub settings: String,
}

/// An event's number and the microsecond at which it came, which no other history shares.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub number: u64,
    pub received: i64,
}

pub struct LogRow<'a> {
    pub stamp: Stamp,
    pub kind: &'a str,
    pub event: Option<&'a str>,
    pub answer: Option<&'a str>,
}

impl LogRow<'_> {
    pub fn received(&self) -> Result<Time, String> {
        let Stamp { number, received } = self.stamp;
        Time::from_unix_micros(received).ok_or_else(|| format!("event {number} has no time"))
    }
}

pub struct Reader(Connection);

impl Reader {
    /// `options` are the parameters of an SQLite URI.
    pub(super) fn open(path: &Path, options: &str) -> Result<Self> {
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        let escaped: String = bytes.map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Connection::open_with_flags(format!("file:{escaped}?{options}"), flags).map(Self)
    }

    pub(super) fn value<T: rusqlite::types::FromSql>(&self, query: &str) -> Result<T> {
        self.0.query_row(query, [], |row| row.get(0))
    }

    /// Does `work` with the database as it is at its first query, whatever is committed meanwhile.
    pub(super) fn at_one_moment<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let _reading = self.0.unchecked_transaction()?;
        Ok(work())
    }

    pub fn models(&self) -> Result<Vec<StoredModel>> {
        let query = "SELECT key, name, settings FROM models ORDER BY key";
        self.0.prepare(query)?.query_map([], model_in)?.collect()
    }

    pub(super) fn model(&self, key: i64) -> Result<StoredModel> {
        self.0.query_row("SELECT key, name, settings FROM models WHERE key = ?", [key], model_in)
    }

    /// The numbers that a model's log has; `1..=0` if it has none.
    pub fn logged(&self, key: i64) -> Result<RangeInclusive<u64>> {
        let ends = "SELECT coalesce((SELECT min(number) FROM log WHERE model = ?1), 1),
                           coalesce((SELECT max(number) FROM log WHERE model = ?1), 0)";
        let (first, last): (i64, i64) = self.0.query_row(ends, [key], |row| row.try_into())?;
        Ok(first as u64..=last as u64)
    }

    pub(super) fn stamp(&self, key: i64, number: u64) -> Result<Option<Stamp>> {
        let query = "SELECT received FROM log WHERE model = ? AND number = ?";
        let received = self.0.query_row(query, [key, number as i64], |row| row.get(0));
        Ok(received.optional()?.map(|received| Stamp { number, received }))
    }

    /// The number of the first entry of a log that came at this microsecond or later.
    pub fn first_since(&self, key: i64, micros: i64) -> Result<Option<u64>> {
        let query =
            "SELECT number FROM log WHERE model = ? AND received >= ? ORDER BY number LIMIT 1";
        let number = self.0.query_row(query, [key, micros], |row| row.get::<_, i64>(0));
        Ok(number.optional()?.map(|number| number as u64))
    }

    /// The number and the `event` of each entry of one kind, the oldest first.
    pub fn entries_of_kind(&self, key: i64, kind: &str) -> Result<Vec<(u64, Option<String>)>> {
        let query = "SELECT number, event FROM log WHERE model = ? AND kind = ? ORDER BY number";
        let entry = |row: &Row<'_>| Ok((row.get::<_, i64>(0)? as u64, row.get(1)?));
        self.0.prepare(query)?.query_map((key, kind), entry)?.collect()
    }

    /// Hands over the rows of a log after the number `after`, until `take` fails. The outer error
    /// is the database's.
    pub fn read<E>(
        &self,
        key: i64,
        after: u64,
        mut take: impl FnMut(LogRow<'_>) -> Result<(), E>,
    ) -> Result<Result<(), E>> {
        let mut query = self.0.prepare(
            "SELECT number, received, kind, event, answer FROM log
             WHERE model = ? AND number > ? ORDER BY number",
        )?;
        let mut rows = query.query([key, after as i64])?;
        while let Some(row) = rows.next()? {
            let stamp = Stamp { number: row.get::<_, i64>(0)? as u64, received: row.get(1)? };
            let text = |column| Result::<_>::Ok(row.get_ref(column)?.as_str_or_null()?);
            let (kind, event, answer) = (text(2)?.unwrap_or_default(), text(3)?, text(4)?);
            if let Err(cause) = take(LogRow { stamp, kind, event, answer }) {
                return Ok(Err(cause));
            }
        }
        Ok(Ok(()))
    }
}

fn model_in(row: &Row<'_>) -> Result<StoredModel> {
    Ok(StoredModel { key: row.get(0)?, name: row.get(1)?, settings: row.get(2)? })
}
