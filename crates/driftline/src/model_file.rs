//! The bytes of a model file, as `docs/reference/model-format.md` lays them out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use stream_core::{Persist, SpecError, StateError, StateReader, StateWriter, Task};
use stream_io::Schema;

use crate::any_recipe::AnyRecipe;
use crate::{AnyModel, Error, Model, WholeFile};

const MAGIC: &[u8; 8] = b"DRIFTLN\0";
/// The magic number, the version, and the length of the whole file.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

/// Why some bytes are not a usable model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// They do not start as a model file does.
    #[error("this is not a driftline model; `driftline run INPUT --save MODEL` makes one")]
    NotAModel,
    /// They are in a later format.
    #[error("this model has format {0}, and this driftline reads up to {latest}; upgrade driftline", latest = Model::FORMAT_VERSION)]
    Newer(u32),
    /// They stop early.
    #[error("this model is truncated after {0} bytes; copy it again or use an earlier one")]
    Truncated(usize),
    /// They differ from what was saved.
    #[error(
        "this model is damaged, as its checksum does not match; copy it again or use an earlier one"
    )]
    Altered,
    /// They name a learner or a parameter that cannot be built.
    #[error("this model's learner cannot be built: {0}")]
    Learner(#[from] SpecError),
    /// They hold a state that the learner cannot be in.
    #[error(transparent)]
    State(#[from] StateError),
    /// They hold a model that does not say yes or no, and so is no [`Model`].
    #[error("this model's task is {0}, so it does not say yes or no; load it as an `AnyModel`")]
    NotBinary(Task),
}

impl Model {
    /// The format in which models are saved.
    pub const FORMAT_VERSION: u32 = 2;

    /// The contents of this model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        file_of(Task::Binary, &self.recipe.to_string(), &self.schema, &self.prequential)
    }

    /// The model that [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        AnyModel::from_bytes(bytes)?.try_into()
    }

    /// Saves the model. Whatever interrupts this, `path` holds a whole model or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        WholeFile::open(path.as_ref())?.write(self.to_bytes())
    }

    /// Loads a saved model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let model = AnyModel::load(&path)?.try_into();
        model.map_err(|cause| Error::Model { path: path.as_ref().to_owned(), cause })
    }
}

fn file_of(task: Task, spec: &str, schema: &Schema, prequential: &impl Persist) -> Vec<u8> {
    let mut out = StateWriter::default();
    out.write(&[0_u8; HEADER_BYTES]);
    if task != Task::Binary {
        out.section("task", |out| out.write(task.name()));
    }
    out.section("spec", |out| out.write(spec));
    out.section("schema", |out| out.write(schema));
    prequential.save(&mut out);

    let mut bytes = out.into_bytes();
    let length = (bytes.len() + CHECKSUM_BYTES) as u64;
    let header = [MAGIC, &Model::FORMAT_VERSION.to_le_bytes()[..], &length.to_le_bytes()].concat();
    bytes[..HEADER_BYTES].copy_from_slice(&header);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

impl AnyModel {
    /// The contents of this model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(&self.schema)
    }

    pub(crate) fn to_bytes_with(&self, schema: &Schema) -> Vec<u8> {
        file_of(self.task(), &self.recipe.to_string(), schema, &self.prequential)
    }

    /// The model that [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let mut input = StateReader::new(checked_body(bytes)?, 0);
        let task = input.section("task", StateReader::read::<String>)?;
        let task = task.map_or(Ok(Task::Binary), |name| name.parse())?;
        let recipe = AnyRecipe::new(&read_part::<String>(&mut input, "spec")?, task)?;
        let schema: Schema = read_part(&mut input, "schema")?;
        StateError::unless(schema.task() == task, "its labels are of another task")?;
        // A program that builds its own rows has no dictionary to bound their indices.
        let features =
            if schema.feature_count() == 0 { UNNAMED_FEATURES } else { schema.feature_count() };
        let mut input = input.with_feature_count(features);
        let mut prequential = recipe.build();
        prequential.restore(&mut input)?;
        input.finish()?;
        Ok(Self { recipe, prequential, schema })
    }

    /// Saves the model. Whatever interrupts this, `path` holds a whole model or is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        WholeFile::open(path.as_ref())?.write(self.to_bytes())
    }

    /// Loads a saved model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|mut file| {
            // A large data file given in place of the model is refused without being read.
            (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            if bytes == MAGIC { file.read_to_end(&mut bytes) } else { Ok(0) }
        });
        read.map_err(Error::file("read", path))?;
        Self::from_bytes(&bytes).map_err(|cause| Error::Model { path: path.to_owned(), cause })
    }
}

/// Format 1 has the same parts without sections around them.
fn read_part<T: DeserializeOwned>(input: &mut StateReader<'_>, tag: &str) -> Result<T, StateError> {
    input.section(tag, StateReader::read)?.map_or_else(|| input.read(), Ok)
}

const UNNAMED_FEATURES: usize = 1 << 26;

/// What stands between the header and the checksum, once both are found to be right.
fn checked_body(bytes: &[u8]) -> Result<&[u8], ModelError> {
    let truncated = || ModelError::Truncated(bytes.len());
    let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotAModel)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let version = u32::from_le_bytes(*version);
    if version > Model::FORMAT_VERSION {
        return Err(ModelError::Newer(version));
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    if u64::from_le_bytes(*length) > bytes.len() as u64 {
        return Err(truncated());
    }
    let (body, checksum) = rest.split_last_chunk::<CHECKSUM_BYTES>().ok_or_else(truncated)?;
    if crc32fast::hash(&bytes[..bytes.len() - CHECKSUM_BYTES]) != u32::from_le_bytes(*checksum) {
        return Err(ModelError::Altered);
    }
    Ok(body)
}
