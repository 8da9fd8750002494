//! Where the project's files are.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driftline::experiment::Experiment;

/// The root of the workspace.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// Reads `experiments/<name>.toml`. A file that `locate` does not find is left out.
pub fn experiment(name: &str, locate: impl Fn(&Path) -> Option<PathBuf>) -> Result<Experiment> {
    let name = format!("experiments/{name}.toml");
    let text = fs::read_to_string(root().join(&name));
    Ok(Experiment::parse(&name, &text.with_context(|| format!("cannot read {name}"))?, locate)?)
}

/// Writes a file, making its folder if need be.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
