//! A generated stream's definition, from its file.

use std::fs;
use std::path::Path;

use stream_core::Spec;
use synth::Definition;
use synth::toml_file::TomlFile;

use crate::Error;

/// Reads the definition at `path`, with the settings of `overrides` in place of its own.
pub fn load_definition(path: &Path, overrides: &Spec) -> Result<Definition, Error> {
    let text = fs::read_to_string(path).map_err(Error::file("read", path))?;
    let file = TomlFile { name: &path.display().to_string(), text: &text };
    Definition::from_toml(file, overrides).map_err(|error| Error::Options(error.to_string().into()))
}
