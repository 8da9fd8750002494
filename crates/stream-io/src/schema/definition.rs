//! The schema itself: its columns and features, by name and by index.

use stream_core::{Message, Task, message};

use super::binary_labels::LabelMap;
use super::census::Census;
use super::classes::Classes;
use super::columns::{Columns, Inferred};
use super::dictionary::{Dictionary, Key};
use crate::Deriving;
use crate::cell::Cell;
use crate::error::{InputError, Result};
use crate::kind::Kind;
use crate::missing::MissingWords;
use crate::raw_rows::RawRows;

/// The columns of a stream, its label values, and the name of each feature index.
///
/// A feature gets the next index when it is first seen to be non-zero or missing, and keeps it.
/// Saved beside a model, the schema lets later inputs be matched to it by name.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub(crate) columns: Columns,
    pub(super) task: Task,
    /// The labels of binary classification, and those of multiclass.
    pub(crate) labels: LabelMap,
    pub(super) classes: Classes,
    pub(crate) dictionary: Dictionary,
    pub(crate) census: Census,
    pub(crate) hash_bits: Option<u8>,
    /// How times are written, once it has been given or has shown.
    pub(crate) date_format: Option<String>,
    /// Each is two columns with a colon between.
    pub(crate) crosses: Vec<String>,
    /// Whether it is from model format 1, which read Parquet's durations and times as ticks.
    pub(crate) is_format_1: bool,
    /// Whether the clock's month is a feature, which it is unless this says otherwise.
    pub(super) has_month: Option<bool>,
    /// Whether dates besides the clock give no distance, and a calendar only if they are named.
    pub(super) leaves_out_dates: bool,
    pub(crate) missing_words: MissingWords,
    /// Those that this input has had as labels, each with a warning.
    pub(super) lost_labels: Vec<Vec<u8>>,
    /// Whether words such as `NA` are missing in JSON and Parquet too, as for earlier models.
    pub(crate) spells_nulls: bool,
    /// Whether every calendar goes by the time as it is written, as for earlier models.
    pub(super) ignores_zones: bool,
    /// Whether each category has a feature of its own up to the limit, as for earlier models.
    pub(super) names_all_categories: bool,
    /// Whether it began with label times or a join, so that no column is left to say when labels come.
    pub(super) has_timed_labels: bool,
    /// False only if no row has derived features.
    pub(crate) may_derive: bool,
    /// False only if there is no column of dates besides the clock.
    pub(super) may_have_dates: bool,
    pub(super) deriving: Deriving,
    /// What has turned out since they were last taken.
    pub(crate) warnings: Vec<Message>,
    /// Where its readers put rows that are not to be encoded yet.
    pub(crate) raw_rows: RawRows,
    /// Whether the latest input has shown a table's columns.
    pub(crate) is_bound: bool,
    pub(super) group_count: u32,
    /// The columns whose kinds or zones the open row has borne on, as they were before.
    pub(super) just_guessed: Vec<Inferred>,
    /// The columns to which it has given an index or a group.
    pub(super) just_numbered: Vec<usize>,
}

impl Schema {
    /// The number of features; every index in a row is below it.
    pub fn feature_count(&self) -> usize {
        self.dictionary.len()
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

    /// Makes that the column of this name, for a table in memory.
    pub fn name_id_column(&mut self, name: &str) -> Result<()> {
        if self.id_column() != Some(name) {
            [Kind::Id, Kind::JoinId]
                .into_iter()
                .for_each(|id| self.replace_kind(id, Kind::Dropped));
            self.declare(name, Kind::Id)?;
        }
        Ok(())
    }

    /// The value that stands for a binary `label`, as it was first spelled, if it has been seen.
    pub fn class_name(&self, label: bool) -> Option<&str> {
        self.labels.classes[usize::from(label)].as_ref().map(|class| &*class.spelling)
    }

    /// Its task.
    #[inline]
    pub fn task(&self) -> Task {
        self.task
    }

    /// What has turned out about the columns and the labels since the last call.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.warnings)
    }

    /// Whether there are columns of any kind. Arrays and LIBSVM files have only numbered features.
    pub fn has_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    /// Whether `name` is a column of any kind, or a feature.
    pub fn knows(&self, name: &str) -> bool {
        self.columns.position(name.as_bytes()).is_some()
            || (self.hash_bits.is_none() && self.find(Key::named(name.as_bytes())).is_some())
    }

    /// Whether `name` has been learned as a number, in which a zero is the same as no value at all.
    pub fn is_numeric(&self, name: &str) -> bool {
        let at = self.columns.position(name.as_bytes());
        at.map_or_else(|| self.knows(name), |at| self.columns[at].kind == Kind::Numeric)
    }

    /// The columns of dates, besides the clock, that an option names.
    pub fn calendar_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.of_kind(Kind::Calendar)
    }

    /// The column that is the clock, if there is one.
    pub fn time_column(&self) -> Option<&str> {
        self.clock_position().map(|at| &*self.columns[at].name)
    }

    /// The same, unless it is the clock only because it was the only column of dates.
    pub fn named_clock(&self) -> Option<&str> {
        self.columns.of_kind(Kind::Time).next()
    }

    pub(crate) fn clock_position(&self) -> Option<usize> {
        self.columns.iter().position(|column| column.kind.is_clock())
    }

    pub(crate) fn replace_kind(&mut self, old: Kind, new: Kind) {
        self.columns.iter_mut().filter(|column| column.kind == old).for_each(|column| {
            (column.kind, column.guess) = (new, None);
            self.may_have_dates |= new.is_other_date();
        });
    }

    /// To be called when a column takes this kind.
    pub(crate) fn expect_kind(&mut self, kind: Kind) {
        self.may_derive |= kind.has_derived_features();
        self.may_have_dates |= kind.is_other_date();
    }

    /// Whether `text` has been seen as a category of the column at `at`, or as a label.
    pub(crate) fn knows_value(&self, at: usize, text: &[u8]) -> bool {
        let is_category = at < self.columns.len()
            && self.dictionary.find(Key::Category(at as u32, text)).is_some();
        is_category || self.knows_class(text)
    }

    pub(super) fn knows_class(&self, text: &[u8]) -> bool {
        let is_class = |label| self.class_name(label).is_some_and(|name| name.as_bytes() == text);
        is_class(true) || is_class(false) || self.classes.find(Cell::Text(text)).is_some()
    }

    /// Gives a column the kind that the user asks for.
    pub(crate) fn declare(&mut self, name: &str, kind: Kind) -> Result<()> {
        self.expect_kind(kind);
        let Some(at) = self.columns.position(name.as_bytes()) else {
            self.columns.add(name, kind);
            return Ok(());
        };
        if kind == Kind::Categorical && self.columns[at].kind == Kind::Numeric {
            let message = message!(
                "the model has learned it as a number; leave it out of {--categorical}, or start a \
                 new model"
            );
            return Err(InputError::new(message).in_column(name));
        }
        self.columns[at].kind = kind;
        self.columns[at].guess = None;
        Ok(())
    }

    /// The key under which the dictionary holds a feature.
    #[inline]
    pub(super) fn stored<'a>(&self, key: Key<'a>) -> Key<'a> {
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
