//! Reading saved state.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Section, StateError, StateWriter};
use crate::Row;

/// Hands back saved state in the order in which it was written.
#[derive(Clone, Debug)]
pub struct StateReader<'a> {
    rest: &'a [u8],
    feature_count: usize,
    version: u32,
}

impl<'a> StateReader<'a> {
    /// Reads the state of a model that knows at most `feature_count` features.
    pub fn new(bytes: &'a [u8], feature_count: usize) -> Self {
        Self { rest: bytes, feature_count, version: 0 }
    }

    /// The same reader, once the number of features has been read from it.
    pub fn with_feature_count(self, feature_count: usize) -> Self {
        Self { feature_count, ..self }
    }

    /// The most features that the model knows.
    pub fn feature_count(&self) -> usize {
        self.feature_count
    }

    /// The version of the section that is being read. It is 0 in model formats 1 and 2.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The next value, which goes by position.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T, StateError> {
        let (value, rest) = postcard::take_from_bytes(self.rest).map_err(StateError::damaged)?;
        self.rest = rest;
        Ok(value)
    }

    /// The next record, whose fields go by name.
    pub fn read_record<T: DeserializeOwned>(&mut self) -> Result<T, StateError> {
        ciborium::from_reader::<Whole<T>, _>(&mut self.rest).map_err(StateError::damaged)?.0
    }

    /// The next value, laid out by position as `Frozen`, in the record that has its fields by name.
    pub fn migrate<Frozen, T>(&mut self) -> Result<T, StateError>
    where
        Frozen: DeserializeOwned + Serialize,
        T: DeserializeOwned,
    {
        let mut out = StateWriter::default();
        out.write_record(&self.read::<Frozen>()?);
        StateReader::new(&out.into_bytes(), 0).read_record()
    }

    /// What `read` makes of `wanted`, in its own version or an earlier one, all of which it must
    /// read. `None` if something else comes next, as in state from before the section existed.
    pub fn section<T>(
        &mut self,
        wanted: Section<'_>,
        read: impl FnOnce(&mut Self) -> Result<T, StateError>,
    ) -> Result<Option<T>, StateError> {
        let is_wanted =
            |found: Section<'_>| found.name == wanted.name && found.version <= wanted.version;
        match self.next_section(is_wanted) {
            Some((found, contents, rest)) if is_wanted(found) => {
                let mut inside = Self { rest: contents, version: found.version, ..*self };
                let value = read(&mut inside)?;
                inside.finish()?;
                self.rest = rest;
                Ok(Some(value))
            }
            Some((found, ..)) if found.name == wanted.name => Err(unknown(found)),
            _ => Ok(None),
        }
    }

    /// Whether the next section has this one's name.
    pub fn comes_next(&self, wanted: Section<'_>) -> bool {
        Section::split(self.rest).is_some_and(|(found, ..)| found.name == wanted.name)
    }

    /// What [`section`](Self::section) gives, for one that must be there.
    pub fn required_section<T>(
        &mut self,
        wanted: Section<'_>,
        read: impl FnOnce(&mut Self) -> Result<T, StateError>,
    ) -> Result<T, StateError> {
        let value = self.section(wanted, read)?;
        value.ok_or_else(|| self.surprise(&format!("it has no `{}` section", wanted.name)))
    }

    /// The record in a section that must be there.
    pub fn record<T: DeserializeOwned>(&mut self, wanted: Section<'_>) -> Result<T, StateError> {
        self.required_section(wanted, Self::read_record)
    }

    /// The next record, or in model formats 1 and 2, what the `Frozen` layout migrates to.
    pub fn read_record_or<Frozen, T>(&mut self) -> Result<T, StateError>
    where
        Frozen: DeserializeOwned + Serialize,
        T: DeserializeOwned,
    {
        if self.version == 0 { self.migrate::<Frozen, T>() } else { self.read_record() }
    }

    /// The same, in a section that must be there.
    pub fn record_or<Frozen, T>(&mut self, wanted: Section<'_>) -> Result<T, StateError>
    where
        Frozen: DeserializeOwned + Serialize,
        T: DeserializeOwned,
    {
        self.required_section(wanted, Self::read_record_or::<Frozen, T>)
    }

    /// Refuses a stored row that breaks the rules of [`Row`] or names an unknown feature.
    pub fn check_row(&self, row: Row<'_>) -> Result<(), StateError> {
        let sound = row.features().iter().all(|f| f.value().is_finite() && f.value() != 0.0);
        StateError::unless(sound && row.width() <= self.feature_count, "a stored row is malformed")
    }

    /// Refuses whatever is left over, but for derived sections.
    pub fn finish(mut self) -> Result<(), StateError> {
        while let Some((Section { is_derived: true, .. }, _, rest)) = Section::split(self.rest) {
            self.rest = rest;
        }
        if self.rest.is_empty() { Ok(()) } else { Err(self.surprise("it goes on past its end")) }
    }

    /// The first section ahead that is wanted or cannot be skipped.
    fn next_section(
        &self,
        is_wanted: impl Fn(Section<'_>) -> bool,
    ) -> Option<(Section<'a>, &'a [u8], &'a [u8])> {
        std::iter::successors(Section::split(self.rest), |(.., rest)| Section::split(rest))
            .find(|&(found, ..)| is_wanted(found) || !found.is_derived)
    }

    /// A sound section where none was expected is a later release's. Anything else is the `fault`.
    fn surprise(&self, fault: &str) -> StateError {
        match self.next_section(|_| false) {
            Some((found, ..)) if found.version > 0 => unknown(found),
            _ => StateError::damaged(fault),
        }
    }
}

fn unknown(Section { name, version, .. }: Section<'_>) -> StateError {
    StateError::Newer(format!("version {version} of a section `{}`", name.escape_debug()))
}

/// A record, unless it has a field that would be dropped.
struct Whole<T>(Result<T, StateError>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut unknown = None;
        let record = serde_ignored::deserialize(deserializer, |path| {
            unknown.get_or_insert_with(|| format!("a field `{}`", path.to_string().escape_debug()));
        })?;
        Ok(Self(unknown.map_or(Ok(record), |field| Err(StateError::Newer(field)))))
    }
}
