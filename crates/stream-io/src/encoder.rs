//! Rows from named values: dictionaries, JSON objects and sparse lines.

use std::io::Write;
use std::ops::Range;

use stream_core::{Batch, RowBuf};

use crate::cell::Cell;
use crate::error::{InputError, Result, utf8};
use crate::schema::{Key, Kind, kind_shown_by, rank_of_number};
use crate::sink::{Merger, Sink};
use crate::{ReadOptions, Schema, number};

/// What a value is called. `Index(7)` and `Text("7")` are the same name, and the same as index 7
/// of a LIBSVM file or a column headed `7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// A position in an array.
    Index(u64),
    /// A key or a column name.
    Text(&'a str),
}

/// One value of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A number. NaN is a missing value, and infinity an error.
    Number(f64),
    /// A category; in a numeric column, it must spell a number.
    Text(&'a str),
    /// The category `true` or `false`; in a numeric column, 1 or 0.
    Flag(bool),
    /// An unknown value, as opposed to zero.
    Missing,
}

impl<'a> From<Value<'a>> for Cell<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Number(number) => Self::Number(number),
            Value::Text(text) => Self::Text(text.as_bytes()),
            Value::Flag(flag) => Self::Flag(flag),
            Value::Missing => Self::Missing,
        }
    }
}

/// Past this many columns, new names are features with no column, so that an endless vocabulary
/// costs only its dictionary.
pub(crate) const MAX_COLUMNS: usize = 1 << 16;
/// The rank of such a feature, to which its place in the row is added.
const LOOSE: u64 = 1 << 63;

#[derive(Clone, Debug)]
enum HeldName {
    Number(u64),
    Text(Range<usize>),
}

