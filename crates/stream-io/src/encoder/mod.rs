//! Rows from named values: dictionaries, JSON objects and sparse lines.

mod binding;
mod held;
mod oddities;
mod sample;

use stream_core::{Batch, RowBuf, Time};

use self::held::Held;
pub(crate) use self::held::MAX_COLUMNS;
pub use self::oddities::Oddities;
pub use self::sample::Sample;
use crate::cell::{Cell, Value};
use crate::error::{InputError, Result};
use crate::json::{flatten, reason_of};
use crate::kind::Kind;
use crate::schema::{Key, Terms};
use crate::sink::{Merger, Sink};
use crate::{ReadOptions, Schema, number};

const INDEX_BOUND: u64 = 10u64.pow(number::MAX_INDEX_DIGITS as u32);

/// What a value is called. `Index(7)` and `Text("7")` are the same name, and the same as index 7
/// of a LIBSVM file or a column headed `7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// A position in an array.
    Index(u64),
    /// A key or a column name.
    Text(&'a str),
}

/// Builds rows from named values, exactly as a [`Reader`](crate::Reader) would from a file.
///
/// [`push`](Self::push) each value of a row, in any order, then encode it. A name that is not
/// pushed counts as zero, but see [`begin_record`](Self::begin_record). Encoding empties the
/// encoder, and on failure leaves the schema as it was.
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
/// encoder.preview(&mut schema, &mut row)?;
/// assert_eq!((row.as_row().width(), schema.feature_count()), (3, 2));
/// # Ok::<(), stream_io::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    held: Held,
    merger: Merger,
    /// The features without a column, once those may share buckets.
    shared: Merger,
    terms: Terms,
    /// The kinds that the user has given to columns which may yet appear.
    declared: Vec<(String, Kind)>,
    last_time: Option<Time>,
    oddities: Oddities,
    /// Whether a reader has already judged the columns from a sample.
    is_surveyed: bool,
}

impl Encoder {
    /// An encoder that heeds `drop`, `categorical`, `text`, `calendar` and `time`. The options `cross`,
    /// `positive`, `date_format`, `hash_bits` and `max_features` are recorded in `schema`.
    pub fn new(options: &ReadOptions, schema: &mut Schema) -> Result<Self> {
        schema.start_input(options)?;
        let encoder = Self { is_surveyed: false, ..Self::awaiting(options) };
        for (name, kind) in encoder.declared.iter().rev() {
            // A named column is added only when it appears, as that fixes its place in a row.
            let is_known = schema.columns.position(name.as_bytes()).is_some();
            if *kind == Kind::Time {
                schema.replace_kind(Kind::Time, Kind::Dropped);
            }
            if is_known || *kind == Kind::Time || number::index(name.as_bytes()).is_some() {
                schema.declare(name, *kind)?;
            }
        }
        schema.add_crossed_numbers();
        Ok(encoder)
    }

    pub(crate) fn awaiting(options: &ReadOptions) -> Self {
        let is_awaited = |kind| {
            matches!(
                kind,
                Kind::Categorical | Kind::Text | Kind::Calendar | Kind::Dropped | Kind::Time
            )
        };
        let columns = options.declared_columns().filter(|&(_, kind)| is_awaited(kind));
        let mut declared: Vec<_> = columns.map(|(name, kind)| (name.to_owned(), kind)).collect();
        // The first kind that is found for a name counts, and the last option is to win.
        declared.reverse();
        Self { declared, is_surveyed: true, ..Self::default() }
    }

    /// Adds a value to the open row.
    #[inline]
    pub fn push(&mut self, name: Name<'_>, value: Value<'_>) {
        self.push_named(name, value.into());
    }

    /// Adds a whole number. If it is a category, every digit counts, even past an `f64`'s.
    pub fn push_whole(&mut self, name: Name<'_>, whole: i128) {
        Cell::with_whole(whole, |cell| self.push_named(name, cell));
    }

