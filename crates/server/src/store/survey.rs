//! Whether the database and the snapshots belong together, found without changing either.

use std::collections::BTreeMap;
use std::io;

use rusqlite::ErrorCode;

use super::database::{APPLICATION_ID, PAGE_BYTES, VERSION};
use super::folder::Folder;
use super::reader::{Reader, Stamp, StoredModel};
use super::snapshots::{Manifest, Snapshot, Snapshots};
use crate::error::Error;

pub struct Survey {
    /// If any of the database can be read.
    pub reader: Option<Reader>,
    /// What is wrong with the database as a whole.
    pub fault: Option<String>,
    pub models: Vec<Found>,
}

/// What the database and the model's own folder have under one key.
pub struct Found {
    pub key: i64,
    pub stored: Option<StoredModel>,
    pub manifest: Option<Manifest>,
    /// The newest first.
    pub snapshots: Vec<Snapshot>,
    pub mismatch: Option<Mismatch>,
}

/// How the database fails to account for a model's folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Mismatch {
    Unknown,
    /// It has another model under that key, or another history of this one.
    Other,
    EndsAt(u64),
    Unreadable,
}

impl Survey {
    /// A thorough one reads every page of the database, which is too slow for every start.
    pub fn of(folder: &Folder, is_thorough: bool) -> Result<Self, Error> {
        let mut survey = Self { reader: None, fault: None, models: Vec::new() };
        let blank = survey.open_database(folder)?;
        let mut stored = BTreeMap::new();
        if let Some(reader) = &survey.reader {
            let sound = reader.models().and_then(|models| {
                stored.extend(models.into_iter().map(|model| (model.key, Some(model))));
                Ok(!is_thorough || reader.value::<String>("PRAGMA quick_check(1)")? == "ok")
            });
            match sound {
                Ok(true) => {}
                Ok(false) => survey.fault = Some("driftline.db is damaged".into()),
                Err(cause) => survey.fault = Some(damage(cause)?),
            }
        }
        for key in folder.keys()? {
            stored.entry(key).or_default();
        }
        for (key, stored) in stored {
            let own = Snapshots::new(folder.of_model(key));
            let (manifest, snapshots) = (own.manifest()?, own.list()?);
            if stored.is_some() || manifest.is_some() || !snapshots.is_empty() {
                let mut found = Found { key, stored, manifest, snapshots, mismatch: None };
                found.mismatch = (found.compare_with(survey.reader.as_ref()))
                    .or_else(|cause| damage(cause).map(|_| Some(Mismatch::Unreadable)))?;
                survey.models.push(found);
            }
        }
        if survey.fault.is_none() && survey.models.iter().any(|model| model.mismatch.is_some()) {
            let what = blank.unwrap_or("does not agree with the snapshots");
            survey.fault = Some(format!("driftline.db {what}"));
        }
        Ok(survey)
    }

    /// Says how the database is blank, if it is. That is no fault in a new folder.
    fn open_database(&mut self, folder: &Folder) -> Result<Option<&'static str>, Error> {
        let size = |ending| match folder.database(ending).metadata() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(|file| Some(file.len())),
        };
        let (main, wal, index) = (size("")?, size("-wal")?, size("-shm")?);
        // SQLite would delete the write-ahead log of an empty file. It uses a journal only for the
        // very first page.
        if main.is_none_or(|bytes| bytes == 0)
            || (size("-journal")?.is_some() && main <= Some(PAGE_BYTES))
        {
            let blank = if main.is_none() { "is missing" } else { "is empty" };
            self.fault = (wal > Some(0)).then(|| format!("driftline.db {blank}"));
            return Ok(Some(blank));
        }
        // With these, SQLite neither makes nor changes its two other files.
        let options = match (wal, index) {
            (None, _) => "immutable=1",
            (Some(_), Some(_)) => "readonly_shm=1",
            (Some(_), None) => "",
        };
        // SQLite makes the index after the log, and removes it before.
        if wal.is_none() && index.is_some() {
            self.fault = Some("driftline.db-wal, which had the latest events, is missing".into());
        }
        let reader = Reader::open(&folder.database(""), options).map_err(cannot_read)?;
        let is_own = reader.value("PRAGMA application_id") == Ok(APPLICATION_ID);
        let version = reader.value("PRAGMA user_version").unwrap_or(0);
        if is_own && version > VERSION {
            return Err(Error(format!(
                "it was written by a later version of driftline, as its layout is version {version} \
                 and this one reads up to {VERSION}; upgrade driftline"
            )));
        }
        match reader.value::<i64>("SELECT count(*) FROM sqlite_schema") {
            Ok(0) => return Ok(Some("is empty")),
            Ok(_) if is_own => self.reader = Some(reader),
            Ok(_) => self.fault = Some("driftline.db was not written by driftline".into()),
            Err(cause) => self.fault = Some(damage(cause)?),
        }
        Ok(None)
    }
}

/// The fault that an error shows. It fails on one that says nothing of the file's contents, such as a lack of permission.
fn damage(cause: rusqlite::Error) -> Result<String, Error> {
    match cause.sqlite_error_code() {
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            Ok(format!("driftline.db is damaged ({cause})"))
        }
        Some(_) => Err(cannot_read(cause)),
    }
}

fn cannot_read(cause: rusqlite::Error) -> Error {
    Error(format!("cannot read driftline.db: {cause}"))
}

impl Found {
    fn compare_with(&self, reader: Option<&Reader>) -> rusqlite::Result<Option<Mismatch>> {
        let Some((reader, stored)) = reader.zip(self.stored.as_ref()) else {
            return Ok(Some(Mismatch::Unknown));
        };
        let names = stored.name.as_ref().zip(self.manifest.as_ref());
        let mut is_other = names.is_some_and(|(name, manifest)| *name != manifest.name);
        for noted in self.noted() {
            is_other |=
                reader.stamp(self.key, noted.number)?.is_some_and(|logged| logged != *noted);
        }
        if is_other {
            return Ok(Some(Mismatch::Other));
        }
        let last = *reader.logged(self.key)?.end();
        let committed = &self.snapshots[Snapshot::uncommitted(&self.snapshots, last).len()..];
        let is_behind = committed.first().is_some_and(|newest| newest.event > last)
            || self.noted().iter().any(|noted| noted.number > last);
        // The key of a deleted model may have been used again.
        let mismatch = if stored.name.is_some() { Mismatch::EndsAt(last) } else { Mismatch::Other };
        Ok(is_behind.then_some(mismatch))
    }

    pub fn noted(&self) -> &[Stamp] {
        self.manifest.as_ref().map_or(&[], |manifest| &manifest.events)
    }

    /// The last event of which the model's folder knows.
    pub fn reach(&self) -> u64 {
        let newest = self.snapshots.first().map(|snapshot| snapshot.event);
        self.noted().iter().map(|noted| noted.number).chain(newest).max().unwrap_or(0)
    }
}