#[derive(Clone, Debug)]
enum HeldCell {
    Plain(Cell<'static>),
    Text(Range<usize>),
    Written(Range<usize>),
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
struct Held {
    entries: Vec<Entry>,
    text: Vec<u8>,
}

impl Held {
    #[inline]
    fn keep(&mut self, text: &[u8]) -> Range<usize> {
        self.text.extend_from_slice(text);
        self.text.len() - text.len()..self.text.len()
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
        match &entry.cell {
            HeldCell::Plain(cell) => *cell,
            HeldCell::Text(range) => Cell::Text(&self.text[range.clone()]),
            HeldCell::Written(range) => Cell::written(&self.text[range.clone()]),
        }
    }

    /// Finds the column of each entry that has one.
    fn locate(&mut self, schema: &Schema) {
        let columns = &schema.columns;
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

    fn sort(&mut self) -> Result<()> {
        if self.entries.is_sorted_by(|a, b| a.rank < b.rank) {
            return Ok(());
        }
        self.entries.sort_unstable_by_key(|entry| entry.rank);
        match self.entries.windows(2).find(|pair| pair[0].rank == pair[1].rank) {
            Some(pair) => Err(InputError::bad_row("it occurs twice in the row; keep one value")
                .in_column(self.name(&pair[0]))),
            None => Ok(()),
        }
    }

    /// Calls `add` with the feature, if any, of an entry that has no column.
    #[inline]
    fn loose(&self, entry: &Entry, mut add: impl FnMut(Key<'_>, f64) -> Result<()>) -> Result<()> {
        let cell = self.cell(entry);
        let added = if matches!(cell, Cell::Number(_)) || kind_shown_by(cell) != Kind::Categorical {
            cell.finite_or_missing()
                .and_then(|value| if value == 0.0 { Ok(()) } else { add(self.key(entry), value) })
        } else {
            add(Key::Name(&[&self.name(entry), &b"="[..], &cell.text()].concat()), 1.0)
        };
        added.map_err(|error| error.in_column(self.name(entry)))
    }

    fn grow(&self, schema: &mut Schema, sink: &mut impl Sink) -> Result<()> {
        self.entries.iter().try_for_each(|entry| match entry.column {
            Some(at) => schema.encode(at, self.cell(entry), sink),
            None => self.loose(entry, |key, value| {
                sink.number(schema.intern(key)?, value);
                Ok(())
            }),
        })
    }

    fn look_up(&self, schema: &Schema, sink: &mut impl Sink) -> Result<()> {
        self.entries.iter().try_for_each(|entry| match entry.column {
            Some(at) => schema.encode_known(at, self.cell(entry), sink),
            None if kind_shown_by(self.cell(entry)) == Kind::Date => Ok(()),
            None => self.loose(entry, |key, value| {
                if let Some(index) = schema.find(key) {
                    sink.number(index, value);
                }
                Ok(())
            }),
        })
    }
}

/// Builds rows from named values, exactly as a [`Reader`](crate::Reader) would from a file.
///
/// [`push`](Self::push) each value of a row, in any order, then encode it. A name that is not
/// pushed counts as zero. Encoding empties the encoder, and on failure leaves the schema as it was.
///
/// ```
/// use stream_core::RowBuf;
/// use stream_io::{Encoder, Name, Schema, Value};
///
/// let (mut schema, mut encoder, mut row) = (Schema::default(), Encoder::default(), RowBuf::default());
/// encoder.push(Name::Text("age"), Value::Number(41.0));
/// encoder.push(Name::Text("job"), Value::Text("nurse"));
/// encoder.encode(&mut schema, &mut row)?;
/// assert_eq!(schema.feature_name(1), "job=nurse");
///
/// encoder.push(Name::Text("job"), Value::Text("pilot"));
/// encoder.encode_known(&schema, &mut row)?;
/// assert!(row.as_row().features().is_empty());
/// # Ok::<(), stream_io::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    held: Held,
    merger: Merger,
    /// The kinds that the user has given to columns which may yet appear.
    declared: Vec<(String, Kind)>,
}

impl Encoder {
    /// An encoder that heeds `drop` and `categorical`. The options `positive`, `hash_bits` and
    /// `max_features` are recorded in `schema`.
    pub fn new(options: &ReadOptions, schema: &mut Schema) -> Result<Self> {
        schema.start_input(options)?;
        let encoder = Self::awaiting(options);
        for (name, kind) in &encoder.declared {
            // A named column is added only when it appears, as that fixes its place in a row.
            let is_known = schema.columns.position(name.as_bytes()).is_some();
            if is_known || number::index(name.as_bytes()).is_some() {
                schema.declare(name, *kind)?;
            }
        }
        Ok(encoder)
    }

    pub(crate) fn awaiting(options: &ReadOptions) -> Self {
        let dropped = options.drop.iter().map(|name| (name.clone(), Kind::Dropped));
        let coded = options.categorical.iter().map(|name| (name.clone(), Kind::Categorical));
        Self { declared: dropped.chain(coded).collect(), ..Self::default() }
    }

    /// Adds a value to the open row.
    #[inline]
    pub fn push(&mut self, name: Name<'_>, value: Value<'_>) {
        match name {
            Name::Index(index) if index < 10u64.pow(number::MAX_INDEX_DIGITS as u32) => {
                self.push_cell(Key::Number(index), value.into());
            }
            Name::Index(index) => {
                self.push_cell(Key::Name(index.to_string().as_bytes()), value.into())
            }
            Name::Text(text) => self.push_cell(Key::named(text.as_bytes()), value.into()),
        }
    }

    #[inline]
    pub(crate) fn push_cell(&mut self, key: Key<'_>, cell: Cell<'_>) {
        let name = match key {
            Key::Number(number) => HeldName::Number(number),
            Key::Name(text) | Key::Category(_, text) => HeldName::Text(self.held.keep(text)),
        };
        let cell = match cell {
            Cell::Missing => HeldCell::Plain(Cell::Missing),
            Cell::Number(number) => HeldCell::Plain(Cell::Number(number)),
            Cell::Flag(flag) => HeldCell::Plain(Cell::Flag(flag)),
            Cell::Text(text) => HeldCell::Text(self.held.keep(text)),
            Cell::Written(text, _) => HeldCell::Written(self.held.keep(text)),
        };
        self.held.entries.push(Entry { name, cell, column: None, rank: 0 });
    }

    /// Forgets the values of the open row.
    #[inline]
    pub fn clear(&mut self) {
        self.held.entries.clear();
        self.held.text.clear();
    }

    /// Replaces `row` with the open row. New columns, categories and features join `schema`.
    pub fn encode(&mut self, schema: &mut Schema, row: &mut RowBuf) -> Result<()> {
        row.clear();
        let mark = schema.mark();
        let result = self.grow(schema, row);
        if result.is_err() {
            schema.roll_back(mark);
            row.clear();
        }
        self.clear();
        result
    }

    /// Replaces `row` with the open row, leaving out what `schema` does not know.
    pub fn encode_known(&mut self, schema: &Schema, row: &mut RowBuf) -> Result<()> {
        row.clear();
        self.held.locate(schema);
        let result = self.held.sort().and_then(|()| {
            if schema.hash_bits.is_none() {
                return self.held.look_up(schema, row);
            }
            self.merger.clear();
            self.held.look_up(schema, &mut self.merger).map(|()| self.merger.pour_into(row))
        });
        if result.is_err() {
            row.clear();
        }
        self.clear();
        result
    }

    /// Finishes a row of `batch`. Its label is `label`, unless the row has a label column.
    pub(crate) fn finish_row(
        &mut self,
        label: Cell<'_>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<()> {
        self.grow(schema, batch)?;
        let Held { entries, .. } = &self.held;
        let columns = entries.iter().enumerate().filter_map(|(place, e)| Some((e.column?, place)));
        schema.finish_row((label, 1.0), columns, |place| self.held.cell(&entries[place]), batch)
    }

    /// Adds the features of the open row to `sink`.
    pub(crate) fn grow(&mut self, schema: &mut Schema, sink: &mut impl Sink) -> Result<()> {
        self.held.locate(schema);
        self.add_columns(schema)?;
        self.held.sort()?;
        if schema.hash_bits.is_none() {
            return self.held.grow(schema, sink);
        }
        self.merger.clear();
        self.held.grow(schema, &mut self.merger).map(|()| self.merger.pour_into(sink))
    }

    fn add_columns(&mut self, schema: &mut Schema) -> Result<()> {
        for place in 0..self.held.entries.len() {
            let entry = &self.held.entries[place];
            if entry.column.is_some() {
                continue;
            }
            let (key, cell) = (self.held.key(entry), self.held.cell(entry));
            let is_numbered_number = matches!(key, Key::Number(_))
                && (matches!(cell, Cell::Number(_)) || cell.is_missing());
            if is_numbered_number || schema.columns.len() >= MAX_COLUMNS {
                continue;
            }
            let name = self.held.name(entry);
            let name = utf8(&name)?;
            let declared = self.declared.iter().find(|(declared, _)| declared == name);
            let kind = match declared {
                Some(&(_, kind)) => kind,
                None if schema.dictionary.find(key).is_some() && schema.hash_bits.is_none() => {
                    Kind::Numeric
                }
                None => Kind::Undecided,
            };
            let known = schema.columns.position(name.as_bytes());
            let at = known.unwrap_or_else(|| schema.columns.add(name, kind));
            let entry = &mut self.held.entries[place];
            (entry.column, entry.rank) = (Some(at), schema.columns[at].rank);
        }
        Ok(())
    }
}
