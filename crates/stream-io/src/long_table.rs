//! A table with a row for each series and time, read whole.

use std::sync::Arc;

use foldhash::HashMap;
use stream_core::{MAX_LABEL, Message, Task, Time, message, suggest};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use crate::cell::{Cell, HeldCell};
use crate::error::{InputError, Result, quote, utf8};
use crate::kind::Kind;
use crate::ordering::{Named, set_aside};
use crate::period::{self, COUNTS_BELOW, Spelling};
use crate::raw_rows::{Column, RawRow, Taking};
use crate::status::Status;
use crate::time_cell::{DAY_FIRST, MONTH_FIRST, order_shown_by};
use crate::{Deriving, Input, Labels, ReadOptions, Schema, opening};

/// A category is held as a number at or below this, and a quantity stays within a tenth of it.
const FIRST_CODE: f32 = -((1_u128 << 90) as f32);
/// No UTF-8 text has this byte.
const SEPARATOR: u8 = 0xff;

/// Whether a value of a [`LongTable`]'s column stands for a category.
pub fn is_code(value: f32) -> bool {
    value <= FIRST_CODE
}

/// The rows of many series, as they stand in their input.
#[derive(Default)]
pub struct LongTable {
    /// The label's column, if it has one.
    pub label_name: Option<String>,
    /// The keys of each series.
    pub series: Vec<Vec<String>>,
    /// Each time that a row has.
    pub times: Vec<Time>,
    /// How they are written, if there are any.
    pub spelling: Option<Spelling>,
    /// The format that they have settled.
    pub date_format: Option<String>,
    /// The place of each row's series, and of its time.
    pub rows: Vec<[u32; 2]>,
    /// Each row's label, or NaN.
    pub labels: Vec<f64>,
    /// The other columns by name. Each stops at its last value, and has NaN for a missing one.
    pub columns: Vec<(String, Vec<f32>)>,
    /// What the reader has to say.
    pub warnings: Vec<Message>,
}

#[derive(Clone, Copy)]
enum Role {
    Key(usize),
    Time,
    Label,
    Other { place: usize, is_categorical: bool },
    Unused,
}

struct Gatherer<'a> {
    keys: &'a [String],
    options: &'a ReadOptions,
    table: LongTable,
    /// The names of the schema's columns, and their roles once a row has had them.
    known: Vec<(String, Option<Role>)>,
    named: HashMap<Vec<u8>, Role>,
    series: HashMap<Vec<u8>, u32>,
    times: HashMap<Vec<u8>, u32>,
    time_cells: (Vec<HeldCell>, Vec<u8>),
    has_key: Vec<bool>,
    /// Scratch space for a row's keys, and for what is looked up.
    key_cells: Vec<Vec<u8>>,
    wanted: Vec<u8>,
}

impl LongTable {
    /// Reads the series that the columns `keys` tell apart, whose times are in `options.time`.
    /// Earlier rows of theirs had that `spelling`, if there were any.
    pub fn read(
        input: &Input,
        keys: &[String],
        options: &ReadOptions,
        spelling: Option<Spelling>,
    ) -> Result<Self> {
        let mut loose = ReadOptions {
            time: None,
            task: Some(Task::Regression),
            deriving: Deriving::Nothing,
            ..options.clone()
        };
        // The columns that are dropped or hold categories need not be in every table.
        (loose.drop, loose.categorical) =
            (Vec::new(), keys.iter().chain(&options.time).cloned().collect());
        let (name, mut schema, status) = (input.to_string(), Schema::default(), Status::default());
        schema.start_input(&loose)?;
        let rows = opening::open(input, &loose, &mut schema, &Arc::default())?.rows;
        let label_name =
            schema.label_column().filter(|_| options.labels != Labels::None).map(str::to_owned);
        let (series, times, named, time_cells, wanted) = Default::default();
        let mut gatherer = Gatherer {
            keys,
            options,
            table: Self { label_name, ..Self::default() },
            known: schema
                .columns
                .iter()
                .map(|it| {
                    (
                        it.name.clone(),
                        matches!(it.kind, Kind::Date | Kind::TimeOfDay).then_some(Role::Unused),
                    )
                })
                .collect(),
            named,
            series,
            times,
            time_cells,
            has_key: vec![false; keys.len()],
            key_cells: vec![Vec::new(); keys.len()],
            wanted,
        };
        let skip_options = message!("{--skip-bad-rows}");
        let mut skip = |error| status.skip_or_stop(error, options.skip_bad_rows, &skip_options);
        set_aside(
            Named { rows, name: name.clone() },
            Taking::Rows,
            &mut schema,
            &mut skip,
            |row| gatherer.take(&row),
        )?;
        let mut table = gatherer.finish(spelling).map_err(|error| error.in_input(&name))?;
        table.warnings = status.take_warnings();
        Ok(table)
    }
}

