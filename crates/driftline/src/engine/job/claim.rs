//! The sole right to write a model file, and the files that are kept beside it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::{Handle, is_same_file};

use crate::Error;
use crate::timing_options::refuse;
use crate::whole_file::WholeFile;

/// The length of the random ending of a [`WholeFile`]'s temporary name.
const RANDOM_ENDING: usize = 6;

pub(super) struct Claim {
    /// As the user gave it, and with its links followed.
    path: PathBuf,
    target: PathBuf,
    /// The system lets go of it when the process ends, however it ends.
    lock: Option<File>,
    older_model: Option<PathBuf>,
}

impl Claim {
    pub fn new(path: &Path) -> Result<Self, Error> {
        WholeFile::open(path)?;
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut claim = Self { path: path.to_owned(), target, lock: None, older_model: None };
        let lock_path = claim.beside("lock");
        let left_since = fs::metadata(&lock_path).and_then(|left| left.modified()).ok();
        while claim.lock.is_none() {
            let file = File::options().create(true).append(true).open(&lock_path);
            let file = file.map_err(Error::file("write", &lock_path))?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return refuse(format!(
                    "another run is saving to {}; wait for it to end, or save to another file",
                    path.display()
                ));
            }
            // The last holder may have removed the file between our opening it and locking it.
            let is_current = file.try_clone().and_then(Handle::from_file).ok()
                == Handle::from_path(&lock_path).ok();
            claim.lock = is_current.then_some(file);
        }
        left_since.into_iter().for_each(|since| claim.remove_temporary_files(since).unwrap_or(()));
        Ok(claim)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A hidden file beside the model.
    pub fn beside(&self, ending: &str) -> PathBuf {
        self.target.with_file_name(format!(".{}.{ending}", self.name()))
    }

    fn name(&self) -> String {
        self.target.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Removes what a run that began at `since` was writing when it was killed.
    fn remove_temporary_files(&self, since: SystemTime) -> io::Result<()> {
        let folder = std::path::absolute(&self.target)?.with_file_name("");
        let name = self.name();
        let starts =
            [format!(".{name}."), format!("..{name}.job."), format!("..{name}.job-columns.")];
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let found = entry.file_name().to_string_lossy().into_owned();
            let is_random = |end: &str| {
                end.len() == RANDOM_ENDING && end.bytes().all(|b| b.is_ascii_alphanumeric())
            };
            if starts.iter().any(|start| found.strip_prefix(start).is_some_and(is_random))
                && entry.metadata()?.modified()? >= since
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// Keeps the model that is there under another name, and never in place of one kept earlier.
    pub fn set_older_model_aside(&mut self) -> Result<(), Error> {
        if !self.target.is_file() {
            return Ok(());
        }
        let numbered = (2..).map(|number| format!("{}.previous-{number}", self.name()));
        let names = [format!("{}.previous", self.name())].into_iter().chain(numbered);
        let mut paths = names.map(|name| self.target.with_file_name(name));
        let is_it = |path: &Path| is_same_file(path, &self.target).unwrap_or(false);
        let path = paths.find(|path| !path.exists() || is_it(path)).unwrap_or_default();
        if !path.exists() {
            let kept = fs::hard_link(&self.target, &path)
                .or_else(|_| fs::copy(&self.target, &path).map(drop));
            kept.map_err(Error::file("write", &path))?;
        }
        self.older_model = Some(path);
        Ok(())
    }

    pub fn discard_older_model(&mut self) {
        self.older_model.take().map(fs::remove_file);
    }

    pub fn older_model_if_replaced(&mut self) -> Option<PathBuf> {
        if self
            .older_model
            .as_ref()
            .is_some_and(|older| is_same_file(older, &self.target).unwrap_or(false))
        {
            self.discard_older_model();
        }
        self.older_model.take()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.lock.is_some() {
            fs::remove_file(self.beside("lock")).ok();
        }
    }
}
