//! Saving and restoring what has been learned.
//!
//! Parameters are not state. A model is first built from its spec, which checks them, and its state
//! is then restored into it. Each component writes a named, versioned [`Section`], which holds
//! further sections, a record whose fields go by name, or values that go by position.
//!
//! | to | do |
//! |---|---|
//! | add a field to a record | Give it `#[serde(default)]`, and raise the section's version |
//! | change anything else | Raise the version, freeze the old type, and read it by [`StateReader::version`] |
//! | add a component | Give it a section, and start it empty where [`StateReader::section`] finds none |

pub mod bulk;
mod error;
pub mod packed_row;
mod reader;
mod section;
#[cfg(test)]
mod tests;
mod writer;

pub use error::StateError;
pub use reader::StateReader;
pub use section::Section;
pub use writer::StateWriter;

/// State that survives in a model file.
pub trait Persist {
    /// Writes everything that later results depend on.
    fn save(&self, out: &mut StateWriter);

    /// Reads what [`save`](Self::save) wrote into a freshly built value with the same parameters.
    /// It must refuse any state that would later panic or hang.
    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError>;

    /// All that [`save`](Self::save) writes.
    fn saved_state(&self) -> Vec<u8> {
        let mut out = StateWriter::default();
        self.save(&mut out);
        out.into_bytes()
    }
}
