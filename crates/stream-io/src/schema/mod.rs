//! What the features and labels of a stream mean.

mod clock;
mod columns;
mod dictionary;
mod in_memory;
mod labels;
mod mismatch;
mod saved;

use stream_core::{Batch, Label};

pub(crate) use self::clock::Stamps;
pub(crate) use self::columns::{Kind, rank_of_number};
pub(crate) use self::dictionary::Key;
use self::{columns::Columns, dictionary::Dictionary, labels::LabelMap};
use crate::cell::Cell;
use crate::date::is_date;
use crate::error::{InputError, Result, list, quote, utf8};
use crate::sink::Sink;
use crate::{ReadOptions, Value};

const HASH_BITS: std::ops::RangeInclusive<u8> = 1..=30;

/// The columns of a stream, its label values, and the name of each feature index.
///
/// A feature gets the next index when it is first seen to be non-zero or missing, and keeps it.
/// Saved beside a model, the schema lets later inputs be matched to it by name.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub(crate) columns: Columns,
    pub(crate) labels: LabelMap,
    pub(crate) dictionary: Dictionary,
    pub(crate) hash_bits: Option<u8>,
    /// How times are written, once it has been given or has shown.
    pub(crate) date_format: Option<String>,
    /// The position of the first calendar column.
    calendar: Option<usize>,
    group_count: u32,
    /// The columns whose kind the open row has decided.
    just_decided: Vec<usize>,
    /// The columns to which it has given an index or a group.
    just_numbered: Vec<usize>,
}

/// The size of a schema before a row, so that a bad row can leave no trace.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    features: usize,
    columns: usize,
    groups: u32,
    had_date_format: bool,
}

impl Schema {
    /// The number of features; every index in a row is below it.
    pub fn feature_count(&self) -> usize {
        self.dictionary.len()
    }

    /// A feature's name: its column, `column=value` for a category, or its index in the file.
    pub fn feature_name(&self, index: u32) -> String {
        match self.feature_origin(index) {
            (column, Some(category)) => format!("{column}={category}"),
            (name, None) => name,
        }
    }

    /// The parts of a feature's name: its column, and its value if it is a category.
    #[doc(hidden)]
    pub fn feature_origin(&self, index: u32) -> (String, Option<String>) {
        if index as usize >= self.feature_count() {
            return (format!("feature {index}"), None);
        }
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match self.dictionary.key(index) {
            Key::Number(bucket) if self.hash_bits.is_some() => (format!("bucket {bucket}"), None),
            Key::Number(number) => (number.to_string(), None),
            Key::Name(name) => (text(name), None),
            Key::Category(at, value) => {
                (self.columns[at as usize].name.to_string(), Some(text(value)))
            }
        }
    }

