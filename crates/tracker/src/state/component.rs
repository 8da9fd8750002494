//! Saving a learner as a tree of sections, with a record in each leaf.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{Section, StateError, StateReader, StateWriter};

/// Reads state of model format 1 or 2, and writes it as the first version of format 3.
type Upgrade = fn(&mut StateReader<'_>, &mut StateWriter) -> Result<(), StateError>;

/// What one section holds: a record, or further sections.
pub(crate) trait Component {
    fn write_to(&self, out: &mut StateWriter);
    fn read_from(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError>;

    fn save_in(&self, section: Section<'_>, out: &mut StateWriter) {
        out.section(section, |out| self.write_to(out));
    }

    /// Reads its section, or the old state that stands in its place.
    fn restore_or_upgrade(
        &mut self,
        section: Section<'_>,
        input: &mut StateReader<'_>,
        upgrade: Upgrade,
    ) -> Result<(), StateError> {
        if input.section(section, |input| self.read_from(input))?.is_some() {
            return Ok(());
        }
        // A section that is not known comes from a later release, not from an earlier one.
        if let Err(newer @ StateError::Newer(_)) = input.clone().finish() {
            return Err(newer);
        }
        let mut out = StateWriter::default();
        upgrade(input, &mut out)?;
        StateReader::new(&out.into_bytes(), 0).required_section(section, |it| self.read_from(it))
    }
}

impl<T: Serialize + DeserializeOwned + Clone + Send + 'static> Component for T {
    fn write_to(&self, out: &mut StateWriter) {
        out.write_large(self, |out, record| out.write_record(record));
    }

    fn read_from(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        input.read_record().map(|record| *self = record)
    }
}

/// Lists the fields of a type that are saved, in order, each with its section.
///
/// A `derived` field stays as it was built if its section is missing or too new. So does one under
/// `if_any`, which is an `Option`, if it `starts_empty`; if not, the model goes without it. Then the type's `after_loading` rebuilds its indexes, and says
/// whether its records are sound.
macro_rules! components {
    (
        $type:ident $(<$vector:ident>)? { $($field:ident: $section:ident),* }
        $(derived { $($derived:ident: $derived_section:ident),* })?
        $(if_any { $optional:ident: $optional_section:ident, starts_empty: $keeps:literal })?
    ) => {
        const _: () = {
            use stream_core::{StateError, StateReader, StateWriter};
            use $crate::state::{Component, sections::*};

            impl$(<const $vector: bool>)? Component for $type$(<$vector>)? {
                fn write_to(&self, out: &mut StateWriter) {
                    $(self.$field.save_in($section, out);)*
                    $($(self.$derived.save_in($derived_section, out);)*)?
                    $(self.$optional.iter().for_each(|it| it.save_in($optional_section, out));)?
                }

                fn read_from(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
                    $(input.required_section($section, |it| self.$field.read_from(it))?;)*
                    $($(input.section($derived_section, |it| self.$derived.read_from(it))?;)*)?
                    $(if let Some(field) = &mut self.$optional {
                        let found = input.section($optional_section, |it| field.read_from(it))?;
                        self.$optional.take_if(|_| found.is_none() && !$keeps);
                    })?
                    StateError::unless(self.after_loading(), "an expert of `auto` is malformed")
                }
            }
        };
    };
}

pub(crate) use components;
