//! The bytes of a model file, as `docs/reference/model-format.md` lays them out.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stream_core::{Persist, Section, SpecError, StateError, StateReader, StateWriter, Task};
use stream_io::Schema;

use super::{Model, ModelRecipe};
use crate::envelope::{self, FORECASTER, MODEL, checked_body, format_of};
use crate::error::{Error, ModelError};
use crate::whole_file::WholeFile;

/// A program that builds its own rows has no dictionary to bound their indices.
const UNNAMED_FEATURES: usize = 1 << 26;

#[derive(Serialize, Deserialize)]
struct SavedRecipe {
    task: String,
    spec: String,
}

impl SavedRecipe {
    fn read(input: &mut StateReader<'_>, format: u32) -> Result<Self, StateError> {
        let (task, spec) = match format {
            1 => (None, input.read()?),
            2 => (
                input.section(Section::new("task", 0), StateReader::read)?,
                input.required_section(Section::new("spec", 0), StateReader::read)?,
            ),
            _ => return input.record(MODEL),
        };
        Ok(Self { task: task.unwrap_or_else(|| Task::Binary.to_string()), spec })
    }

    /// The checksum is right, so a name or a parameter that is unknown here is a later release's.
    fn check(&self) -> Result<ModelRecipe, ModelError> {
        let newer = |cause: SpecError| ModelError::Newer(format!("an unknown learner ({cause})"));
        self.task.parse().and_then(|task| ModelRecipe::new(&self.spec, task)).map_err(newer)
    }
}

impl Model {
    /// The format in which models are saved.
    pub const FORMAT_VERSION: u32 = envelope::FORMAT_VERSION;

    /// The contents of this model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(&self.schema)
    }

    pub(crate) fn to_bytes_with(&self, schema: &Schema) -> Vec<u8> {
        envelope::sealed(|out| self.write_with(schema, out))
    }

    pub(crate) fn write_with(&self, schema: &Schema, out: &mut StateWriter) {
        out.record(
            MODEL,
            &SavedRecipe { task: self.task().to_string(), spec: self.spec().to_string() },
        );
        schema.save(out);
        self.prequential.save(out);
    }

    /// The model that [`to_bytes`](Self::to_bytes) wrote, in this release or any earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let format = format_of(bytes)?;
        let mut input = StateReader::new(checked_body(bytes)?, 0);
        if input.comes_next(FORECASTER) {
            return Err(ModelError::Forecaster);
        }
        let mut model = Self::of(SavedRecipe::read(&mut input, format)?.check()?);
        model.schema.restore(&mut input)?;
        StateError::unless(model.schema.task() == model.task(), "its labels are of another task")?;
        let features = Some(model.schema.feature_count()).filter(|&count| count > 0);
        let mut input = input.with_feature_count(features.unwrap_or(UNNAMED_FEATURES));
        match format {
            1 => model.prequential.restore_format_1(&mut input)?,
            _ => model.prequential.restore(&mut input)?,
        }
        input.finish()?;
        Ok(model)
    }

    /// Saves the model. Whatever interrupts this, `path` holds a whole model or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        WholeFile::open(path.as_ref())?.write(self.to_bytes())
    }

    /// Loads a saved model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        envelope::load(path.as_ref(), Self::from_bytes)
    }
}
