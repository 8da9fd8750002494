//! The fast path of every table: each cell goes into the batch as its format finds it.
//!
//! It remembers what the schema made of each column and each short value. It gives up on a row
//! that is at all unusual, which its caller then rolls back and reads by the full rules.

mod calendar;
mod delimited;
mod same_day;
mod stage;

use stream_core::{Arrival, Batch, Task, Time};

use self::calendar::Calendar;
pub(crate) use self::delimited::DelimitedRows;
use self::same_day::SameDay;
use self::stage::{Found, Stage};
use crate::cell::Cell;
use crate::kind::Kind;
use crate::recent::{Packed, Recent};
use crate::schema::{Mark, Terms};
use crate::sink::{Merger, Sink};
use crate::{Schema, time_cell};

/// What is known of a column without asking the schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    /// A numeric column with this feature index.
    Number(u32),
    Category,
    /// The label of a classification, and that of a regression.
    Class,
    Quantity,
    Weight,
    Id,
    /// The row's time, or its label's.
    Time,
    LabelTime,
    Skip,
    Ask,
}

impl Step {
    #[inline(always)]
    pub(crate) fn takes_number(self) -> bool {
        matches!(self, Self::Number(_) | Self::Quantity | Self::Weight)
    }

    #[inline(always)]
    pub(crate) fn remembers(self) -> bool {
        matches!(self, Self::Category | Self::Class)
    }
}

#[derive(Clone, Copy)]
struct Column {
    step: Step,
    /// Its position in the schema.
    position: u32,
    /// Its turn within a row.
    turn: u32,
}

pub(crate) struct QuickRows {
    columns: Vec<Column>,
    recent: Recent,
    /// Whether features have to be put in order or merged before they go into a batch.
    pub(crate) needs_stage: bool,
    stage: Stage,
    merger: Merger,
    calendar: Option<Calendar>,
    /// The open row's other dates, each with its column's position in the schema.
    dates: Vec<(usize, Time)>,
    terms: Terms,
    /// Of the rows' times, and of the labels'.
    days: [SameDay; 2],
    needs_time: bool,
    is_joined: bool,
    id: Vec<u8>,
}

impl QuickRows {
    /// For the columns at these `positions` in the schema, unless there are words or crosses to derive.
    pub(crate) fn new(positions: &[Option<usize>], schema: &Schema) -> Option<Self> {
        let kinds = || positions.iter().flatten().map(|&at| schema.columns[at].kind);
        let is_single = |kind: Kind| {
            let option = kind.sole_option();
            option.is_none() || kinds().filter(|other| other.sole_option() == option).count() == 1
        };
        let derives = kinds().any(|kind| matches!(kind, Kind::Text | Kind::Calendar));
        if derives
            || sums_distances(schema)
            || !schema.crosses.is_empty()
            || !kinds().all(is_single)
        {
            return None;
        }
        let column = |position: &Option<usize>| Column {
            step: if position.is_some() { Step::Ask } else { Step::Skip },
            position: position.unwrap_or(0) as u32,
            turn: 0,
        };
        let mut columns: Vec<Column> = positions.iter().map(column).collect();
        let mut places: Vec<usize> = (0..positions.len()).collect();
        places.retain(|&place| positions[place].is_some());
        places.sort_by_key(|&place| schema.columns[columns[place].position as usize].rank);
        (0..).zip(&places).for_each(|(turn, &place)| columns[place].turn = turn);
        // A column of dates may yet turn out to be one of features.
        places.retain(|&place| {
            let column = &schema.columns[columns[place].position as usize];
            column.kind.is_feature() || column.guess.is_some()
        });
        Some(Self {
            needs_stage: !places.is_sorted() || schema.hash_bits.is_some(),
            stage: Stage::new(columns.len()),
            columns,
            recent: Recent::default(),
            merger: Merger::default(),
            calendar: schema.clock_position().map(Calendar::new),
            dates: Vec::new(),
            terms: Terms::default(),
            days: Default::default(),
            needs_time: schema.named_clock().is_some(),
            is_joined: schema.arrival() == Arrival::ById,
            id: Vec::new(),
        })
    }

    /// Starts a row. It must be `STAGED` if [`needs_stage`](Self::needs_stage), or if its cells may
    /// come in any order.
    #[inline(always)]
    pub(crate) fn open<'a, const STAGED: bool>(
        &'a mut self,
        schema: &'a mut Schema,
        batch: &'a mut Batch,
    ) -> OpenRow<'a, STAGED> {
        if STAGED {
            self.stage.clear();
        }
        self.dates.clear();
        OpenRow {
            mark: schema.mark(),
            quick: self,
            schema,
            batch,
            label: None,
            weight: 1.0,
            time: None,
            label_time: None,
            has_id: false,
            has_value: false,
        }
    }
}

