//! An engine at rest: its model file, then all that it has measured.

use eval::AnyScorecard;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Engine, Options};
use crate::{AnyModel, ModelError};

/// What a model file lacks. It is CBOR, which goes by name: a field that is added needs a default.
#[derive(Serialize, Deserialize)]
struct Measurements<Card> {
    scorecard: Card,
}

#[doc(hidden)]
impl Engine {
    /// All that later answers and reports depend on, but for the options.
    pub fn snapshot(&self) -> Vec<u8> {
        with_record(self.model.to_bytes(), &Measurements { scorecard: &self.scorecard })
    }

    /// The engine that made the [`snapshot`](Self::snapshot), given the options that it had.
    pub fn from_snapshot(bytes: &[u8], options: Options) -> Result<Self, ModelError> {
        let (model, Measurements::<AnyScorecard> { scorecard }) = split_record(bytes)?;
        let engine = Self::new(AnyModel::from_bytes(model)?, options);
        Ok(Self { scorecard, ..engine.map_err(|_| ModelError::Altered)? })
    }
}

/// `bytes`, followed by `record`, its checksum, and where it starts.
pub fn with_record(mut bytes: Vec<u8>, record: &impl Serialize) -> Vec<u8> {
    let start = bytes.len();
    ciborium::into_writer(record, &mut bytes).expect("a vector takes any bytes");
    let checksum = crc32fast::hash(&bytes[start..]);
    bytes.extend(checksum.to_le_bytes());
    bytes.extend((start as u64).to_le_bytes());
    bytes
}

/// What [`with_record`] was given.
pub fn split_record<T: DeserializeOwned>(bytes: &[u8]) -> Result<(&[u8], T), ModelError> {
    let (before, record) = checked_parts(bytes).ok_or(ModelError::Altered)?;
    Ok((before, ciborium::from_reader(record).map_err(|_| ModelError::Altered)?))
}

fn checked_parts(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, start) = bytes.split_last_chunk()?;
    let (rest, checksum) = rest.split_last_chunk()?;
    let parts = rest.split_at_checked(u64::from_le_bytes(*start).try_into().ok()?)?;
    (crc32fast::hash(parts.1) == u32::from_le_bytes(*checksum)).then_some(parts)
}