    /// The name of every column of a table, whether it is used or not.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.input_columns().map(|column| &*column.name)
    }

    pub(crate) fn input_columns(&self) -> impl Iterator<Item = &columns::Column> {
        self.columns.iter().filter(|column| column.kind != Kind::Calendar)
    }

    /// The columns whose values are categories.
    pub fn categorical_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.of_kind(Kind::Categorical)
    }

    /// The columns that give features, or will once they hold a value.
    pub fn feature_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.kind.is_feature()).map(|column| &*column.name)
    }

    /// The column whose values identify rows, if there is one.
    pub fn id_column(&self) -> Option<&str> {
        self.columns.of_kind(Kind::Id).chain(self.columns.of_kind(Kind::JoinId)).next()
    }

    /// The value that stands for `label`, as it was first spelled, if it has been seen.
    pub fn class_name(&self, label: Label) -> Option<&str> {
        self.labels.classes[usize::from(label)].as_ref().map(|class| &*class.spelling)
    }

    /// The label that `value` stands for, by the rules for a file's label column; nothing if it
    /// is missing. A third class is an error and changes nothing.
    pub fn label(&mut self, value: Value<'_>) -> Result<Option<Label>> {
        self.labels.resolve(value.into())
    }

    /// Headings and values that describe the schema to a person.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut lines = self.describe_columns(true);
        lines.push(("features".to_owned(), self.feature_count().to_string()));
        lines
    }

    pub(crate) fn describe_columns(&self, with_classes: bool) -> Vec<(String, String)> {
        let names = |kind| Some(list(self.columns.of_kind(kind))).filter(|names| !names.is_empty());
        let lines = [
            ("label", self.columns.of_kind(Kind::Label).last().map(quote)),
            ("positive class", with_classes.then(|| self.labels.describe())),
            ("numeric columns", names(Kind::Numeric)),
            ("categorical columns", names(Kind::Categorical)),
            ("columns empty so far", names(Kind::Undecided)),
            ("row weights", names(Kind::Weight)),
            ("row identifiers", names(Kind::Id)),
            ("labels joined by", names(Kind::JoinId)),
            ("clock", names(Kind::Time)),
            ("label times", names(Kind::LabelTime)),
            ("date format", self.date_format.as_deref().map(quote)),
            ("left out", names(Kind::Dropped)),
            ("left out as dates or times", names(Kind::Date)),
            ("hash bits", self.hash_bits.map(|bits| bits.to_string())),
        ];
        lines
            .into_iter()
            .filter_map(|(heading, value)| Some((heading.to_owned(), value?)))
            .collect()
    }

    /// Takes in the options that do not name columns.
    pub(crate) fn start_input(&mut self, options: &ReadOptions) -> Result<()> {
        if let Some(bits) = options.hash_bits {
            if !HASH_BITS.contains(&bits) {
                return Err(InputError::new(format!("--hash-bits must be 1 to 30, not {bits}")));
            }
            if self.hash_bits != Some(bits) && self.feature_count() > 0 {
                let before = self.hash_bits.map_or("no".to_owned(), |bits| bits.to_string());
                return Err(InputError::new(format!(
                    "--hash-bits {bits} contradicts the model, which has {before} hash bits; \
                     leave the option out, or start a new model"
                )));
            }
            self.hash_bits = Some(bits);
        }
        self.dictionary.set_limit(options.max_features);
        self.start_clock(options)?;
        self.labels.start_input(options.positive.as_deref())
    }

    /// Whether `text` has been seen as a category of the column at `at`, or as a label.
    pub(crate) fn knows_value(&self, at: usize, text: &[u8]) -> bool {
        let is_class = |label| self.class_name(label).is_some_and(|name| name.as_bytes() == text);
        let is_category = at < self.columns.len()
            && self.dictionary.find(Key::Category(at as u32, text)).is_some();
        is_category || is_class(true) || is_class(false)
    }

    /// Gives a column the kind that the user asks for.
    pub(crate) fn declare(&mut self, name: &str, kind: Kind) -> Result<()> {
        let Some(at) = self.columns.position(name.as_bytes()) else {
            self.columns.add(name, kind);
            return Ok(());
        };
        if kind == Kind::Categorical && self.columns[at].kind == Kind::Numeric {
            let message = "the model has learned it as a number; leave it out of --categorical, \
                           or start a new model";
            return Err(InputError::new(message).in_column(name));
        }
        self.columns[at].kind = kind;
        Ok(())
    }

    /// Closes the open row of `batch` with the label, weight and identifier among its columns,
    /// each given as its position here and its argument to `cell`. `label` and `weight` serve
    /// where there is no such column.
    #[inline]
    pub(crate) fn finish_row<'a>(
        &mut self,
        (mut label, mut weight): (Cell<'a>, f64),
        columns: impl Iterator<Item = (usize, usize)>,
        cell: impl Fn(usize) -> Cell<'a>,
        batch: &mut Batch,
    ) -> Result<()> {
        let (mut label_name, mut id) = (None, None);
        for (at, place) in columns {
            let column = &self.columns[at];
            match column.kind {
                Kind::Label => (label, label_name) = (cell(place), Some(&column.name)),
                Kind::Weight => {
                    weight = cell(place).weight().map_err(|e| e.in_column(&column.name))?
                }
                Kind::Id | Kind::JoinId => id = Some(cell(place).text()),
                _ => {}
            }
        }
        let id = id.as_deref().map(utf8).transpose()?;
        // The label comes last because a new class, once recorded, is not rolled back.
        let label = self.labels.resolve(label).map_err(|error| match label_name {
            Some(name) => error.in_column(name),
            None => error,
        })?;
        batch.finish_row(label, weight);
        if let Some(id) = id {
            batch.name_last_row(id);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn mark(&mut self) -> Mark {
        self.just_decided.clear();
        self.just_numbered.clear();
        Mark {
            features: self.dictionary.len(),
            columns: self.columns.len(),
            groups: self.group_count,
            had_date_format: self.date_format.is_some(),
        }
    }

    pub(crate) fn roll_back(&mut self, mark: Mark) {
        for at in self.just_decided.drain(..) {
            self.columns[at].kind = Kind::Undecided;
        }
        for at in self.just_numbered.drain(..) {
            self.columns[at].index.take_if(|index| *index as usize >= mark.features);
            self.columns[at].group.take_if(|group| *group >= mark.groups);
        }
        self.columns.truncate(mark.columns);
        self.calendar.take_if(|first| *first >= mark.columns);
        self.date_format.take_if(|_| !mark.had_date_format);
        self.dictionary.truncate(mark.features);
        self.group_count = mark.groups;
    }

    /// The key under which the dictionary holds a feature.
    #[inline]
    fn stored<'a>(&self, key: Key<'a>) -> Key<'a> {
        match (self.hash_bits, key) {
            (None, _) => key,
            (Some(bits), Key::Category(at, _)) => key.bucket(&self.columns[at as usize].name, bits),
            (Some(bits), _) => key.bucket("", bits),
        }
    }

    #[inline]
    pub(crate) fn find(&self, key: Key<'_>) -> Option<u32> {
        self.dictionary.find(self.stored(key))
    }

    #[inline]
    pub(crate) fn intern(&mut self, key: Key<'_>) -> Result<u32> {
        match self.stored(key) {
            Key::Number(number) => self.dictionary.intern_number(number),
            key => self.dictionary.intern(key),
        }
    }

    /// Adds the feature, if any, that `cell` gives the column at `at`.
    #[inline]
    pub(crate) fn encode(&mut self, at: usize, cell: Cell<'_>, sink: &mut impl Sink) -> Result<()> {
        self.encode_unnamed(at, cell, sink).map_err(|error| error.in_column(&self.columns[at].name))
    }

    #[inline]
    fn encode_unnamed(&mut self, at: usize, cell: Cell<'_>, sink: &mut impl Sink) -> Result<()> {
        if self.columns[at].kind == Kind::Undecided {
            self.columns[at].kind = kind_shown_by(cell);
            self.just_decided.push(at);
        }
        match self.columns[at].kind {
            Kind::Numeric | Kind::Undecided => {
                let value = cell.finite_or_missing()?;
                if value != 0.0 {
                    let index = self.columns[at].index.map_or_else(|| self.index_column(at), Ok)?;
                    sink.number(index, value);
                }
            }
            Kind::Categorical => {
                if let Some(value) = cell.category() {
                    self.encode_category(at, &value, sink)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn encode_category(&mut self, at: usize, value: &[u8], sink: &mut impl Sink) -> Result<()> {
        let index = self.intern(Key::Category(at as u32, value))?;
        let group = *self.columns[at].group.get_or_insert_with(|| {
            self.just_numbered.push(at);
            self.group_count += 1;
            self.group_count - 1
        });
        sink.category(index, group);
        Ok(())
    }

    #[cold]
    fn index_column(&mut self, at: usize) -> Result<u32> {
        let key = self.stored(Key::named(self.columns[at].name.as_bytes()));
        let index = self.dictionary.intern(key)?;
        self.columns[at].index = Some(index);
        self.just_numbered.push(at);
        Ok(index)
    }

    /// As [`encode`](Self::encode), leaving out a feature that has no index yet.
    #[inline]
    pub(crate) fn encode_known(
        &self,
        at: usize,
        cell: Cell<'_>,
        sink: &mut impl Sink,
    ) -> Result<()> {
        let column = &self.columns[at];
        let kind = if column.kind == Kind::Undecided { kind_shown_by(cell) } else { column.kind };
        match kind {
            Kind::Numeric | Kind::Undecided => {
                let value = cell.finite_or_missing().map_err(|e| e.in_column(&column.name))?;
                let index = column.index.or_else(|| self.find(Key::named(column.name.as_bytes())));
                if let Some(index) = index.filter(|_| value != 0.0) {
                    sink.number(index, value);
                }
            }
            Kind::Categorical => {
                let index = cell.category().and_then(|v| self.find(Key::Category(at as u32, &v)));
                if let Some((index, group)) = index.zip(column.group) {
                    sink.category(index, group);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The kind of a column, judged from one value.
pub(crate) fn kind_shown_by(cell: Cell<'_>) -> Kind {
    match cell {
        _ if cell.is_missing() => Kind::Undecided,
        Cell::Number(_) => Kind::Numeric,
        Cell::Time(_) => Kind::Date,
        Cell::Written(..) if let Some(value) = cell.as_number() => {
            if value.is_nan() {
                Kind::Undecided
            } else {
                Kind::Numeric
            }
        }
        Cell::Written(text, _) | Cell::Text(text) if is_date(text) => Kind::Date,
        _ => Kind::Categorical,
    }
}
