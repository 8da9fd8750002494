//! What the features and labels of a stream mean.

mod classes;
mod clock;
mod columns;
mod derived;
mod dictionary;
mod encode;
mod guess;
mod in_memory;
mod labels;
mod mismatch;
mod origin;
mod saved;
mod targets;
mod trial;

use stream_core::{Batch, Task};

pub(crate) use self::classes::{class_key, too_many_classes};
pub(crate) use self::clock::Stamps;
pub(crate) use self::columns::{Kind, rank_of_number};
pub(crate) use self::derived::Terms;
pub(crate) use self::dictionary::{Dictionary, Key};
pub(crate) use self::encode::kind_shown_by;
pub(crate) use self::labels::usual_side;
pub use self::origin::Origin;
pub use self::trial::Trial;
use self::{
    classes::Classes, columns::Columns, derived::SUFFIX_MARK, guess::Guess, labels::LabelMap,
};
use crate::cell::Cell;
use crate::error::{InputError, Result, list, quote, utf8};
use crate::{Deriving, ReadOptions, Value};

const HASH_BITS: std::ops::RangeInclusive<u8> = 1..=30;

/// The columns of a stream, its label values, and the name of each feature index.
///
/// A feature gets the next index when it is first seen to be non-zero or missing, and keeps it.
/// Saved beside a model, the schema lets later inputs be matched to it by name.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub(crate) columns: Columns,
    task: Task,
    /// The labels of two classes, and of many.
    pub(crate) labels: LabelMap,
    classes: Classes,
    pub(crate) dictionary: Dictionary,
    pub(crate) hash_bits: Option<u8>,
    /// How times are written, once it has been given or has shown.
    pub(crate) date_format: Option<String>,
    /// Each is two columns with a colon between.
    pub(crate) crosses: Vec<String>,
    /// Whether it is from model format 1, which read Parquet's durations and times as ticks.
    pub(crate) is_format_1: bool,
    /// Whether the clock's month is a feature, which it is unless this says otherwise.
    has_month: Option<bool>,
    /// False only if no row has derived features.
    pub(crate) may_derive: bool,
    deriving: Deriving,
    /// What has turned out since they were last taken.
    pub(crate) warnings: Vec<String>,
    group_count: u32,
    /// The columns whose kinds the open row has borne on, as they were before.
    just_guessed: Vec<(usize, Kind, Option<Box<Guess>>)>,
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
    warnings: usize,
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
            Key::Category(at, [SUFFIX_MARK, suffix @ ..]) => {
                (format!("{}{}", self.columns[at as usize].name, text(suffix)), None)
            }
            Key::Category(at, value) => {
                (self.columns[at as usize].name.to_string(), Some(text(value)))
            }
        }
    }

    /// The name of every column of a table, whether it is used or not.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| &*column.name)
    }

    /// The columns whose values are categories.
    pub fn categorical_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.of_kind(Kind::Categorical)
    }

    /// The columns that give features, or will once they hold a value.
    pub fn feature_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.kind.is_feature()).map(|column| &*column.name)
    }

    /// The column that holds the labels, if one does.
    pub fn label_column(&self) -> Option<&str> {
        self.columns.of_kind(Kind::Label).last()
    }

    /// The column whose values identify rows, if there is one.
    pub fn id_column(&self) -> Option<&str> {
        self.columns.of_kind(Kind::Id).chain(self.columns.of_kind(Kind::JoinId)).next()
    }

    /// The value that stands for `label`, as it was first spelled, if it has been seen.
    pub fn class_name(&self, label: bool) -> Option<&str> {
        self.labels.classes[usize::from(label)].as_ref().map(|class| &*class.spelling)
    }

    /// The label that `value` stands for, by the rules for a file's label column; nothing if it
    /// is missing. A third class is an error and changes nothing.
    pub fn label(&mut self, value: Value<'_>) -> Result<Option<bool>> {
        let was_usual = self.labels.is_usual();
        let label = self.labels.resolve(value.into())?;
        if was_usual && !self.labels.is_usual() {
            self.warnings.push(format!("the positive class is {}", self.labels.describe()));
        }
        Ok(label)
    }

    /// Headings and values that describe the schema to a person.
    pub fn describe(&self) -> Vec<(String, String)> {
        let mut lines = self.describe_columns(true);
        lines.push(("features".to_owned(), self.feature_count().to_string()));
        lines
    }

    pub(crate) fn describe_columns(&self, with_classes: bool) -> Vec<(String, String)> {
        let names = |kind| Some(list(self.columns.of_kind(kind))).filter(|names| !names.is_empty());
        let (labels, meaning) = self.describe_labels().filter(|_| with_classes).unzip();
        let lines = [
            ("label", self.columns.of_kind(Kind::Label).last().map(quote)),
            (labels.unwrap_or_default(), meaning),
            ("numeric columns", names(Kind::Numeric)),
            ("numeric columns whose words are missing", names(Kind::MostlyNumeric)),
            ("categorical columns", names(Kind::Categorical)),
            ("text columns", names(Kind::Text)),
            ("calendar columns", names(Kind::Calendar)),
            (
                "crosses",
                (!self.crosses.is_empty()).then(|| list(self.crosses.iter().map(String::as_str))),
            ),
            ("columns empty so far", names(Kind::Undecided)),
            ("row weights", names(Kind::Weight)),
            ("row identifiers", names(Kind::Id)),
            ("labels joined by", names(Kind::JoinId)),
            ("clock", names(Kind::Time)),
            ("clock, as the only column of dates", names(Kind::FoundClock)),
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
        for cross in options.cross.iter().map(|cross| cross.trim().to_owned()) {
            if !cross.contains(':') {
                return Err(InputError::new(format!(
                    "--cross {} needs two columns, as A:B",
                    quote(cross)
                )));
            }
            self.may_derive = true;
            if !self.crosses.contains(&cross) {
                self.crosses.push(cross);
            }
        }
        options.task.into_iter().try_for_each(|task| self.set_task(task))?;
        if options.positive.is_some() && self.task != Task::Binary {
            return Err(InputError::new(format!(
                "--positive tells one class from the rest, and the task is {}; leave it out",
                self.task
            )));
        }
        self.labels.start_input(options.positive.as_deref())
    }

    /// Whether `text` has been seen as a category of the column at `at`, or as a label.
    pub(crate) fn knows_value(&self, at: usize, text: &[u8]) -> bool {
        let is_class = |label| self.class_name(label).is_some_and(|name| name.as_bytes() == text);
        let is_category = at < self.columns.len()
            && self.dictionary.find(Key::Category(at as u32, text)).is_some();
        is_category
            || is_class(true)
            || is_class(false)
            || self.classes.find(Cell::Text(text)).is_some()
    }

    /// Gives a column the kind that the user asks for.
    pub(crate) fn declare(&mut self, name: &str, kind: Kind) -> Result<()> {
        self.may_derive |= kind.has_derived_features();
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
        self.columns[at].guess = None;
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
        let (mut label_column, mut id) = (None, None);
        for (at, place) in columns {
            let column = &self.columns[at];
            match column.kind {
                Kind::Label => (label, label_column) = (cell(place), Some(at)),
                Kind::Weight => {
                    weight = cell(place).weight().map_err(|e| e.in_column(&column.name))?
                }
                Kind::Id | Kind::JoinId => id = Some(cell(place).text()),
                _ => {}
            }
        }
        let id = id.as_deref().map(utf8).transpose()?;
        // The label comes last because a new class, once recorded, is not rolled back.
        self.close_row(label, weight, batch).map_err(|error| match label_column {
            Some(at) => error.in_column(&self.columns[at].name),
            None => error,
        })?;
        if let Some(id) = id {
            batch.name_last_row(id);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn mark(&mut self) -> Mark {
        self.just_guessed.clear();
        self.just_numbered.clear();
        Mark {
            features: self.dictionary.len(),
            columns: self.columns.len(),
            groups: self.group_count,
            had_date_format: self.date_format.is_some(),
            warnings: self.warnings.len(),
        }
    }

    /// Whether the feature `index` of the column at `at` would outlast a roll-back to `mark`.
    #[inline]
    pub(crate) fn had(&self, mark: Mark, index: u32, at: usize) -> bool {
        (index as usize) < mark.features && self.just_numbered.last() != Some(&at)
    }

    /// Whether a feature or a group has been given its number since `mark`.
    #[inline]
    pub(crate) fn has_grown(&self, mark: Mark) -> bool {
        self.dictionary.len() > mark.features || self.group_count > mark.groups
    }

    pub(crate) fn roll_back(&mut self, mark: Mark) {
        for (at, kind, guess) in self.just_guessed.drain(..).rev() {
            self.columns[at].kind = kind;
            self.columns[at].guess = guess;
        }
        self.warnings.truncate(mark.warnings);
        for at in self.just_numbered.drain(..) {
            self.columns[at].index.take_if(|index| *index as usize >= mark.features);
            self.columns[at].group.take_if(|group| *group >= mark.groups);
        }
        self.columns.truncate(mark.columns);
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
}
