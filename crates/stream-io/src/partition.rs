//! The columns that only the names of folders hold, as in `year=2024/town=Ayr/`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode;
use stream_core::message;

use crate::cell::Cell;
use crate::error::list;
use crate::kind::Kind;
use crate::survey::{Heading, Survey};
use crate::{ReadOptions, Schema};

/// How Hive, Spark, Arrow and DuckDB name the folder of rows that have no value.
const NULLS: [&str; 4] = ["__HIVE_DEFAULT_PARTITION__", "NULL", "NaN", ""];
const MOST_SURVEYED: usize = 500;
/// A folder stands for many rows, and enough of them settle a column's kind for good.
const ROWS_SURVEYED: usize = 1000;

/// The value that all rows of a file have.
#[derive(Clone, Default)]
pub(crate) struct Constant(Option<Arc<str>>);

impl Constant {
    #[inline]
    pub(crate) fn cell(&self) -> Cell<'_> {
        self.0.as_deref().map_or(Cell::Missing, |text| Cell::written(text.as_bytes()))
    }
}

#[derive(Clone)]
pub(crate) struct PartitionColumn {
    pub(crate) name: String,
    pub(crate) value: Constant,
    /// The first distinct values among all the folders.
    values: Arc<[Constant]>,
}

impl PartitionColumn {
    /// Its values, each repeated as it would be in the first rows of a table.
    pub(crate) fn sample(&self) -> impl Iterator<Item = Cell<'_>> {
        let repeats = ROWS_SURVEYED / self.values.len().max(1);
        self.values.iter().flat_map(move |value| std::iter::repeat_n(value.cell(), repeats))
    }

    fn heading(&self, schema: &Schema) -> Heading {
        let name = self.name.clone();
        if schema.knows(&name) {
            return Heading::declared(name, Kind::Undecided);
        }
        let mut survey = Survey::default();
        self.sample().for_each(|cell| survey.add(cell));
        // A word among numbers is no slip of one row here.
        if survey.kind() == Kind::Numeric && survey.texts.count > 0 {
            return Heading::declared(name, Kind::Categorical);
        }
        survey.into_heading(name)
    }
}

/// The partition columns of an input, with their values in one of its files.
#[derive(Clone, Default)]
pub(crate) struct Partition {
    pub(crate) columns: Vec<PartitionColumn>,
}

impl Partition {
    /// The columns of the `files` in `folder`. Those in the folder's own path, and all of them if the
    /// model has been trained, count only if the model or an option names them.
    pub(crate) fn new(
        folder: &Path,
        files: &[PathBuf],
        options: &ReadOptions,
        schema: &mut Schema,
    ) -> Self {
        let (mut found, mut seen) = (Vec::<(String, Vec<Constant>)>::new(), HashSet::new());
        for (name, value) in files.iter().filter_map(|file| file.parent()).flat_map(pairs_in) {
            let at = found.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                found.push((name, Vec::new()));
                found.len() - 1
            });
            if found[at].1.len() < MOST_SURVEYED && seen.insert((at, value.0.clone())) {
                found[at].1.push(value);
            }
        }
        let is_named = |name: &str| {
            schema.columns.position(name.as_bytes()).is_some()
                || options.declared_columns().any(|(named, _)| named.eq_ignore_ascii_case(name))
        };
        found.retain(|(name, _)| is_named(name) || pairs_in(folder).all(|(own, _)| own != *name));
        let is_trained = schema.feature_count() > 0;
        let (kept, untrained): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|(name, _)| !is_trained || is_named(name));
        let untrained = untrained.iter().map(|(name, _)| &**name);
        schema.warnings.extend(Schema::warning_of_untrained(untrained));
        let column = |(name, values): (String, Vec<Constant>)| PartitionColumn {
            name,
            value: Constant::default(),
            values: values.into(),
        };
        Self { columns: kept.into_iter().map(column).collect() }
    }

    /// The same columns, with the values of `file`.
    pub(crate) fn of_file(&self, file: &Path) -> Self {
        let mut columns = self.columns.clone();
        for (name, value) in file.parent().into_iter().flat_map(pairs_in) {
            if let Some(column) = columns.iter_mut().find(|column| column.name == name) {
                column.value = value;
            }
        }
        Self { columns }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    pub(crate) fn column(&self, name: &str) -> Option<&PartitionColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn names(&self) -> String {
        list(self.columns.iter().map(|column| &*column.name))
    }

    /// Adds its columns to a file's, and gives up those that the file has too.
    pub(crate) fn add_to(&mut self, headings: &mut Vec<Heading>, schema: &Schema) {
        self.columns.retain(|column| headings.iter().all(|own| own.name != column.name));
        headings.extend(self.columns.iter().map(|column| column.heading(schema)));
    }

    /// For a format that cannot take more columns.
    pub(crate) fn leave_out(&mut self, schema: &mut Schema) {
        if !self.is_empty() {
            schema.warnings.push(message!(
                "left out, as only the folders' names hold them: {}; to learn from them, write the \
                 parts as CSV, JSON Lines or Parquet",
                std::mem::take(self).names()
            ));
        }
    }
}

/// The name and the value in each of a path's folders that has both.
fn pairs_in(folder: &Path) -> impl Iterator<Item = (String, Constant)> {
    let unescaped =
        |text: &str| percent_decode(text.as_bytes()).decode_utf8_lossy().trim().to_owned();
    folder.iter().filter_map(move |name| {
        let name = name.to_string_lossy();
        let (name, value) = name.split_once('=').filter(|(name, _)| !name.is_empty())?;
        let value = Some(unescaped(value)).filter(|value| !NULLS.contains(&&**value));
        Some((unescaped(name), Constant(value.map(Arc::from))))
    })
}