/// Each of its methods takes a column by its place, and gives nothing if the row is to be given up.
pub(crate) struct OpenRow<'a, const STAGED: bool> {
    quick: &'a mut QuickRows,
    schema: &'a mut Schema,
    batch: &'a mut Batch,
    /// What has joined the schema since may yet be rolled back, so it must not be remembered.
    mark: Mark,
    label: Option<f64>,
    weight: f64,
    time: Option<Time>,
    label_time: Option<Time>,
    has_id: bool,
    has_value: bool,
}

impl<const STAGED: bool> OpenRow<'_, STAGED> {
    #[inline(always)]
    pub(crate) fn step(&self, place: usize) -> Step {
        self.quick.columns[place].step
    }

    pub(crate) fn schema(&self) -> &Schema {
        self.schema
    }

    #[inline(always)]
    fn put(&mut self, place: usize, found: Found) {
        self.has_value = true;
        if STAGED {
            self.quick.stage.put(self.quick.columns[place].turn, found);
        } else {
            found.add_to(self.batch);
        }
    }

    /// Adds a finite number to a column whose `step` [takes one](Step::takes_number).
    #[inline(always)]
    pub(crate) fn number(&mut self, place: usize, step: Step, value: f64) -> Option<()> {
        match step {
            Step::Number(_) if value == 0.0 => self.has_value = true,
            Step::Number(index) => self.put(place, Found::Number(index, value)),
            Step::Quantity => (self.label, self.has_value) = (Some(value), true),
            _ => self.weight = Some(value).filter(|&weight| weight >= 0.0)?,
        }
        Some(())
    }

    /// Adds a value if it is remembered, and says whether it was.
    #[inline(always)]
    pub(crate) fn recall(&mut self, place: usize, step: Step, value: Packed) -> bool {
        let Some((index, group)) = self.quick.recent.get(place, value) else { return false };
        match step {
            Step::Class => (self.label, self.has_value) = (Some(index.into()), true),
            _ => self.put(place, Found::Category(index, group)),
        }
        true
    }

    /// Adds any cell, and may remember it as `packed`.
    #[inline(always)]
    pub(crate) fn cell(&mut self, place: usize, cell: Cell<'_>, packed: Packed) -> Option<()> {
        match (self.step(place), cell) {
            (Step::Skip, _) => Some(()),
            (Step::Time, Cell::Written(text, _))
                if let Some(time) = self.quick.days[0].recall(text) =>
            {
                self.time = Some(time);
                Some(())
            }
            (Step::LabelTime, Cell::Written(text, _))
                if let Some(time) = self.quick.days[1].recall(text) =>
            {
                self.label_time = Some(time);
                Some(())
            }
            (Step::Id, _) => {
                self.quick.id.clear();
                self.quick.id.extend_from_slice(&cell.text());
                self.has_id = true;
                Some(())
            }
            _ => self.ask_schema(place, cell, packed),
        }
    }

    #[inline(never)]
    fn ask_schema(&mut self, place: usize, cell: Cell<'_>, packed: Packed) -> Option<()> {
        let at = self.quick.columns[place].position as usize;
        let cell = cell.spelling_nulls(self.schema.spells_nulls);
        let column = &self.schema.columns[at];
        let (kind, is_certain) = (column.kind, column.guess.is_none());
        self.schema.observe(at, cell);
        if self.schema.columns[at].kind != kind {
            return None;
        }
        let (step, meaning) = match kind {
            Kind::Label => match self.schema.as_label(cell) {
                Cell::MissingWord(word) => return self.schema.has_warned_of(word).then_some(()),
                label if label.is_missing() => return Some(()),
                label => self.add_label(label)?,
            },
            Kind::Weight => {
                self.weight = cell.weight().ok()?;
                (Step::Weight, None)
            }
            Kind::Id | Kind::JoinId => {
                self.quick.columns[place].step = Step::Id;
                return self.cell(place, cell, packed);
            }
            Kind::Time | Kind::FoundClock => {
                self.time = self.time_in(cell, 0)?;
                (Step::Time, None)
            }
            Kind::LabelTime => {
                self.label_time = self.time_in(cell, 1)?;
                (Step::LabelTime, None)
            }
            Kind::Date if self.schema.measures_dates() => {
                let date = self.schema.date_in(at, cell).ok()?;
                self.quick.dates.extend(date.map(|date| (at, date)));
                (Step::Ask, None)
            }
            Kind::Dropped | Kind::Date | Kind::TimeOfDay => (Step::Skip, None),
            Kind::Text | Kind::Calendar => return None,
            _ => self.add_feature(place, at, cell)?,
        };
        // Each value counts while a guess is open.
        if is_certain && step != Step::Ask {
            self.quick.columns[place].step = step;
            meaning.into_iter().for_each(|meaning| self.quick.recent.put(place, packed, meaning));
        }
        Some(())
    }

    fn add_label(&mut self, cell: Cell<'_>) -> Option<(Step, Option<(u32, u32)>)> {
        let label = match self.schema.task() {
            Task::Binary => self.schema.labels.shortcut(&cell.text())?.into(),
            _ => self.schema.known_label(cell)?,
        };
        (self.label, self.has_value) = (Some(label), true);
        Some(match self.schema.task() {
            Task::Regression => (Step::Quantity, None),
            _ => (Step::Class, Some((label as u32, 0))),
        })
    }

    fn add_feature(
        &mut self,
        place: usize,
        at: usize,
        cell: Cell<'_>,
    ) -> Option<(Step, Option<(u32, u32)>)> {
        let (mut found, had_value) = (None, self.has_value);
        self.schema.encode_observed(at, cell, &mut found).ok()?;
        found.into_iter().for_each(|found| self.put(place, found));
        self.has_value = had_value || !cell.is_missing();
        let schema = &*self.schema;
        // Under hashing, which spelling of a bool is known can change with any new feature.
        let may_change =
            || schema.hash_bits.is_some() && schema.category_in(at, cell) != cell.category();
        Some(match (schema.columns[at].kind, found) {
            (Kind::Numeric, Some(Found::Number(index, _))) if schema.had(self.mark, index, at) => {
                (Step::Number(index), None)
            }
            (_, Some(Found::Category(index, group)))
                if schema.had(self.mark, index, at) && !may_change() =>
            {
                (Step::Category, Some((index, group)))
            }
            _ => (Step::Ask, None),
        })
    }

    /// The row that settles the date format is left to the full rules.
    fn time_in(&mut self, cell: Cell<'_>, day: usize) -> Option<Option<Time>> {
        let format = &mut self.schema.date_format;
        let had_format = format.is_some();
        if let Cell::Written(text, _) = cell
            && let Some(time) = time_cell::iso(text, format.as_deref())
        {
            self.quick.days[day].keep(text, time);
            return Some(Some(time));
        }
        time_cell::read(cell, format).ok().filter(|_| format.is_some() == had_format)
    }

    #[inline(always)]
    pub(crate) fn finish(mut self) -> Option<()> {
        // A row that may be blank is left to the full rules.
        if !self.has_value && self.time.is_none() {
            return None;
        }
        if STAGED || self.quick.calendar.is_some() || self.quick.is_joined {
            self.finish_features()?;
        }
        let id = self.has_id.then(|| str::from_utf8(&self.quick.id)).transpose().ok()?;
        self.batch.finish_row(self.label, self.weight);
        id.into_iter().for_each(|id| self.batch.name_last_row(id));
        if self.time.is_some() {
            self.batch.time_last_row(self.time, self.label_time);
        }
        Some(())
    }

    #[inline(never)]
    fn finish_features(&mut self) -> Option<()> {
        let QuickRows { stage, merger, calendar, needs_time, is_joined, id, .. } = self.quick;
        if *is_joined && (!self.has_id || id.is_empty()) {
            return None;
        }
        if *is_joined && self.label.is_some() {
            self.batch.discard_row();
            self.schema.roll_back(self.mark);
            return Some(());
        }
        // New features take their indices in the order of a row.
        let is_misnumbered = STAGED && !stage.is_in_order() && self.schema.has_grown(self.mark);
        if is_misnumbered || *needs_time && Schema::check_times(self.time, self.label_time).is_err()
        {
            return None;
        }
        let clock = calendar.as_mut().zip(self.time).map(|(calendar, time)| {
            let local = self.schema.observe_zone(calendar.column, time);
            (calendar, local)
        });
        let (stage, local) = (STAGED.then_some(&*stage), clock.as_ref().map(|clock| clock.1));
        if self.schema.hash_bits.is_none() {
            pour(stage, clock, self.mark, self.schema, self.batch)?;
            return if self.schema.measures_dates() { self.add_dates(local) } else { Some(()) };
        }
        if sums_distances(self.schema) {
            return None;
        }
        merger.clear();
        pour(stage, clock, self.mark, self.schema, merger).map(|()| merger.pour_into(self.batch))
    }

    #[inline(never)]
    fn add_dates(&mut self, clock: Option<Time>) -> Option<()> {
        let QuickRows { dates, terms, .. } = self.quick;
        let date_of =
            |_: &Schema, at| Ok(dates.iter().find(|date| date.0 == at).map(|date| date.1));
        terms.clear();
        self.schema.derive_dates(date_of, clock, terms).ok()?;
        terms.grow(self.schema, self.batch).ok()
    }
}

/// Whether distances may share a bucket, whose sum would be rounded otherwise than by the full rules.
#[inline]
fn sums_distances(schema: &Schema) -> bool {
    schema.hash_bits.is_some() && schema.measures_dates()
}

#[inline(always)]
fn pour(
    stage: Option<&Stage>,
    clock: Option<(&mut Calendar, Time)>,
    mark: Mark,
    schema: &mut Schema,
    sink: &mut impl Sink,
) -> Option<()> {
    stage.into_iter().for_each(|stage| stage.pour_into(sink));
    let Some((calendar, time)) = clock else { return Some(()) };
    calendar.add(time, mark, schema, sink).ok()
}
