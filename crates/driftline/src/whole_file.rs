//! Files that are either the old one or the new one, never half of each.

use std::fs::File;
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
    pub fn write(self, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write_with(|file| file.write_all(contents.as_ref()))
    }

    /// The same with what `write` writes.
    pub fn write_with(
        mut self,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let written = write(self.file.as_file_mut()).and_then(|()| self.file.commit());
        written.map_err(Error::file("write", &self.path))
    }
}
