//! The columns that say when a row happened and how its label comes, and the calendar's features.

use stream_core::{Arrival, Batch, Time};

use super::{Key, Kind, Schema};
use crate::cell::Cell;
use crate::error::{InputError, Result};
use crate::sink::Sink;
use crate::{ReadOptions, Value, time_cell};

/// Each is a categorical column, named `time:hour` and so on. They stand together, in this order.
pub(super) const CALENDAR_PARTS: [&str; 2] = ["hour", "weekday"];
const HOURS: [&str; 24] = [
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16",
    "17", "18", "19", "20", "21", "22", "23",
];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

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

/// The category of each of the [`CALENDAR_PARTS`]. A bare date has no hour.
fn calendar_of(time: Time) -> [Option<&'static str>; CALENDAR_PARTS.len()] {
    let local = time.local();
    let has_hour = local.time() != jiff::civil::Time::midnight();
    [
        has_hour.then(|| HOURS[local.hour() as usize]),
        Some(WEEKDAYS[local.weekday().to_monday_zero_offset() as usize]),
    ]
}

impl Schema {
    /// The column that is the clock, if there is one.
    pub fn time_column(&self) -> Option<&str> {
        self.columns.of_kind(Kind::Time).next()
    }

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

    pub(crate) fn replace_kind(&mut self, old: Kind, new: Kind) {
        self.columns.iter_mut().filter(|column| column.kind == old).for_each(|c| c.kind = new);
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
    #[doc(hidden)]
    pub fn times_only(&self) -> Self {
        Self { date_format: self.date_format.clone(), ..Self::default() }
    }

    /// Goes on reading times as `trial` has found that they are written.
    #[doc(hidden)]
    pub fn keep_date_format(&mut self, trial: &Self) {
        self.date_format.clone_from(&trial.date_format);
    }

    /// Refuses a row that lacks its time, or whose label is dated before it.
    #[doc(hidden)]
    pub fn check_times(time: Option<Time>, label_time: Option<Time>) -> Result<()> {
        let time =
            time.ok_or_else(|| InputError::bad_row("the time is missing; give every row one"))?;
        let Some(label_time) = label_time.filter(|at| at.unix_micros() < time.unix_micros()) else {
            return Ok(());
        };
        Err(InputError::bad_row(format!(
            "the label's time, {label_time}, is before its row's, {time}; correct it, or check \
             that --time and --label-time are not swapped"
        )))
    }

    /// Takes in the options about time that do not name columns.
    pub(super) fn start_clock(&mut self, options: &ReadOptions) -> Result<()> {
        let refuse = |message: &str| Err(InputError::new(message));
        if let Some(format) = &options.date_format {
            time_cell::check_format(format)?;
            self.date_format = Some(format.clone());
        }
        let has_clock = options.time.is_some() || self.time_column().is_some();
        match (options.join, options.label_time.is_some()) {
            (true, true) => refuse(
                "--join and --label-time are two ways to say when a label comes; keep --join if \
                 labels are rows of their own, and --label-time if each row has its label",
            ),
            (false, true) if !has_clock => {
                refuse("--label-time needs a clock; name the column of row times with --time")
            }
            (false, false) => Ok(()),
            _ => {
                self.forget_arrival();
                Ok(())
            }
        }
    }

    /// Whether rows have [`Stamps`].
    pub(crate) fn is_stamped(&self) -> bool {
        self.columns.iter().any(|column| matches!(column.kind, Kind::Time | Kind::JoinId))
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
                Kind::LabelTime => stamps.label_time = read()?,
                Kind::Label => has_label = !cell(place).is_missing(),
                Kind::JoinId => has_id = !cell(place).text().is_empty(),
                _ => {}
            }
        }
        stamps.is_label = has_label && has_id;
        let named = |kind| self.columns.of_kind(kind).next();
        if !has_id && let Some(name) = named(Kind::JoinId) {
            let message = "the id is missing; under --join, every row and every label needs one";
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

    /// Adds the features of a row's time, which come after all its others.
    pub(crate) fn encode_calendar(&mut self, time: Time, sink: &mut impl Sink) -> Result<()> {
        let first = self.calendar.unwrap_or_else(|| self.add_calendar());
        let mut parts = (first..).zip(calendar_of(time)).filter_map(|(at, part)| Some((at, part?)));
        parts.try_for_each(|(at, part)| self.encode_category(at, part.as_bytes(), sink))
    }

    pub(crate) fn encode_known_calendar(&self, time: Time, sink: &mut impl Sink) {
        let Some(first) = self.calendar else { return };
        for (at, part) in (first..).zip(calendar_of(time)) {
            let index = part.and_then(|part| self.find(Key::Category(at as u32, part.as_bytes())));
            if let Some((index, group)) = index.zip(self.columns[at].group) {
                sink.category(index, group);
            }
        }
    }

    /// A time that is given beside its row gets a column too, by which a file can give it later.
    #[cold]
    fn add_calendar(&mut self) -> usize {
        let unused = |schema: &Self, mut name: String| {
            while schema.columns.position(name.as_bytes()).is_some() {
                name.push('_');
            }
            name
        };
        if self.time_column().is_none() {
            self.columns.add(&unused(self, "time".to_owned()), Kind::Time);
        }
        let (first, clock) = (self.columns.len(), self.time_column().map(str::to_owned));
        for part in CALENDAR_PARTS {
            let name = unused(self, format!("{}:{part}", clock.as_deref().unwrap_or_default()));
            self.columns.add(&name, Kind::Calendar);
        }
        *self.calendar.insert(first)
    }
}