    /// Adds the values of a JSON object, named as those of a line of JSON Lines are.
    pub fn push_json(&mut self, object: &str) -> Result<()> {
        let mut push = |name: &[u8], cell: Cell<'_>| self.push_cell(Key::named(name), cell);
        flatten(object.as_bytes(), &mut Vec::with_capacity(64), &mut push).map_err(|cause| {
            let reason = reason_of(&cause);
            InputError::bad_row(format!(
                "{reason}; give one object of names and values, nested less than 128 deep"
            ))
        })
    }

    #[inline]
    fn push_named(&mut self, name: Name<'_>, cell: Cell<'_>) {
        match name {
            Name::Index(index) if index < INDEX_BOUND => self.push_cell(Key::Number(index), cell),
            Name::Index(index) => self.push_cell(Key::Name(index.to_string().as_bytes()), cell),
            Name::Text(text) => self.push_cell(Key::named(text.as_bytes()), cell),
        }
    }

    #[inline]
    pub(crate) fn push_cell(&mut self, key: Key<'_>, cell: Cell<'_>) {
        self.held.push(key, cell);
    }

    /// Gives the open row a time, in place of any in the clock's column.
    pub fn push_time(&mut self, time: Time) {
        self.held.time = Some(time);
    }

    /// The time of the open row.
    pub fn time(&mut self, schema: &Schema) -> Result<Option<Time>> {
        let given = self.held.time;
        self.held.locate(schema);
        self.held.find_time(schema)?;
        Ok(std::mem::replace(&mut self.held.time, given))
    }

    /// The time of the row that was last encoded.
    pub fn last_time(&self) -> Option<Time> {
        self.last_time
    }

    /// A hash of the open row's names and values, whatever their order.
    pub fn fingerprint(&self) -> u128 {
        self.held.fingerprint()
    }

    /// Forgets the values of the open row.
    #[inline]
    pub fn clear(&mut self) {
        self.held.clear();
    }

    /// Begins a row that names its own columns, as a dict does. If it lacks one that such rows have
    /// always had, that counts as missing.
    #[inline]
    pub fn begin_record(&mut self) {
        self.clear();
        self.held.is_record = true;
    }

    /// What was amiss with the names of the record that was last encoded.
    pub fn oddities(&self) -> &Oddities {
        &self.oddities
    }

    /// To be called once a row has been encoded for good.
    #[inline]
    fn accept(&mut self, schema: &mut Schema) {
        if self.held.is_record {
            self.held.count(schema);
            schema.warnings.extend(self.oddities.warning());
        }
    }

    /// Replaces `row` with the open row. New columns, categories and features join `schema`.
    pub fn encode(&mut self, schema: &mut Schema, row: &mut RowBuf) -> Result<()> {
        row.clear();
        let mark = schema.mark();
        let result = self.grow(schema, row);
        if result.is_ok() {
            self.accept(schema);
        } else {
            schema.roll_back(mark);
            row.clear();
        }
        self.clear();
        result
    }

    /// Replaces `row` with what [`encode`](Self::encode) would give, and leaves `schema` as it was.
    /// This is the row to predict, as some learners are less sure of a row with new features.
    pub fn preview(&mut self, schema: &mut Schema, row: &mut RowBuf) -> Result<()> {
        self.preview_with(schema, row, |_, _| ())
    }

    /// The same, and shows the row to `look` while the schema can still name what is new in it.
    #[inline]
    pub fn preview_with<T>(
        &mut self,
        schema: &mut Schema,
        row: &mut RowBuf,
        look: impl FnOnce(&Schema, &RowBuf) -> T,
    ) -> Result<T> {
        row.clear();
        let mark = schema.mark();
        let seen = self.grow(schema, row).inspect_err(|_| row.clear()).map(|()| look(schema, row));
        schema.roll_back(mark);
        if seen.is_ok() {
            schema.warnings.extend(self.oddities.warning());
        }
        self.clear();
        seen
    }

