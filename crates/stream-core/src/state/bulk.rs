//! `#[serde(with = "bulk")]`: a field of a record that holds many numbers, rows or small structs.
//!
//! It is packed by position, which is several times smaller and faster than names. Its type is
//! therefore fixed within a version of its section.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

/// Packs a field.
pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&postcard::to_stdvec(value).map_err(serde::ser::Error::custom)?)
}

/// Unpacks a field.
pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    match postcard::take_from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(Error::custom)? {
        (value, []) => Ok(value),
        _ => Err(Error::custom("a packed field goes on past its end")),
    }
}
