//! What a label stands for in each task.
//!
//! A target is a label of any task as a number: 0 or 1, the number of a class, or the number itself.

use stream_core::{Batch, Class, Task};

use super::Schema;
use crate::Value;
use crate::cell::Cell;
use crate::error::{InputError, Result, list, quote};

impl Schema {
    /// What its labels are.
    #[inline]
    pub fn task(&self) -> Task {
        self.task
    }

    /// The names of its many classes by their numbers, as they were first written.
    pub fn class_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.classes.spellings.iter().map(|spelling| &*spelling.text)
    }

    /// One of its many classes as a program would give it: a number, a flag or text.
    pub fn class_value(&self, class: Class) -> Option<Value<'_>> {
        self.classes.spellings.get(class as usize).map(|spelling| spelling.value())
    }

    /// The class that `value` is, if it has been seen.
    pub fn find_class(&self, value: Value<'_>) -> Option<Class> {
        self.classes.find(value.into())
    }

    /// Says what its labels are, unless it already has labels of another kind.
    #[doc(hidden)]
    pub fn set_task(&mut self, task: Task) -> Result<()> {
        if task != self.task && self.has_labels() {
            return Err(InputError::new(format!(
                "--task {task} contradicts the model, whose task is {}; leave the option out, or \
                 start a new model",
                self.task
            )));
        }
        self.task = task;
        Ok(())
    }

    pub(crate) fn has_labels(&self) -> bool {
        self.task != Task::Binary || self.labels.classes != [None, None]
    }

    /// The target that `value` stands for, as [`label_in_memory`](Self::label_in_memory) has it.
    #[doc(hidden)]
    #[inline]
    pub fn target_in_memory(&mut self, value: Value<'_>) -> Result<Option<f64>> {
        match self.task {
            Task::Binary => Ok(self.label_in_memory(value)?.map(f64::from)),
            _ => self.target(value.into()),
        }
    }

    /// Refuses what that would refuse, and changes nothing.
    #[doc(hidden)]
    #[inline]
    pub fn check_target(&self, value: Value<'_>) -> Result<()> {
        let cell = Cell::from(value);
        match self.task {
            Task::Binary => self.labels_only().label_in_memory(value).map(drop),
            Task::Multiclass if is_blank(cell) || self.classes.find(cell).is_some() => Ok(()),
            Task::Multiclass => self.classes.check_new(cell),
            Task::Regression => number_in(cell).map(drop),
        }
    }

    /// The target that an option means by `text`, under the option `positive`.
    #[doc(hidden)]
    pub fn target_meant_by(&mut self, text: &str, positive: Option<&str>) -> Result<Option<f64>> {
        if self.task != Task::Binary {
            return self.target(Cell::written(text.as_bytes()));
        }
        let mut labels = self.labels.clone();
        labels.start_input(positive)?;
        Ok(labels.meant_by(text)?.map(f64::from))
    }

    /// A target as an option would spell it.
    #[doc(hidden)]
    pub fn target_text(&self, target: f64) -> String {
        let name = match self.task {
            Task::Binary => self.class_name(target == 1.0),
            Task::Multiclass => self.class_names().nth(target as usize),
            Task::Regression => None,
        };
        name.map_or_else(|| target.to_string(), str::to_owned)
    }

    /// A class or a number. An error changes nothing.
    fn target(&mut self, cell: Cell<'_>) -> Result<Option<f64>> {
        match self.known_target(cell) {
            None if self.task == Task::Regression => number_in(cell),
            None if !is_blank(cell) => Ok(Some(self.classes.add(cell, &mut self.warnings)?.into())),
            known => Ok(known),
        }
    }

    /// The same, if it is a number or a class that has been seen.
    #[inline]
    pub(crate) fn known_target(&self, cell: Cell<'_>) -> Option<f64> {
        match self.task {
            Task::Multiclass if !cell.is_missing() => self.classes.find(cell).map(f64::from),
            Task::Regression => cell.as_number().filter(|number| number.is_finite()),
            _ => None,
        }
    }

    /// Closes the open row of `batch` with the label in `cell`. An error changes nothing.
    #[inline]
    pub(crate) fn close_row(
        &mut self,
        cell: Cell<'_>,
        weight: f64,
        batch: &mut Batch,
    ) -> Result<()> {
        let label = match self.task {
            Task::Binary => self.labels.resolve(cell)?.map(f64::from),
            _ => self.target(cell)?,
        };
        batch.finish_row(label, weight);
        Ok(())
    }

    /// A heading and a value that say what its labels mean.
    pub(super) fn describe_labels(&self) -> Option<(&'static str, String)> {
        match self.task {
            Task::Binary => Some(("positive class", self.labels.describe())),
            Task::Multiclass if self.class_names().len() > 0 => {
                Some(("classes so far", list(self.class_names())))
            }
            _ => None,
        }
    }
}

fn is_blank(cell: Cell<'_>) -> bool {
    cell.is_missing() || matches!(cell, Cell::Text(text) if text.trim_ascii().is_empty())
}

fn number_in(cell: Cell<'_>) -> Result<Option<f64>> {
    let fault = match cell.as_number() {
        Some(number) if !number.is_infinite() => return Ok((!number.is_nan()).then_some(number)),
        Some(_) => "a finite number; correct it, or leave it empty if it is not known",
        None if Cell::Written(&cell.text(), None).as_number().is_some() => {
            "a number with the file's decimal mark; correct it, or set the mark with --decimal"
        }
        None => {
            "a number; correct it, leave it empty if it is not known, or use --task multiclass if \
             the labels are classes"
        }
    };
    Err(InputError::bad_row(format!("the label {} is not {fault}", quote(cell.text())))
        .not_to_skip())
}
