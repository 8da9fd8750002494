//! Where a job has got to. It is kept beside the model, whose bytes thus depend only on its rows.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};
use stream_core::math::mix;
use stream_core::{Event, Persist, StateReader, Task, Time};
use stream_io::{Input, Schema};
use xxhash_rust::xxh3::xxh3_64;

use super::claim::Claim;
use crate::Error;
use crate::whole_file::WholeFile;

/// So much of each end of a file is looked at to recognise it.
const END_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The length of the input and a digest of its ends, if it is a file.
    input: Option<(u64, u64)>,
    pub settings: u64,
    /// The latest last.
    pub marks: Vec<Mark>,
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Ending {
    Finished,
    BadInput,
}

/// How much of its output a job's caller has written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Written {
    /// Predictions.
    pub rows: u64,
    /// The length of their file.
    pub bytes: u64,
}

/// A place in the input.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Mark {
    pub events: u64,
    pub digest: u64,
    pub written: Written,
    /// A digest of the model's file there, if it has one.
    pub model: Option<u64>,
}

pub(super) fn digest(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

pub(super) fn digest_of_file(path: &Path) -> Option<u64> {
    fs::read(path).ok().map(|bytes| digest(&bytes))
}

#[inline]
pub(super) fn fold_into(so_far: u64, event: Event<'_>, task: Task) -> u64 {
    let (row, micros) =
        (event.record.row, |time: Option<Time>| time.map_or(0, Time::unix_micros) as u64);
    let rest = [
        event
            .record
            .label
            .map_or(2, |it| if task == Task::Binary { it as u64 } else { it.to_bits() }),
        event.record.weight.to_bits(),
        micros(event.time),
        micros(event.label_time),
        digest(event.id.as_bytes()),
    ];
    row.missing().iter().map(|&index| index.into()).chain(rest).fold(row.mix_into(so_far), mix)
}

/// A digest of both ends of the first `length` bytes.
fn digest_of_ends(path: &Path, length: u64) -> io::Result<u64> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    for start in [0, length.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        (&mut file).take(length.min(END_BYTES)).read_to_end(&mut bytes)?;
    }
    Ok(digest(&bytes))
}

fn regular_file(input: &Input) -> Option<(&Path, u64)> {
    let Input::Path(path) = input else { return None };
    Some((path, fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len()))
}

impl Record {
    pub fn new(input: &Input, settings: &str) -> Self {
        let ends = |(path, length)| Some((length, digest_of_ends(path, length).ok()?));
        let input = regular_file(input).and_then(ends);
        Self { input, settings: digest(settings.as_bytes()), marks: Vec::new(), ending: None }
    }

    /// Whether `input` may be its input, to which rows may since have been added. A pipe shows
    /// only in its rows whether it is.
    pub fn has_input(&self, input: &Input) -> bool {
        match (self.input, regular_file(input)) {
            (Some((length, ends)), Some((path, _))) if self.ending != Some(Ending::BadInput) => {
                digest_of_ends(path, length).is_ok_and(|found| found == ends)
            }
            _ => true,
        }
    }

    pub fn read(claim: &Claim) -> Result<Option<Self>, Error> {
        let path = claim.beside("job");
        match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Error::file("read", &path)),
        }
    }

    pub fn write(&self, claim: &Claim) -> Result<(), Error> {
        WholeFile::open(&claim.beside("job"))?
            .write(serde_json::to_vec(self).expect("it has no maps"))
    }
}

pub(super) fn write_first_schema(claim: &Claim, schema: &Schema) -> Result<(), Error> {
    WholeFile::open(&claim.beside("job-columns"))?.write(schema.saved_state())
}

pub(super) fn read_first_schema(claim: &Claim) -> Result<Schema, Error> {
    let (path, mut schema) = (claim.beside("job-columns"), Schema::default());
    let read = fs::read(&path).and_then(|bytes| {
        schema.restore(&mut StateReader::new(&bytes, 0)).map_err(io::Error::other)
    });
    read.map(|()| schema).map_err(Error::file("read", &path))
}
