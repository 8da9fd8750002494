//! The columns that say when a row happened and how its label comes.

use stream_core::{Arrival, Batch, Time, message};

use super::Schema;
use crate::cell::Cell;
use crate::error::{InputError, Result};
use crate::kind::Kind;
use crate::{Value, time_cell, time_number};

/// What a row's cells say about time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stamps {
    pub(crate) time: Option<Time>,
    label_time: Option<Time>,
    /// Whether it is only the label of an earlier row, so that its other cells do not count.
    pub(crate) is_label: bool,
}

impl Stamps {
    #[inline]
    pub(crate) fn put_on_last_row(self, batch: &mut Batch) {
        if self.time.is_some() {
            batch.time_last_row(self.time, self.label_time);
        }
    }
}

impl Schema {
    /// How the labels of its inputs come.
    pub fn arrival(&self) -> Arrival {
        let has = |kind| self.columns.of_kind(kind).next().is_some();
        match (has(Kind::JoinId), has(Kind::LabelTime)) {
            (true, _) => Arrival::ById,
            (_, true) => Arrival::AtLabelTime,
            _ => Arrival::AfterDelay,
        }
    }

    /// Goes back to rows that carry their labels, with no join and no label times.
    pub fn forget_arrival(&mut self) {
        self.replace_kind(Kind::JoinId, Kind::Id);
        self.replace_kind(Kind::LabelTime, Kind::Dropped);
    }

    /// The time that `value` stands for, by the rules for a file's time column; nothing if it is
    /// missing.
    pub fn time(&mut self, value: Value<'_>) -> Result<Option<Time>> {
        let mut format = self.date_format.clone();
        let time = time_cell::read(value.into(), &mut format)?;
        self.date_format = format;
        Ok(time)
    }

    /// A schema that reads times as this one does and has nothing else, on which to try them out.
    pub fn times_only(&self) -> Self {
        Self { date_format: self.date_format.clone(), ..Self::default() }
    }

    /// A time that it has read, with the offset of UTC if it was Unix time. A schema that has not
    /// met Unix time would otherwise take it for local.
    pub fn with_known_offset(&self, time: Time) -> Time {
        let is_unix = self.date_format.as_deref().is_some_and(time_number::is_unix);
        time.with_offset(0).filter(|_| is_unix && time.offset_seconds().is_none()).unwrap_or(time)
    }

    /// Goes on reading times as `trial` has found that they are written.
    pub fn keep_date_format(&mut self, trial: &Self) {
        self.date_format.clone_from(&trial.date_format);
    }

    /// Refuses a row that lacks its time, or whose label is dated before it.
    #[inline]
    pub fn check_times(time: Option<Time>, label_time: Option<Time>) -> Result<()> {
        let time =
            time.ok_or_else(|| InputError::bad_row("the time is missing; give every row one"))?;
        let Some(label_time) = label_time.filter(|at| at.unix_micros() < time.unix_micros()) else {
            return Ok(());
        };
        Err(InputError::bad_row(message!(
            "the label's time, {}, is before its row's, {}; correct it, or check that {--time} and \
             {--label-time} are not swapped",
            label_time,
            time
        )))
    }

    /// Says that labels will come out of their rows' order. A new model then leaves out its clock's
    /// month: the weight of the present month would be learned from its quickest labels alone.
    #[inline]
    pub fn expect_uneven_waits(&mut self) {
        if self.feature_count() == 0 {
            self.has_month.get_or_insert(false);
            self.has_timed_labels = true;
        }
    }

    /// Whether rows have [`Stamps`].
    pub(crate) fn is_stamped(&self) -> bool {
        self.columns.iter().any(|column| column.kind.is_clock() || column.kind == Kind::JoinId)
    }

    /// Reads the cells that bear on time, of the columns as [`finish_row`](Self::finish_row) takes
    /// them.
    pub(crate) fn read_stamps<'a>(
        &mut self,
        columns: impl Iterator<Item = (usize, usize)>,
        cell: impl Fn(usize) -> Cell<'a>,
    ) -> Result<Stamps> {
        let (mut stamps, mut has_label, mut has_id) = (Stamps::default(), false, false);
        for (at, place) in columns {
            let column = &self.columns[at];
            let mut read = || {
                let time = time_cell::read(cell(place), &mut self.date_format);
                time.map_err(|error| error.in_column(&column.name))
            };
            match column.kind {
                Kind::Time => stamps.time = read()?,
                Kind::FoundClock => stamps.time = read().ok().flatten(),
                Kind::LabelTime => stamps.label_time = read()?,
                Kind::Label => has_label = !self.as_label(cell(place)).is_missing(),
                Kind::JoinId => has_id = !cell(place).text().is_empty(),
                _ => {}
            }
        }
        stamps.is_label = has_label && has_id;
        let named = |kind| self.columns.of_kind(kind).next();
        if !has_id && let Some(name) = named(Kind::JoinId) {
            let message =
                message!("the id is missing; under {--join}, every row and every label needs one");
            return Err(InputError::bad_row(message).in_column(name));
        }
        match Self::check_times(stamps.time, stamps.label_time) {
            Err(error)
                if !stamps.is_label
                    && let Some(clock) = named(Kind::Time) =>
            {
                Err(error.in_column(stamps.time.and(named(Kind::LabelTime)).unwrap_or(clock)))
            }
            _ => Ok(stamps),
        }
    }

    /// A time that is given beside its row gets a column too, by which a file can give it later.
    #[inline]
    pub(crate) fn ensure_clock(&mut self) {
        if self.clock_position().is_none() {
            let mut name = "time".to_owned();
            while self.columns.position(name.as_bytes()).is_some() {
                name.push('_');
            }
            self.columns.add(&name, Kind::Time);
            self.may_derive = true;
        }
    }
}