    /// Replaces `row` with a row of an array, given as indices and values. The result is that of
    /// pushing each and encoding, and it is quicker if the indices ascend.
    #[inline]
    pub fn encode_numbers(
        &mut self,
        values: impl Iterator<Item = (u64, f64)> + Clone,
        schema: &mut Schema,
        row: &mut RowBuf,
    ) -> Result<()> {
        row.clear();
        let time = self.held.time;
        self.clear();
        (self.held.time, self.last_time) = (time, None);
        let (mark, mut lowest) = (schema.mark(), 0);
        let is_plain = schema.columns.is_empty() && schema.hash_bits.is_none() && time.is_none();
        let mut push_plain = |(number, value): (u64, f64)| {
            if !(lowest..INDEX_BOUND).contains(&number) || value.is_infinite() {
                return None;
            }
            lowest = number + 1;
            if value != 0.0 {
                row.push_number(schema.dictionary.intern_number(number).ok()?, value);
            }
            Some(())
        };
        if is_plain && values.clone().try_for_each(&mut push_plain).is_some() {
            return Ok(());
        }
        schema.roll_back(mark);
        values.for_each(|(index, value)| self.push(Name::Index(index), Value::Number(value)));
        self.push_zero_codes(schema);
        self.encode(schema, row)
    }

    /// A sparse row leaves out its zeros, but in a numbered column of codes 0 is a category.
    pub fn push_zero_codes(&mut self, schema: &Schema) {
        for index in schema.categorical_columns().filter_map(|name| number::index(name.as_bytes()))
        {
            if !self.held.has(Key::Number(index)) {
                self.held.push(Key::Number(index), Cell::Number(0.0));
            }
        }
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.held.has(Key::named(name.as_bytes()))
    }

    /// Whether the open row has values, and the model knows none of their names.
    #[inline]
    pub fn is_foreign_to(&mut self, schema: &Schema) -> bool {
        if self.held.is_empty() || schema.feature_count() == 0 || self.held.has_known_name(schema) {
            return false;
        }
        self.held.locate(schema);
        !self.held.has_known_name(schema)
    }

    /// Finishes a row of `batch`. Its label is `label`, unless the row has a label column.
    pub(crate) fn finish_row(
        &mut self,
        label: Cell<'_>,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<()> {
        self.grow(schema, batch)?;
        self.held.finish_row(label, schema, batch).map(|()| self.accept(schema))
    }

    /// The same for a row of a file that has a clock or a join.
    pub(crate) fn finish_stamped_row(
        &mut self,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<()> {
        self.held.locate(schema);
        let stamps = self.held.read_stamps(schema)?;
        self.held.time = stamps.time;
        if !stamps.is_label {
            self.grow(schema, batch)?;
        }
        self.held.finish_row(Cell::Missing, schema, batch)?;
        if !stamps.is_label {
            self.accept(schema);
        }
        stamps.put_on_last_row(batch);
        Ok(())
    }

    /// Sets the open row aside.
    pub(crate) fn set_aside(&mut self, schema: &mut Schema) -> Result<()> {
        self.held.locate(schema);
        self.held.set_aside(schema)
    }

    /// Adds the features of the open row to `sink`.
    pub(crate) fn grow(&mut self, schema: &mut Schema, sink: &mut impl Sink) -> Result<()> {
        let is_first = schema.feature_count() == 0 && schema.feature_columns().next().is_none();
        self.held.locate(schema);
        self.oddities.clear();
        let expects_columns = self.held.is_record && !schema.census.expected().is_empty();
        if expects_columns {
            let is_declared = |name: &[u8]| self.declared.iter().any(|it| it.0.as_bytes() == name);
            self.oddities.add_unknown(self.held.new_names(schema).filter(|it| !is_declared(it)));
        }
        self.held.add_columns(&self.declared, schema)?;
        self.held.sort()?;
        if expects_columns {
            self.held.add_absent(schema, &mut self.oddities.absent)?;
        }
        self.held.cells().for_each(|(at, cell)| schema.observe(at, cell));
        if is_first && self.held.time.is_none() && !self.is_surveyed {
            schema.find_clock_in_first_row();
        }
        if let Some(format) = self.held.find_time(schema)? {
            schema.date_format = Some(format);
        }
        self.last_time = self.held.time;
        if schema.hash_bits.is_none() {
            return self.held.grow((&mut self.terms, &mut self.shared), schema, sink);
        }
        self.merger.clear();
        self.held
            .grow((&mut self.terms, &mut self.shared), schema, &mut self.merger)
            .map(|()| self.merger.pour_into(sink))
    }
}
