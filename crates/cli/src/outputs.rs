//! Files that a command is about to write.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use driftline::frontend::WholeFile;
use driftline::io::{Input, ReadOptions};
use same_file::Handle;

/// Whether a path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// Pipes and devices are written to, and never replaced.
pub fn is_stream(path: &Path) -> bool {
    is_dash(path) || (path.exists() && !path.is_file())
}

/// Creates a file to be written as results come; `-` is standard output.
pub fn create(path: &Path) -> Result<Box<dyn Write>> {
    if is_dash(path) {
        return Ok(Box::new(io::stdout().lock()));
    }
    Ok(Box::new(File::create(path).with_context(|| format!("cannot write {}", path.display()))?))
}

/// Refuses a `--report` that could not be written, before any work is done.
pub fn check_report(path: Option<&Path>) -> Result<()> {
    if let Some(path) = path {
        ensure!(!is_dash(path), "--report needs the name of a file, not -");
        WholeFile::open(path)?;
    }
    Ok(())
}

/// The table of outcomes, as an input for [`keep_apart`].
pub fn outcomes_of(read: &ReadOptions) -> (&str, Option<&Path>) {
    ("--labels", if let Some(Input::Path(path)) = &read.outcomes { Some(path) } else { None })
}

/// Refuses to write over a file that is being read, or to write one file twice. Each path comes
/// with what the user knows it as.
pub fn keep_apart(
    inputs: &[(&str, Option<&Path>)],
    outputs: &[(&str, Option<&Path>)],
) -> Result<()> {
    for (position, &(flag, output)) in outputs.iter().enumerate() {
        let Some(output) = output.filter(|path| !is_dash(path)) else { continue };
        for &(other_flag, other) in inputs.iter().chain(&outputs[..position]) {
            let clash = other.is_some_and(|other| overwrites(output, other));
            ensure!(
                !clash,
                "{flag} {} would overwrite {other_flag}; name another file",
                output.display()
            );
        }
    }
    Ok(())
}

/// Where a file that does not exist yet would be made, through `..` and links.
fn destination(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let folder = path.parent()?;
    let path = path.read_link().map_or(path.clone(), |target| folder.join(target));
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

fn overwrites(output: &Path, other: &Path) -> bool {
    if !output.exists() {
        return destination(output).is_some_and(|path| Some(path) == destination(other));
    }
    // Only regular files are opened to be compared: opening a named pipe would wait on it.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let other = if is_dash(other) { Handle::stdin().ok() } else { handle(other) };
    other.is_some() && handle(output) == other
}
