//! Saving and restoring what has been learned.
//!
//! Parameters are not state. A model is first built from its spec, which checks them, and its state
//! is then restored into it. The bytes are postcard, which goes by position: a type that is written
//! here is part of the model file format. State that a release adds goes in a tagged section, which
//! older state simply lacks.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Row;

/// Opens a section. No number starts with these bytes: a varint is never this long, and as a float
/// they are a NaN.
const SECTION_MARK: [u8; 10] = [0xFF; 10];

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

    /// Appends what `fill` writes, under a name and with its length.
    pub fn section(&mut self, tag: &str, fill: impl FnOnce(&mut Self)) {
        self.bytes.extend(SECTION_MARK);
        self.write(tag);
        let start = self.bytes.len() + size_of::<u64>();
        self.bytes.resize(start, 0);
        fill(self);
        let length = (self.bytes.len() - start) as u64;
        self.bytes[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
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

    /// What `read` makes of the section that comes next, all of which it must read. `None` if
    /// something else comes next, as in state from before the section existed.
    pub fn section<T>(
        &mut self,
        tag: &str,
        read: impl FnOnce(&mut Self) -> Result<T, StateError>,
    ) -> Result<Option<T>, StateError> {
        let named = self.rest.strip_prefix(&SECTION_MARK).map(postcard::take_from_bytes::<&str>);
        let Some(Ok((_, rest))) = named.filter(|named| matches!(named, Ok((t, _)) if *t == tag))
        else {
            return Ok(None);
        };
        let (inside, rest) = rest
            .split_first_chunk()
            .and_then(|(length, rest)| {
                rest.split_at_checked(usize::try_from(u64::from_le_bytes(*length)).ok()?)
            })
            .ok_or_else(|| StateError(format!("its `{tag}` section is cut short")))?;
        let mut section = Self { rest: inside, ..*self };
        let value = read(&mut section)?;
        section.finish()?;
        self.rest = rest;
        Ok(Some(value))
    }

    /// The same, for a section that must be there.
    pub fn required_section<T>(
        &mut self,
        tag: &str,
        read: impl FnOnce(&mut Self) -> Result<T, StateError>,
    ) -> Result<T, StateError> {
        self.section(tag, read)?.ok_or_else(|| StateError(format!("it has no `{tag}` section")))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_read_only_under_its_own_tag_and_only_whole() {
        let mut out = StateWriter::default();
        out.section("new", |out| out.write(&(1_u8, 2_u8)));
        out.write(&u64::MAX);
        let bytes = out.into_bytes();

        let mut input = StateReader::new(&bytes, 0);
        assert_eq!(input.section("other", StateReader::read::<u8>), Ok(None));
        assert_eq!(input.section("new", StateReader::read), Ok(Some((1_u8, 2_u8))));
        assert_eq!(input.section("new", StateReader::read::<u8>), Ok(None));
        assert_eq!(input.read(), Ok(u64::MAX));

        assert!(StateReader::new(&bytes, 0).section("new", StateReader::read::<u8>).is_err());
        assert!(StateReader::new(&bytes[..23], 0).section("new", |_| Ok(())).is_err());
    }
}
