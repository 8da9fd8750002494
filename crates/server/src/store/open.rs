//! A state folder in use.

use super::database::Database;
use super::folder::Folder;
use super::snapshots::{Manifest, Snapshots};
use crate::error::Error;

pub struct Store {
    pub database: Database,
    /// How many of each model's latest events stay in the log.
    pub kept_events: u64,
    pub folder: Folder,
}

impl Store {
    /// Only for a folder in which a `Survey` has found nothing wrong.
    pub fn open(folder: Folder, kept_events: u64) -> Result<Self, Error> {
        Ok(Self { database: Database::open(folder.database(""))?, kept_events, folder })
    }

    pub fn snapshots(&self, key: i64) -> Snapshots {
        Snapshots::new(self.folder.of_model(key))
    }

    /// Notes beside a model's snapshots what the database says of it. The model works without
    /// that, so a failure is left to the next update.
    pub fn update_manifest(&self, key: i64) {
        let update = || -> Result<(), Error> {
            let reader = self.database.reader()?;
            let model = reader.model(key)?;
            let snapshots = self.snapshots(key);
            let newest = snapshots.list()?.first().map_or(1, |snapshot| snapshot.event);
            let events =
                [reader.stamp(key, newest)?, reader.stamp(key, *reader.logged(key)?.end())?];
            let manifest = Manifest {
                name: model.name.ok_or_else(|| Error::of("it is deleted"))?,
                settings: serde_json::from_str(&model.settings).ok(),
                events: events.into_iter().flatten().collect(),
            };
            Ok(snapshots.write_manifest(&manifest)?)
        };
        update().ok();
    }

    /// Removes all that is left of a deleted model. The database forgets it last, so that no crash
    /// leaves snapshots that it cannot account for.
    pub fn purge(&self, key: i64) -> Result<(), Error> {
        self.snapshots(key).remove_all()?;
        self.database.purge(key)
    }
}
