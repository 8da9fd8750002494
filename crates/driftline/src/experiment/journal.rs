//! Finished runs on disk, one line of JSON each, for resuming and for merging shards.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{Run, Shard};
use crate::Error;

const FOLDER: &str = "journal";
const EXTENSION: &str = "jsonl";

/// One shard's file. Shards have a file each, so they can share a folder without locks.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
}

impl Journal {
    pub fn open(out: &Path, shard: Shard) -> Result<Self, Error> {
        let folder = out.join(FOLDER);
        fs::create_dir_all(&folder).map_err(Error::file("create", &folder))?;
        let path = folder.join(shard.to_string().replace('/', "-of-")).with_extension(EXTENSION);
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(Error::file("write", &path))?;
        Ok(Self { path, file: Mutex::new(file) })
    }

    pub fn append(&self, run: &Run) -> Result<(), Error> {
        // The break comes first, so that a line torn by a crash cannot swallow the next.
        let line = format!("\n{}", run.to_json());
        let mut file = self.file.lock().expect("no thread panics while it writes");
        file.write_all(line.as_bytes()).map_err(Error::file("write", &self.path))
    }
}

/// The runs in the journals of `out` that are `wanted`, by fingerprint.
pub fn read(
    out: &Path,
    wanted: impl Fn(&str) -> bool,
    runs: &mut HashMap<String, Run>,
) -> Result<(), Error> {
    let folder = out.join(FOLDER);
    let mut read_all = || -> io::Result<()> {
        let mut paths = fs::read_dir(&folder)?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()?;
        // A run that was done again, because it had gone stale, replaces the earlier one.
        paths.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        for path in paths {
            if path.extension().is_none_or(|extension| extension != EXTENSION) {
                continue;
            }
            for line in BufReader::new(File::open(path)?).split(b'\n') {
                // A torn line is a run that did not finish, and will be done again.
                let Ok(run) = serde_json::from_slice::<Run>(&line?) else { continue };
                let succeeded_before =
                    runs.get(&run.fingerprint).is_some_and(|old| old.measured().is_some());
                if wanted(&run.fingerprint) && (run.measured().is_some() || !succeeded_before) {
                    runs.insert(run.fingerprint.clone(), run);
                }
            }
        }
        Ok(())
    };
    read_all().map_err(Error::file("read", &folder))
}
