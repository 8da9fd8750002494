//! Files that are either the old one or the new one, never half of each.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Error;

/// A file that is written beside its place, synced and then renamed into it. Dropped unwritten, it
/// leaves nothing behind, so opening one tests whether a later write can work.
pub struct WholeFile {
    file: AtomicWriteFile,
    path: PathBuf,
}

impl WholeFile {
    /// Prepares to create or replace the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        // A rename would replace a link or a device, instead of writing through it.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let file = if target.exists() && !target.is_file() {
            Err(io::Error::other("it is not a regular file"))
        } else {
            AtomicWriteFile::open(target)
        };
        Ok(Self { file: file.map_err(Error::file("write", path))?, path: path.to_owned() })
    }

    /// Puts the file in place with these contents.
    pub fn write(mut self, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        let written = self.file.write_all(contents.as_ref()).and_then(|()| self.file.commit());
        written.map_err(Error::file("write", &self.path))
    }
}
