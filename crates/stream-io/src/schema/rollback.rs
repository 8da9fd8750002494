//! Puts a schema back as it was before a row, or before many.

use stream_core::Task;

use super::Schema;
use super::binary_labels::LabelMap;
use super::census::Census;
use super::classes::Classes;
use super::columns::{Column, Inferred};
use crate::Value;
use crate::error::Result;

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

    /// To be called before a row changes what is inferred of the column at `at`.
    #[cold]
    pub(super) fn keep_for_roll_back(&mut self, at: usize) {
        let Column { kind, guess, zone, .. } = &self.columns[at];
        self.just_guessed.push(Inferred {
            at,
            kind: *kind,
            guess: guess.clone(),
            zone: zone.clone(),
        });
    }

    pub(crate) fn roll_back(&mut self, mark: Mark) {
        for Inferred { at, kind, guess, zone } in self.just_guessed.drain(..).rev() {
            let column = &mut self.columns[at];
            (column.kind, column.guess, column.zone) = (kind, guess, zone);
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
}

/// Many rows and labels that a schema takes all of, or none.
pub struct Trial {
    mark: Mark,
    guessed: Vec<Inferred>,
    numbered: Vec<usize>,
    labels: Option<LabelMap>,
    class_count: usize,
    census: Census,
}

impl Trial {
    /// Starts with `schema` as it is.
    pub fn begin(schema: &mut Schema) -> Self {
        let (mark, class_count) = (schema.mark(), schema.classes.spellings.len());
        let census = schema.census.clone();
        Self { mark, guessed: Vec::new(), numbered: Vec::new(), labels: None, class_count, census }
    }

    /// Adds the row that has just been encoded to what would be undone.
    pub fn add_row(&mut self, schema: &mut Schema) {
        self.guessed.append(&mut schema.just_guessed);
        self.numbered.append(&mut schema.just_numbered);
    }

    /// As [`Schema::label`]. Each label may come from another program, so one may
    /// say `yes` and the next `1`.
    pub fn label(&mut self, label: Value<'_>, schema: &mut Schema) -> Result<Option<f64>> {
        if schema.task == Task::Binary {
            schema.labels.forget_spellings();
            self.labels.get_or_insert_with(|| schema.labels.clone());
        }
        schema.label(label)
    }

    /// Puts `schema` back.
    pub fn undo(self, schema: &mut Schema) {
        (schema.just_guessed, schema.just_numbered) = (self.guessed, self.numbered);
        schema.roll_back(self.mark);
        schema.census = self.census;
        self.labels.into_iter().for_each(|labels| schema.labels = labels);
        if schema.classes.spellings.len() > self.class_count {
            let earlier = schema.classes.spellings[..self.class_count].to_vec();
            schema.classes = Classes::restore(earlier).expect("they were classes before");
        }
    }
}
