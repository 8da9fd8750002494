//! An engine at rest: its model file, then all that it has measured.

use ciborium::Value;
use eval::Scorecard;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stream_core::{StateError, StateReader, StateWriter};

use super::{Engine, Options};
use crate::envelope::{self, format_of};
use crate::{Model, ModelError};

/// What a model file lacks.
#[derive(Serialize, Deserialize)]
struct Measurements<Card> {
    scorecard: Card,
}

/// For the [front ends](crate::frontend). These may change in any release.
impl Engine {
    /// All that later answers and reports depend on, but for the options.
    pub fn snapshot(&self) -> SnapshotDraft {
        let fill = |out: &mut _| self.model.write_with(&self.model.schema, out);
        let draft = SnapshotDraft {
            model: envelope::open(StateWriter::deferring(), fill),
            records: Vec::new(),
        };
        draft.with_record(&Measurements { scorecard: &self.scorecard })
    }

    /// The engine that made the [`snapshot`](Self::snapshot), given the options that it had.
    pub fn from_snapshot(bytes: &[u8], options: Options) -> Result<Self, ModelError> {
        let (model, scorecard) = if format_of(bytes)? > 2 {
            split_record(bytes).map(|(model, Measurements { scorecard })| (model, scorecard))?
        } else {
            let (model, record) = checked_parts(bytes).ok_or(ModelError::Altered)?;
            let Measurements { scorecard } =
                ciborium::from_reader(record).map_err(|_| ModelError::Altered)?;
            (model, migrate_format_2(scorecard).ok_or(ModelError::Altered)?)
        };
        let engine = Self::new(Model::from_bytes(model)?, options);
        let engine = engine.map_err(|cause| StateError::Damaged(cause.to_string()))?;
        let mut engine = Self { scorecard, ..engine };
        engine.review_while_watching();
        Ok(engine)
    }
}

/// Beside model format 2, a binary scorecard has its progress among its own fields, and counts the
/// scored rows only in its tally. A multiclass one has its confusion matrix as a map.
fn migrate_format_2(mut scorecard: Value) -> Option<Scorecard> {
    const PROGRESS: [&str; 8] =
        ["scoring", "rows", "inherited", "clock", "drifts", "arrivals", "curve", "next_point"];
    let (task, card) = scorecard.as_map_mut()?.first_mut()?;
    if task.as_text()? == "Binary" {
        let fields = card.as_map_mut()?;
        let (_, tally) = fields.iter().find(|(name, _)| name.as_text() == Some("tally"))?;
        let scored =
            tally.deserialized::<Vec<u64>>().ok()?.into_iter().fold(0, u64::saturating_add);
        let is_progress = |(name, _): &mut (Value, Value)| {
            name.as_text().is_some_and(|it| PROGRESS.contains(&it))
        };
        let progress = fields.extract_if(.., is_progress).chain([("scored".into(), scored.into())]);
        let progress = Value::Map(progress.collect());
        fields.push(("progress".into(), progress));
    }
    let is_confusion = |(name, _): &&mut (Value, Value)| name.as_text() == Some("confusion");
    if let Some((_, confusion)) = card.as_map_mut()?.iter_mut().find(is_confusion) {
        let pairs = confusion.as_map_mut()?.drain(..).map(|(key, rows)| vec![key, rows].into());
        *confusion = Value::Array(pairs.collect());
    }
    let mut out = StateWriter::default();
    out.write_record(&scorecard);
    StateReader::new(&out.into_bytes(), 0).read_record().ok()
}

/// A snapshot that has been copied out of its engine, and may be packed on any thread.
pub struct SnapshotDraft {
    model: StateWriter,
    records: Vec<Vec<u8>>,
}

impl SnapshotDraft {
    /// Adds a record. Its fields go by name, so one that is added needs a default.
    pub fn with_record(mut self, record: &impl Serialize) -> Self {
        let mut out = StateWriter::default();
        out.write_record(record);
        self.records.push(out.into_bytes());
        self
    }

    /// The model's file, and then each record with its checksum and where it starts.
    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = envelope::seal(self.model);
        for record in self.records {
            let (start, checksum) = (bytes.len() as u64, crc32fast::hash(&record));
            bytes.extend(
                record.into_iter().chain(checksum.to_le_bytes()).chain(start.to_le_bytes()),
            );
        }
        bytes
    }
}

/// The last record of a [`SnapshotDraft`], and the bytes before it.
pub fn split_record<T: DeserializeOwned>(bytes: &[u8]) -> Result<(&[u8], T), ModelError> {
    format_of(bytes)?;
    let (before, record) = checked_parts(bytes).ok_or(ModelError::Altered)?;
    Ok((before, StateReader::new(record, 0).read_record()?))
}

fn checked_parts(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, start) = bytes.split_last_chunk()?;
    let (rest, checksum) = rest.split_last_chunk()?;
    let parts = rest.split_at_checked(u64::from_le_bytes(*start).try_into().ok()?)?;
    (crc32fast::hash(parts.1) == u32::from_le_bytes(*checksum)).then_some(parts)
}
