//! An engine at rest: its model file, then all that it has measured.

use eval::AnyScorecard;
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
        let mut bytes = self.model.to_bytes();
        let model_length = bytes.len();
        let measurements = Measurements { scorecard: &self.scorecard };
        ciborium::into_writer(&measurements, &mut bytes).expect("a vector takes any bytes");
        let checksum = crc32fast::hash(&bytes[model_length..]);
        bytes.extend(checksum.to_le_bytes());
        bytes.extend((model_length as u64).to_le_bytes());
        bytes
    }

    /// The engine that made the [`snapshot`](Self::snapshot), given the options that it had.
    pub fn from_snapshot(bytes: &[u8], options: Options) -> Result<Self, ModelError> {
        let (model, measurements) = checked_parts(bytes).ok_or(ModelError::Altered)?;
        let Measurements::<AnyScorecard> { scorecard } =
            ciborium::from_reader(measurements).map_err(|_| ModelError::Altered)?;
        let engine = Self::new(AnyModel::from_bytes(model)?, options);
        Ok(Self { scorecard, ..engine.map_err(|_| ModelError::Altered)? })
    }
}

fn checked_parts(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, model_length) = bytes.split_last_chunk()?;
    let (rest, checksum) = rest.split_last_chunk()?;
    let parts = rest.split_at_checked(u64::from_le_bytes(*model_length).try_into().ok()?)?;
    (crc32fast::hash(parts.1) == u32::from_le_bytes(*checksum)).then_some(parts)
}
