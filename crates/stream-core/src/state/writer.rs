//! Writing saved state.

use serde::Serialize;

use super::section::{MARK, Section};

/// Collects saved state.
#[derive(Debug, Default)]
pub struct StateWriter {
    bytes: Vec<u8>,
}

impl StateWriter {
    /// Appends a value by position, in postcard. Its type cannot change within a version.
    pub fn write(&mut self, value: &(impl Serialize + ?Sized)) {
        self.bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes))
            .expect("saved state has only sequences of known length");
    }

    /// Appends a record with the names of its fields, in CBOR. Long runs of numbers within it are
    /// [`bulk`](super::bulk).
    pub fn write_record(&mut self, record: &impl Serialize) {
        ciborium::into_writer(record, &mut self.bytes).expect("a vector takes any bytes");
    }

    /// Appends a section that holds what `fill` writes.
    pub fn section(&mut self, section: Section<'_>, fill: impl FnOnce(&mut Self)) {
        self.bytes.extend(MARK);
        self.write(&(section.name, section.version, section.is_derived));
        let start = self.bytes.len() + size_of::<u64>();
        self.bytes.resize(start, 0);
        fill(self);
        let length = (self.bytes.len() - start) as u64;
        self.bytes[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
    }

    /// Appends a section that holds one record.
    pub fn record(&mut self, section: Section<'_>, record: &impl Serialize) {
        self.section(section, |out| out.write_record(record));
    }

    /// Everything written so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}
