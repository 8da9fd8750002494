//! Where each file of a state folder is, and how its database is exchanged for another.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::process::now;

pub(super) const DATABASE: &str = "driftline.db";
/// A database that is whole, and is to take the present one's place.
const NEXT_DATABASE: &str = "next.db";

/// A state folder, in which no server can start.
pub struct Folder {
    path: PathBuf,
    /// None if a server had it first.
    lock: Option<File>,
}

impl Folder {
    pub fn lock(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path)?;
        let folder = Self::visit(path)?;
        if folder.is_served() {
            let error = "another server is using it; stop that one, or give this one another --dir";
            return Err(Error::of(error));
        }
        Ok(folder)
    }

    /// One that is only to be read, as a server may be using it.
    pub(super) fn visit(path: &Path) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(path.join("lock"))?;
        let lock = match file.try_lock() {
            Ok(()) => Some(file),
            Err(TryLockError::WouldBlock) => None,
            Err(TryLockError::Error(cause)) => return Err(cause),
        };
        Ok(Self { path: path.to_owned(), lock })
    }

    pub(super) fn is_served(&self) -> bool {
        self.lock.is_none()
    }

    /// The database's file, or with an `ending` one that belongs to it.
    pub fn database(&self, ending: &str) -> PathBuf {
        self.path.join(format!("{DATABASE}{ending}"))
    }

    /// A model's folder goes by its key, so that a name is never a path.
    pub fn of_model(&self, key: i64) -> PathBuf {
        self.path.join("snapshots").join(key.to_string())
    }

    pub fn keys(&self) -> io::Result<Vec<i64>> {
        let names = names_in(&self.path.join("snapshots"))?;
        Ok(names.iter().filter_map(|name| name.parse().ok()).collect())
    }

    pub fn set_aside(&self) -> PathBuf {
        self.path.join("set-aside")
    }

    /// Commits a recovery, which `finish_exchange` then carries out, in this process or the next.
    pub fn begin_exchange(&self, database: &Path, report: &str) -> io::Result<()> {
        let place = unused(&self.set_aside().join((now().unix_micros() / 1_000_000).to_string()));
        fs::create_dir_all(&place)?;
        fs::write(place.join("report.txt"), report)?;
        sync_parent(&self.set_aside());
        sync_parent(&place);
        move_file(database, &place.join(NEXT_DATABASE))
    }

    /// Returns where the old database is now, if an exchange had begun.
    pub fn finish_exchange(&self) -> io::Result<Option<PathBuf>> {
        let places = names_in(&self.set_aside())?.into_iter();
        let mut places = places.map(|name| self.set_aside().join(name));
        let Some(place) = places.find(|place| place.join(NEXT_DATABASE).exists()) else {
            return Ok(None);
        };
        for ending in ["", "-wal", "-shm", "-journal"] {
            if self.database(ending).try_exists()? {
                let kept = unused(&place.join(format!("{DATABASE}{ending}")));
                move_file(&self.database(ending), &kept)?;
            }
        }
        move_file(&place.join(NEXT_DATABASE), &self.database(""))?;
        Ok(Some(place))
    }
}

/// None if there is no such folder.
pub fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }
    folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// `path`, with a number after it if that is taken.
pub fn unused(path: &Path) -> PathBuf {
    let numbered = (2..).map(|number: u64| path.with_added_extension(number.to_string()));
    std::iter::once(path.to_owned()).chain(numbered).find(|path| !path.exists()).unwrap_or_default()
}

pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)?;
    [to, from].into_iter().for_each(sync_parent);
    Ok(())
}

/// Not every system can sync a folder.
pub fn sync_parent(path: &Path) {
    path.parent().map(|parent| File::open(parent)?.sync_all());
}
