//! The values of an open row, and their way to features.

use std::io::Write;
use std::ops::Range;

use stream_core::{Batch, Time};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::cell::{Cell, HeldCell, keep};
use crate::error::{InputError, Result, utf8};
use crate::kind::Kind;
use crate::raw_rows::Column;
use crate::schema::{Key, Stamps, Terms, rank_of_number};
use crate::sink::{Merger, Sink};
use crate::survey::kind_shown_by;
use crate::{Schema, time_cell};

/// Past this many columns, new names are features with no column, which cost only their
/// place in the dictionary.
pub(crate) const MAX_COLUMNS: usize = 1 << 16;
/// The rank of such a feature, to which its place in the row is added.
const LOOSE: u64 = 1 << 63;

#[derive(Clone, Debug)]
enum HeldName {
    Number(u64),
    Text(Range<usize>),
}

#[derive(Clone, Debug)]
struct Entry {
    name: HeldName,
    cell: HeldCell,
    column: Option<usize>,
    rank: u64,
}

/// The values of the open row.
#[derive(Clone, Debug, Default)]
pub(super) struct Held {
    entries: Vec<Entry>,
    text: Vec<u8>,
    pub(super) time: Option<Time>,
    /// Whether the row names its own columns, and could have left any out.
    pub(super) is_record: bool,
    /// That of the schema in which the entries were located.
    spells_nulls: bool,
}

impl Held {
    #[inline]
    pub(super) fn push(&mut self, key: Key<'_>, cell: Cell<'_>) {
        let name = match key {
            Key::Number(number) => HeldName::Number(number),
            Key::Name(text) | Key::Category(_, text) => HeldName::Text(keep(text, &mut self.text)),
        };
        let cell = HeldCell::new(cell, &mut self.text);
        self.entries.push(Entry { name, cell, column: None, rank: 0 });
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.text.clear();
        (self.time, self.is_record) = (None, false);
    }

