//! Giving each row the activity of its entities, for a learner that reads it.

use featurizer::ActivityLog;
use serde::{Deserialize, Serialize};
use stream_core::state::packed_row;
use stream_core::{
    Activity, Measure, Row, RowBuf, Section, StateError, StateReader, StateWriter, Time,
};

const ACTIVITY: Section = Section::new("activity", 1);

#[derive(Clone, Serialize, Deserialize)]
struct Uncounted {
    #[serde(with = "packed_row")]
    row: RowBuf,
    time: Time,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entities {
    pub log: ActivityLog,
    /// A row that was predicted without an id. It is counted with its label, if that comes next.
    uncounted: Option<Uncounted>,
    /// Whether any row has been offered.
    #[serde(skip)]
    is_used: bool,
}

impl Entities {
    /// Counts a row, and returns the activity from before it.
    pub fn take(&mut self, row: Row<'_>, time: Time, in_use: &[Measure]) -> Vec<Activity> {
        self.count_held(in_use);
        self.log.take(row, time, in_use)
    }

    /// Holds a row until it is seen whether its label comes next. Its features from the index
    /// `known` up are new, and those indices may yet go to others.
    pub fn hold(&mut self, row: Row<'_>, time: Time, known: usize) {
        let mut own = RowBuf::default();
        // The clock's calendar only shows that there is a clock.
        let is_kept =
            |it: &&stream_core::Feature| (it.index() as usize) < known || it.season().is_some();
        row.features().iter().filter(is_kept).for_each(|&feature| own.push_feature(feature));
        row.missing().iter().for_each(|&index| own.push_missing(index));
        (self.uncounted, self.is_used) = (Some(Uncounted { row: own, time }), true);
    }

    pub fn count_held(&mut self, in_use: &[Measure]) {
        self.is_used = true;
        if let Some(Uncounted { row, time }) = self.uncounted.take() {
            self.log.take(row.as_row(), time, in_use);
        }
    }

    /// The row that was held has come back with its label.
    pub fn release_held(&mut self) {
        self.uncounted = None;
    }

    pub fn save(&self, out: &mut StateWriter) {
        if self.is_used {
            out.large_record(ACTIVITY, self);
        }
    }

    pub fn restore(input: &mut StateReader<'_>) -> Result<Self, StateError> {
        let Some(saved) = input.section(ACTIVITY, StateReader::read_record::<Self>)? else {
            return Ok(Self::default());
        };
        StateError::unless(saved.log.is_sound(), "its record of activity is malformed")?;
        Ok(Self { is_used: true, ..saved })
    }
}
