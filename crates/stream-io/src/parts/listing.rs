//! Which files of a folder are its parts, and in what order.

use std::fs;
use std::path::{Path, PathBuf};

use super::table_format;
use crate::error::{InputError, Result};

/// Deeper than any partitioning, and an end to a loop of links.
const MAX_DEPTH: usize = 16;

/// The files of a folder that are read as one table, in their order.
pub fn parts_of(folder: &Path) -> Result<Vec<PathBuf>> {
    table_format::check_above(folder)?;
    let mut files = Vec::new();
    find_files(folder, 0, &mut files)?;
    files.sort_by_cached_key(|path| natural_order(path));
    if files.is_empty() || files.iter().any(|file| file.extension() != files[0].extension()) {
        let message = "this is a folder, and not one of part files that all have one ending; \
                       name one of its files";
        return Err(InputError::new(message));
    }
    Ok(files)
}

fn find_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(InputError::new(format!(
            "its folders are more than {MAX_DEPTH} deep; check for a link that leads back into them"
        )));
    }
    table_format::check(folder)?;
    let unlisted = |cause| InputError::io("cannot list it", &cause);
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let entry = entry.map_err(unlisted)?;
        match entry.path() {
            _ if is_writers_own(&entry.file_name().to_string_lossy()) => {}
            path if path.is_dir() => find_files(&path, depth + 1, files)?,
            path => files.push(path),
        }
    }
    Ok(())
}

/// Such as `_SUCCESS`, a checksum, or the lock on an open workbook. `_day=1` is a partition.
fn is_writers_own(name: &str) -> bool {
    name.starts_with('.')
        || (name.starts_with('_') && !name.contains('='))
        || name.starts_with("~$")
        || name.ends_with("_$folder$")
}

/// Sorts `part.9` before `part.10`.
fn natural_order(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}