    #[inline]
    fn key(&self, entry: &Entry) -> Key<'_> {
        match &entry.name {
            HeldName::Number(number) => Key::Number(*number),
            HeldName::Text(range) => Key::Name(&self.text[range.clone()]),
        }
    }

    fn name(&self, entry: &Entry) -> Vec<u8> {
        match &entry.name {
            HeldName::Number(number) => number.to_string().into_bytes(),
            HeldName::Text(range) => self.text[range.clone()].to_vec(),
        }
    }

    #[inline]
    fn cell(&self, entry: &Entry) -> Cell<'_> {
        entry.cell.get(&self.text).spelling_nulls(self.spells_nulls)
    }

    /// A hash of the names and values, whatever their order.
    pub(super) fn fingerprint(&self) -> u128 {
        let of_entry = |entry: &Entry| {
            let name = match &entry.name {
                HeldName::Number(number) => *number,
                HeldName::Text(range) => xxh3_64(&self.text[range.clone()]),
            };
            match self.cell(entry) {
                Cell::Number(number) => xxh3_128_with_seed(&number.to_le_bytes(), name),
                cell => xxh3_128_with_seed(&cell.text(), name),
            }
        };
        self.entries.iter().map(of_entry).fold(0, u128::wrapping_add)
    }

    fn columns(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.entries.iter().enumerate().filter_map(|(place, entry)| Some((entry.column?, place)))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = (usize, Cell<'_>)> + Clone {
        self.entries.iter().filter_map(|entry| Some((entry.column?, self.cell(entry))))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether any of its names is a column or a feature, once they have been located.
    pub(super) fn has_known_name(&self, schema: &Schema) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.column.is_some() || schema.find(self.key(entry)).is_some())
    }

    pub(super) fn has(&self, key: Key<'_>) -> bool {
        self.entries.iter().any(|entry| self.key(entry) == key)
    }

    pub(super) fn read_stamps(&self, schema: &mut Schema) -> Result<Stamps> {
        schema.read_stamps(self.columns(), |place| self.cell(&self.entries[place]))
    }

    pub(super) fn set_aside(&self, schema: &mut Schema) -> Result<()> {
        let names: Vec<_> = self.entries.iter().map(|entry| self.name(entry)).collect();
        let cells =
            names.iter().zip(&self.entries).map(|(name, it)| (Column::Named(name), self.cell(it)));
        schema.set_aside(self.columns(), |place| self.cell(&self.entries[place]), (1.0, cells))
    }

    /// Takes the time from the clock's column, unless one has been given. Returns the date format,
    /// if this row is the one to settle it.
    #[inline]
    pub(super) fn find_time(&mut self, schema: &Schema) -> Result<Option<String>> {
        if !schema.may_derive {
            return Ok(None);
        }
        let clock = self.columns().find(|&(at, _)| schema.columns[at].kind.is_clock());
        let Some((at, place)) = clock.filter(|_| self.time.is_none()) else { return Ok(None) };
        let mut format = schema.date_format.clone();
        let time = time_cell::read(self.cell(&self.entries[place]), &mut format);
        self.time = match (time, &schema.columns[at]) {
            (Err(_), column) if column.kind == Kind::FoundClock => None,
            (time, column) => time.map_err(|error| error.in_column(&column.name))?,
        };
        Ok(format.filter(|_| schema.date_format.is_none()))
    }

    /// Finds the column of each entry that has one.
    pub(super) fn locate(&mut self, schema: &Schema) {
        let columns = &schema.columns;
        self.spells_nulls = schema.spells_nulls;
        // Rows tend to list their columns in one order, which saves hashing the names.
        let mut guess = 0;
        for (place, entry) in (0..).zip(&mut self.entries) {
            let expected = columns.get(guess);
            match &entry.name {
                HeldName::Text(range) => {
                    let name = &self.text[range.clone()];
                    let is_expected = expected.is_some_and(|column| column.name.as_bytes() == name);
                    entry.column = if is_expected { Some(guess) } else { columns.position(name) };
                    entry.rank = entry.column.map_or(LOOSE + place, |at| columns[at].rank);
                }
                HeldName::Number(number) => {
                    entry.rank = rank_of_number(*number);
                    entry.column = match expected {
                        Some(column) if column.rank == entry.rank => Some(guess),
                        _ if columns.is_empty() => None,
                        _ => {
                            let mut digits = std::io::Cursor::new([0; 20]);
                            write!(digits, "{number}").expect("a u64 has at most 20 digits");
                            columns.position(&digits.get_ref()[..digits.position() as usize])
                        }
                    };
                }
            }
            guess = entry.column.map_or(guess, |at| at + 1);
        }
    }

    pub(super) fn sort(&mut self) -> Result<()> {
        if self.entries.is_sorted_by(|a, b| a.rank < b.rank) {
            return Ok(());
        }
        self.entries.sort_unstable_by_key(|entry| entry.rank);
        match self.entries.windows(2).find(|pair| pair[0].rank == pair[1].rank) {
            Some(pair) => Err(InputError::repeated(self.name(&pair[0]))),
            None => Ok(()),
        }
    }

    /// The names that are neither columns nor features, once they have been located.
    pub(super) fn new_names(&self, schema: &Schema) -> impl Iterator<Item = Vec<u8>> {
        let is_new = |entry: &&Entry| {
            entry.column.is_none()
                && matches!(entry.name, HeldName::Text(_))
                && schema.dictionary.find(self.key(entry)).is_none()
        };
        self.entries.iter().filter(is_new).map(|entry| self.name(entry))
    }

    /// The cells of the columns that go by name, whose positions rise once the row is sorted.
    fn named_cells(&self) -> impl Iterator<Item = (usize, Cell<'_>)> {
        let named = self.entries.iter().take_while(|it| it.column == Some(it.rank as usize));
        named.map(|entry| (entry.rank as usize, self.cell(entry)))
    }

    /// Gives a sorted row a missing value for each expected column that it lacks, and names those.
    pub(super) fn add_absent(&mut self, schema: &Schema, absent: &mut Vec<String>) -> Result<()> {
        let (given, mut place) = (self.entries.len(), 0);
        for &at in schema.census.expected() {
            let column = &schema.columns[at];
            while place < given && self.entries[place].rank < column.rank {
                place += 1;
            }
            if (place == given || self.entries[place].rank > column.rank)
                && column.kind.is_feature()
            {
                self.push(Key::Name(column.name.as_bytes()), Cell::Missing);
                let entry = self.entries.last_mut().expect("it has just been pushed");
                (entry.column, entry.rank) = (Some(at), column.rank);
                absent.push(column.name.clone());
            }
        }
        if absent.is_empty() { Ok(()) } else { self.sort() }
    }

    /// Counts a sorted row in the census of columns.
    pub(super) fn count(&self, Schema { census, columns, .. }: &mut Schema) {
        census.count(self.named_cells().filter(|&(at, _)| columns[at].kind.is_feature()));
    }

    /// Adds the feature, if any, of an entry that has no column.
    #[inline]
    fn loose(&self, entry: &Entry, schema: &mut Schema, sink: &mut impl Sink) -> Result<()> {
        let mut add = |key: Key<'_>, value| {
            schema.intern_or_share(key).map(|(index, _)| sink.number(index, value))
        };
        let cell = self.cell(entry);
        let added = if matches!(cell, Cell::Number(_)) || kind_shown_by(cell) != Kind::Categorical {
            cell.finite_or_missing()
                .and_then(|value| if value == 0.0 { Ok(()) } else { add(self.key(entry), value) })
        } else {
            add(Key::Name(&[&self.name(entry), &b"="[..], &cell.text()].concat()), 1.0)
        };
        added.map_err(|error| error.in_column(self.name(entry)))
    }

    pub(super) fn grow(
        &self,
        (terms, shared): (&mut Terms, &mut Merger),
        schema: &mut Schema,
        sink: &mut impl Sink,
    ) -> Result<()> {
        shared.clear();
        for entry in &self.entries {
            match entry.column {
                Some(at) => schema.encode_observed(at, self.cell(entry), sink)?,
                None if entry.rank >= LOOSE && schema.shares_buckets() => {
                    self.loose(entry, schema, shared)?
                }
                None => self.loose(entry, schema, sink)?,
            }
        }
        shared.pour_into(sink);
        if self.time.is_some() {
            schema.ensure_clock();
        }
        if schema.may_derive {
            schema.derive(self.cells(), self.time, terms)?;
            terms.grow(schema, sink)?;
        }
        Ok(())
    }

    /// Gives a column to each name that needs one and has none.
    pub(super) fn add_columns(
        &mut self,
        declared: &[(String, Kind)],
        schema: &mut Schema,
    ) -> Result<()> {
        for place in 0..self.entries.len() {
            let entry = &self.entries[place];
            if entry.column.is_some() {
                continue;
            }
            let (key, cell) = (self.key(entry), self.cell(entry));
            let is_numbered_number = matches!(key, Key::Number(_))
                && (matches!(cell, Cell::Number(_)) || cell.is_missing());
            if is_numbered_number || schema.columns.len() >= MAX_COLUMNS {
                continue;
            }
            let name = self.name(entry);
            let name = utf8(&name)?;
            let kind = match declared.iter().find(|(declared, _)| declared == name) {
                Some(&(_, kind)) => kind,
                None if schema.dictionary.find(key).is_some() && schema.hash_bits.is_none() => {
                    Kind::Numeric
                }
                None => Kind::Undecided,
            };
            let known = schema.columns.position(name.as_bytes());
            schema.expect_kind(kind);
            let at = known.unwrap_or_else(|| schema.columns.add(name, kind));
            let entry = &mut self.entries[place];
            (entry.column, entry.rank) = (Some(at), schema.columns[at].rank);
        }
        Ok(())
    }

    pub(super) fn finish_row(
        &self,
        label: Cell<'_>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<()> {
        let columns = self.columns();
        schema.finish_row((label, 1.0), columns, |place| self.cell(&self.entries[place]), batch)
    }
}