fn is_named(name: &str, wanted: &str) -> bool {
    name.to_lowercase() == wanted.trim().to_lowercase()
}

/// A key is written out again, so it keeps its symbols, which a category would not. `NA` may well be a country.
#[inline]
fn push_key(cell: Cell<'_>, key: &mut Vec<u8>) {
    let text = cell.text();
    match (str::from_utf8(&text), cell) {
        (Ok(text), _) if !text.is_ascii() => key.extend(text.nfc().collect::<String>().bytes()),
        (Ok(_), Cell::Written(..)) => key.extend(&*cell.category().unwrap_or_default()),
        _ => key.extend(&*text),
    }
}

fn value_of(cell: Cell<'_>, is_categorical: bool) -> f32 {
    let limit = f64::from(FIRST_CODE / -10.0);
    match cell.as_number().filter(|_| !is_categorical) {
        Some(number) => number.clamp(-limit, limit) as f32,
        None => match cell.category().as_deref() {
            None => f32::NAN,
            Some(flag @ (b"true" | b"false")) => f32::from(flag == b"true"),
            Some(text) => f32::from_bits(FIRST_CODE.to_bits() | (xxh3_64(text) >> 41) as u32),
        },
    }
}

impl Gatherer<'_> {
    fn choose_role(&mut self, name: &str) -> Role {
        let is_among = |names: &[String]| names.iter().any(|it| is_named(name, it));
        if let Some(place) = self.keys.iter().position(|it| is_named(name, it)) {
            self.has_key[place] = true;
            Role::Key(place)
        } else if is_among(self.options.time.as_slice()) {
            Role::Time
        } else if self.table.label_name.as_deref() == Some(name) {
            Role::Label
        } else if is_among(&self.options.drop) || is_among(self.options.label.as_slice()) {
            Role::Unused
        } else {
            self.table.columns.push((name.to_owned(), Vec::new()));
            Role::Other {
                place: self.table.columns.len() - 1,
                is_categorical: is_among(&self.options.categorical),
            }
        }
    }

    #[inline]
    fn role_of(&mut self, column: Column<'_>) -> Role {
        let found = match column {
            Column::At(at) => self.known.get(at).map_or(Some(Role::Unused), |it| it.1),
            Column::Named(name) => self.named.get(name).copied(),
        };
        found.unwrap_or_else(|| match column {
            Column::At(at) => {
                let role = self.choose_role(&self.known[at].0.clone());
                *self.known[at].1.insert(role)
            }
            Column::Named(name) => {
                let role = self.choose_role(&String::from_utf8_lossy(name));
                *self.named.entry(name.to_vec()).or_insert(role)
            }
        })
    }

    /// A bad row leaves nothing behind.
    fn take(&mut self, row: &RawRow<'_>) -> Result<()> {
        let (mut time, mut label, mut has_others) = (Cell::Missing, Cell::Missing, false);
        self.key_cells.iter_mut().for_each(Vec::clear);
        for (column, cell) in row.weight_and_cells().1 {
            match self.role_of(column) {
                Role::Key(place) => push_key(cell, &mut self.key_cells[place]),
                Role::Time => time = cell,
                Role::Label => label = cell,
                Role::Other { .. } => has_others = true,
                Role::Unused => {}
            }
        }
        let number = label.as_number().filter(|it| !it.is_infinite()).ok_or_else(|| {
            let fault = format!(
                "{} is not a finite number; correct it, or leave it empty",
                quote(label.text())
            );
            InputError::bad_row(fault)
                .in_column(self.table.label_name.as_deref().unwrap_or_default())
        })?;
        self.key_cells.iter().try_for_each(|key| utf8(key).map(drop))?;
        let time = self
            .place_of_time(time)
            .map_err(|error| error.in_column(self.options.time.as_deref().unwrap_or_default()))?;
        let series = self.place_of_series();
        if has_others {
            for (column, cell) in row.weight_and_cells().1 {
                if let Role::Other { place, is_categorical } = self.role_of(column) {
                    let values = &mut self.table.columns[place].1;
                    values.resize(self.table.rows.len(), f32::NAN);
                    values.push(value_of(cell, is_categorical));
                }
            }
        }
        self.table.rows.push([series, time]);
        self.table.labels.push(number.clamp(-MAX_LABEL, MAX_LABEL));
        Ok(())
    }

    fn place_of_series(&mut self) -> u32 {
        self.wanted.clear();
        self.key_cells.iter().for_each(|key| self.wanted.extend(key.iter().chain(&[SEPARATOR])));
        self.series.get(&self.wanted).copied().unwrap_or_else(|| {
            self.table.series.push(
                self.key_cells.iter().map(|key| String::from_utf8_lossy(key).into()).collect(),
            );
            *self.series.entry(self.wanted.clone()).or_insert(self.table.series.len() as u32 - 1)
        })
    }

    /// A time is only checked here, as the order of day and month may show in a later one.
    fn place_of_time(&mut self, cell: Cell<'_>) -> Result<u32> {
        self.wanted.clear();
        match cell {
            Cell::Time(time) => self.wanted.extend(
                [SEPARATOR]
                    .into_iter()
                    .chain(time.unix_micros().to_le_bytes())
                    .chain(time.offset_seconds().unwrap_or(i32::MAX).to_le_bytes()),
            ),
            _ => self.wanted.extend(&*cell.text()),
        }
        if let Some(&place) = self.times.get(&self.wanted) {
            return Ok(place);
        }
        let read = |format: Option<&str>| period::read(cell, &mut format.map(str::to_owned));
        let given = self.options.date_format.as_deref();
        let either_order = |error| {
            [DAY_FIRST, MONTH_FIRST]
                .iter()
                .filter(|_| given.is_none())
                .find_map(|&it| read(Some(it)).ok())
                .ok_or(error)
        };
        if period::count_in(cell).is_none() && read(given).or_else(either_order)?.is_none() {
            return Err(InputError::bad_row("the time is missing; give every row one"));
        }
        let (cells, text) = &mut self.time_cells;
        cells.push(HeldCell::new(cell, text));
        Ok(*self.times.entry(self.wanted.clone()).or_insert(cells.len() as u32 - 1))
    }

    fn finish(mut self, earlier: Option<Spelling>) -> Result<LongTable> {
        let absent = self
            .keys
            .iter()
            .zip(&self.has_key)
            .find(|(_, has)| !**has && !self.table.rows.is_empty());
        if let Some((name, _)) = absent {
            let choices = suggest(name, self.table.columns.iter().map(|it| &*it.0));
            return Err(InputError::new(format!("there is no column {}; {choices}", quote(name))));
        }
        let (table, (cells, text)) = (&mut self.table, &self.time_cells);
        let cells = cells.iter().map(|cell| cell.get(text));
        let counts: Option<Vec<_>> = cells.clone().map(period::count_in).collect();
        let are_counts = |counts: &Vec<f64>| match earlier {
            None => {
                self.options.date_format.is_none() && counts.iter().any(|&it| it < COUNTS_BELOW)
            }
            Some(spelling) => spelling == Spelling::Count,
        };
        if let Some(counts) = counts.filter(are_counts) {
            table.times = counts
                .iter()
                .filter_map(|&it| Time::from_unix_micros(it as i64 * 1_000_000))
                .collect();
            table.spelling = Some(Spelling::Count);
            return Ok(self.table);
        }
        let in_column =
            |error: InputError| error.in_column(self.options.time.as_deref().unwrap_or_default());
        let shown = || {
            cells
                .clone()
                .find_map(|it| order_shown_by(str::from_utf8(&it.text()).ok()?))
                .map(str::to_owned)
        };
        table.date_format = self.options.date_format.clone().or_else(shown);
        for cell in cells {
            let is_count = earlier == Some(Spelling::Count)
                || (table.date_format.is_none()
                    && period::count_in(cell).is_some_and(|it| it < COUNTS_BELOW));
            let read = period::read(cell, &mut table.date_format).map_err(in_column)?;
            let Some((time, spelling)) = read.filter(|_| !is_count) else {
                return Err(in_column(InputError::new(format!(
                    "the times are partly dates and partly counts, such as {}; write all of them in one way",
                    quote(cell.text())
                ))));
            };
            table.times.push(time);
            table.spelling = Some(table.spelling.map_or(spelling, |it| it.with(spelling)));
        }
        Ok(self.table)
    }
}
