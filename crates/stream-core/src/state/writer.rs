//! Writing saved state.

use serde::Serialize;

use super::section::{MARK, Section};

type Fill = Box<dyn FnOnce(&mut StateWriter) + Send>;

/// Collects saved state.
#[derive(Default)]
pub struct StateWriter {
    bytes: Vec<u8>,
    /// If it defers: all that comes before `bytes`.
    deferred: Option<Vec<Fill>>,
}

impl StateWriter {
    /// One that only copies large values, and leaves packing them to [`into_bytes`](Self::into_bytes),
    /// which another thread may call. The bytes are the same.
    pub fn deferring() -> Self {
        Self { bytes: Vec::new(), deferred: Some(Vec::new()) }
    }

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

    /// Appends what `write` makes of a value that is far quicker to copy than to write.
    pub fn write_large<T: Clone + Send + 'static>(&mut self, value: &T, write: fn(&mut Self, &T)) {
        match self.deferred {
            Some(_) => {
                let copy = value.clone();
                self.defer(Box::new(move |out| write(out, &copy)));
            }
            None => write(self, value),
        }
    }

    fn defer(&mut self, fill: Fill) {
        let before = std::mem::take(&mut self.bytes);
        self.deferred.get_or_insert_default().push(Box::new(move |out| {
            out.bytes.extend(before);
            fill(out);
        }));
    }

    fn append_to(self, out: &mut Self) {
        self.deferred.into_iter().flatten().for_each(|fill| fill(out));
        out.bytes.extend(self.bytes);
    }

    /// Appends a section that holds what `fill` writes.
    pub fn section(&mut self, section: Section<'_>, fill: impl FnOnce(&mut Self)) {
        self.bytes.extend(MARK);
        self.write(&(section.name, section.version, section.is_derived));
        if self.deferred.is_none() {
            return self.write_with_length(fill);
        }
        let mut contents = Self::deferring();
        fill(&mut contents);
        self.defer(Box::new(|out| out.write_with_length(|out| contents.append_to(out))));
    }

    fn write_with_length(&mut self, fill: impl FnOnce(&mut Self)) {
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

    /// The same for a [large](Self::write_large) one.
    pub fn large_record<T: Serialize + Clone + Send + 'static>(
        &mut self,
        section: Section<'_>,
        record: &T,
    ) {
        self.section(section, |out| out.write_large(record, |out, it| out.write_record(it)));
    }

    /// Everything written so far.
    pub fn into_bytes(self) -> Vec<u8> {
        if self.deferred.is_none() {
            return self.bytes;
        }
        let mut out = Self::default();
        self.append_to(&mut out);
        out.bytes
    }
}
