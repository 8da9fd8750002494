//! The header and the checksum around a saved model's sections.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use stream_core::{Section, StateWriter};

use crate::error::{Error, ModelError};

pub(crate) const FORMAT_VERSION: u32 = 3;
/// The first section of a model's file, and of a forecaster's.
pub(crate) const MODEL: Section = Section::new("model", 1);
pub(crate) const FORECASTER: Section = Section::new("forecaster", 1);

const MAGIC: &[u8; 8] = b"DRIFTLN\0";
/// The magic number, the version, and the length of the whole file.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

/// A file of the sections that `fill` writes.
pub(crate) fn sealed(fill: impl FnOnce(&mut StateWriter)) -> Vec<u8> {
    seal(open(StateWriter::default(), fill))
}

/// The same in two steps, for a writer that defers.
pub(crate) fn open(mut out: StateWriter, fill: impl FnOnce(&mut StateWriter)) -> StateWriter {
    out.write(&[0_u8; HEADER_BYTES]);
    fill(&mut out);
    out
}

pub(crate) fn seal(out: StateWriter) -> Vec<u8> {
    let mut bytes = out.into_bytes();
    let length = (bytes.len() + CHECKSUM_BYTES) as u64;
    let header = [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &length.to_le_bytes()].concat();
    bytes[..HEADER_BYTES].copy_from_slice(&header);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// What `parse` makes of the file at `path`.
pub(crate) fn load<T>(path: &Path, parse: fn(&[u8]) -> Result<T, ModelError>) -> Result<T, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| {
        // A large data file given in place of the model is refused without being read.
        (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == MAGIC { file.read_to_end(&mut bytes) } else { Ok(0) }
    });
    read.map_err(Error::file("read", path))?;
    parse(&bytes).map_err(|cause| Error::Model { path: path.to_owned(), cause })
}

/// The format of the model file that `bytes` start with, unless it is a later release's.
pub(crate) fn format_of(bytes: &[u8]) -> Result<u32, ModelError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotAModel)?;
    match u32::from_le_bytes(*rest.first_chunk().ok_or(ModelError::Truncated(bytes.len()))?) {
        later if later > FORMAT_VERSION => Err(ModelError::Newer(format!("format {later}"))),
        format => Ok(format),
    }
}

/// What stands between the header and the checksum, once both are found to be right.
pub(crate) fn checked_body(bytes: &[u8]) -> Result<&[u8], ModelError> {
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
