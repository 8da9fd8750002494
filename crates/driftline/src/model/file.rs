//! The bytes of a model file, as `docs/reference/model-format.md` lays them out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stream_core::{Persist, Section, SpecError, StateError, StateReader, StateWriter, Task};
use stream_io::Schema;

use super::{Model, ModelRecipe};
use crate::error::{Error, ModelError};
use crate::whole_file::WholeFile;

const MAGIC: &[u8; 8] = b"DRIFTLN\0";
/// The magic number, the version, and the length of the whole file.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;
/// A program that builds its own rows has no dictionary to bound their indices.
const UNNAMED_FEATURES: usize = 1 << 26;

const MODEL: Section = Section::new("model", 1);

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
    pub const FORMAT_VERSION: u32 = 3;

    /// The contents of this model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(&self.schema)
    }

    pub(crate) fn to_bytes_with(&self, schema: &Schema) -> Vec<u8> {
        let mut out = StateWriter::default();
        out.write(&[0_u8; HEADER_BYTES]);
        out.record(
            MODEL,
            &SavedRecipe { task: self.task().to_string(), spec: self.spec().to_string() },
        );
        schema.save(&mut out);
        self.prequential.save(&mut out);

        let mut bytes = out.into_bytes();
        let length = (bytes.len() + CHECKSUM_BYTES) as u64;
        let header =
            [MAGIC, &Self::FORMAT_VERSION.to_le_bytes()[..], &length.to_le_bytes()].concat();
        bytes[..HEADER_BYTES].copy_from_slice(&header);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The model that [`to_bytes`](Self::to_bytes) wrote, in this release or any earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let format = format_of(bytes)?;
        let mut input = StateReader::new(checked_body(bytes)?, 0);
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

/// The format of the model file that `bytes` start with, unless it is a later release's.
pub(crate) fn format_of(bytes: &[u8]) -> Result<u32, ModelError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotAModel)?;
    match u32::from_le_bytes(*rest.first_chunk().ok_or(ModelError::Truncated(bytes.len()))?) {
        later if later > Model::FORMAT_VERSION => Err(ModelError::Newer(format!("format {later}"))),
        format => Ok(format),
    }
}

/// What stands between the header and the checksum, once both are found to be right.
fn checked_body(bytes: &[u8]) -> Result<&[u8], ModelError> {
    let truncated = || ModelError::Truncated(bytes.len());
    let (header, rest) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or_else(truncated)?;
    if header.last_chunk().is_some_and(|length| u64::from_le_bytes(*length) > bytes.len() as u64) {
        return Err(truncated());
    }
    let (body, checksum) = rest.split_last_chunk::<CHECKSUM_BYTES>().ok_or_else(truncated)?;
    if crc32fast::hash(&bytes[..bytes.len() - CHECKSUM_BYTES]) != u32::from_le_bytes(*checksum) {
        return Err(ModelError::Altered);
    }
    Ok(body)
}
