//! Saving and restoring what has been learned.
//!
//! Parameters are not state. A model is first built from its spec, which checks them, and its state
//! is then restored into it. The bytes are postcard, which goes by position: a type that is written
//! here is part of the model file format.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Row;

/// State that survives in a model file.
pub trait Persist {
    /// Writes everything that later results depend on.
    fn save(&self, out: &mut StateWriter);

    /// Reads what [`save`](Self::save) wrote into a freshly built value with the same parameters.
    /// It must refuse any state that would later panic or hang.
    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError>;
}

/// Collects saved state.
#[derive(Debug, Default)]
pub struct StateWriter {
    bytes: Vec<u8>,
}

impl StateWriter {
    /// The saved form of one value.
    pub fn bytes_of(value: &(impl Persist + ?Sized)) -> Vec<u8> {
        let mut out = Self::default();
        value.save(&mut out);
        out.bytes
    }

    /// Appends a value.
    pub fn write(&mut self, value: &(impl Serialize + ?Sized)) {
        self.bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes))
            .expect("saved state has only sequences of known length");
    }

    /// Everything written so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// Hands back saved state in the order in which it was written.
#[derive(Debug)]
pub struct StateReader<'a> {
    rest: &'a [u8],
    feature_count: usize,
}

impl<'a> StateReader<'a> {
    /// Reads the state of a model that knows at most `feature_count` features.
    pub fn new(bytes: &'a [u8], feature_count: usize) -> Self {
        Self { rest: bytes, feature_count }
    }

    /// The same reader, once the number of features has been read from it.
    pub fn with_feature_count(self, feature_count: usize) -> Self {
        Self { feature_count, ..self }
    }

    /// The next value.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, StateError> {
        let (value, rest) =
            postcard::take_from_bytes(self.rest).map_err(|error| StateError(error.to_string()))?;
        self.rest = rest;
        Ok(value)
    }

    /// Refuses a stored row that breaks the rules of [`Row`] or names an unknown feature.
    pub fn check_row(&self, row: Row<'_>) -> Result<(), StateError> {
        let sound = row.features().iter().all(|f| f.value().is_finite() && f.value() != 0.0);
        StateError::unless(sound && row.width() <= self.feature_count, "a stored row is malformed")
    }

    /// Refuses bytes that are left over.
    pub fn finish(self) -> Result<(), StateError> {
        StateError::unless(self.rest.is_empty(), "there are bytes after its end")
    }
}

/// Saved state that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the saved state is damaged: {0}")]
pub struct StateError(String);

impl StateError {
    /// An error that names `fault`, unless the state is `sound`.
    pub fn unless(sound: bool, fault: &str) -> Result<(), Self> {
        if sound { Ok(()) } else { Err(Self(fault.to_owned())) }
    }
}
