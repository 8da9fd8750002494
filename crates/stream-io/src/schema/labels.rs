//! Labels of any task as numbers: 0 or 1, the number of a class, or the quantity itself.

use stream_core::{Batch, Class, Task, message};

use super::Schema;
use crate::Value;
use crate::cell::{Cell, wrong_mark};
use crate::error::{InputError, Result, quote, utf8};
use crate::kind::Kind;

impl Schema {
    /// The names of the classes of a multiclass task by their numbers, as they were first written.
    pub fn class_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.classes.spellings.iter().map(|spelling| &*spelling.text)
    }

    /// One of those classes as a program would give it: a number, a flag or text.
    pub fn class_value(&self, class: Class) -> Option<Value<'_>> {
        self.classes.spellings.get(class as usize).map(|spelling| spelling.value())
    }

    /// The class that `value` is, if it has been seen.
    pub fn find_class(&self, value: Value<'_>) -> Option<Class> {
        self.classes.find(value.into())
    }

    /// Sets its task, unless it already has labels of another.
    pub fn set_task(&mut self, task: Task) -> Result<()> {
        if task != self.task && self.has_labels() {
            return Err(InputError::new(message!(
                "{--task {}} contradicts the model, whose task is {}; leave the option out, or \
                 start a new model",
                task,
                self.task
            )));
        }
        self.task = task;
        Ok(())
    }

    pub(crate) fn has_labels(&self) -> bool {
        self.task != Task::Binary || self.labels.classes != [None, None]
    }

    /// A schema with these labels and nothing else, on which to try out labels.
    pub fn labels_only(&self) -> Self {
        let (labels, classes) = (self.labels.clone(), self.classes.clone());
        Self { task: self.task, labels, classes, ..Self::default() }
    }

    /// A row's weight, by the rules for a file's column of weights.
    #[inline]
    pub fn weight(given: f64) -> Result<f64> {
        Cell::Number(given).weight()
    }

    /// The label that a program's `value` stands for; nothing if it is missing. An error changes
    /// nothing.
    #[inline]
    pub fn label(&mut self, value: Value<'_>) -> Result<Option<f64>> {
        match self.task {
            Task::Binary => Ok(self.binary_label(value)?.map(f64::from)),
            _ => self.label_in(value.into()),
        }
    }

    /// By the rules for a file's label column, and two more: true is the same as 1, and a bool
    /// names a class as a prediction does, whatever the classes are called.
    #[inline]
    fn binary_label(&mut self, value: Value<'_>) -> Result<Option<bool>> {
        let bit = match value {
            Value::Flag(flag) => flag,
            Value::Number(number) if number == 0.0 || number == 1.0 => number == 1.0,
            _ => return self.binary_label_in(value),
        };
        let is_called =
            |side, word| self.class_name(side).is_some_and(|name| name.eq_ignore_ascii_case(word));
        if is_called(true, "false") {
            return Ok(Some(!bit));
        }
        let is_flag = matches!(value, Value::Flag(_));
        let names_a_class = is_flag && self.class_name(bit).is_some();
        if names_a_class || is_called(true, "true") || is_called(false, "false") {
            return Ok(Some(bit));
        }
        let side = self.binary_label_in(Value::Number(f64::from(bit)))?;
        Ok(if is_flag { Some(bit) } else { side })
    }

    fn binary_label_in(&mut self, value: Value<'_>) -> Result<Option<bool>> {
        let was_usual = self.labels.is_usual();
        let label = self.labels.resolve(value.into())?;
        if was_usual {
            self.warnings.extend(self.labels.warning_if_unusual());
        }
        Ok(label)
    }

    /// Refuses what [`label`](Self::label) would refuse, and changes nothing.
    #[inline]
    pub fn check_label(&self, value: Value<'_>) -> Result<()> {
        let cell = Cell::from(value);
        match self.task {
            Task::Binary => self.labels_only().binary_label(value).map(drop),
            Task::Multiclass if is_blank(cell) || self.classes.find(cell).is_some() => Ok(()),
            Task::Multiclass => self.classes.check_new(cell),
            Task::Regression => number_in(cell).map(drop),
        }
    }

    /// Refuses a binary label that would be positive or negative only by the order of arrival.
    pub fn refuse_guessed_side(&self, value: Value<'_>) -> Result<()> {
        if self.task == Task::Binary { self.labels.refuse_guess(value.into()) } else { Ok(()) }
    }

    /// Gives a schema that has had no label the positive and the negative class of another.
    pub fn share_labels_of(&mut self, other: &Self) {
        self.labels = other.labels.clone();
    }

    /// The label that an option means by `text`, under the option `positive`.
    pub fn label_meant_by(&mut self, text: &str, positive: Option<&str>) -> Result<Option<f64>> {
        if self.task != Task::Binary {
            return self.label_in(Cell::written(text.as_bytes()));
        }
        let mut labels = self.labels.clone();
        labels.start_input(positive)?;
        Ok(labels.meant_by(text)?.map(f64::from))
    }

    /// A class of this schema's that `other` has on the other side, and whether it is positive here.
    pub fn class_inverted_by(&self, other: &Self) -> Option<(&str, bool)> {
        let mut classes =
            [true, false].into_iter().filter_map(|side| Some((self.class_name(side)?, side)));
        classes.find(|&(name, side)| {
            other.labels.meant_by(name).is_ok_and(|there| there == Some(!side))
        })
    }

    /// A label as an option would spell it.
    pub fn label_text(&self, label: f64) -> String {
        let name = match self.task {
            Task::Binary => self.class_name(label == 1.0),
            Task::Multiclass => self.class_names().nth(label as usize),
            Task::Regression => None,
        };
        name.map_or_else(|| label.to_string(), str::to_owned)
    }

    /// A usual word for a missing value is a label after all, if the model has it as a class.
    #[inline]
    pub(crate) fn as_label<'a>(&self, cell: Cell<'a>) -> Cell<'a> {
        match cell {
            Cell::MissingWord(word)
                if self.missing_words.chosen().is_none() && self.knows_class(word) =>
            {
                Cell::written(word)
            }
            cell => cell,
        }
    }

    /// The words for a missing value that the latest input has had as labels.
    pub fn lost_labels(&self) -> impl Iterator<Item = String> {
        self.lost_labels.iter().map(quote)
    }

    /// Whether there is no more to say of rows that lose their label to `word`.
    pub(crate) fn has_warned_of(&self, word: &[u8]) -> bool {
        const MOST_WARNINGS: usize = 5;
        self.lost_labels.len() == MOST_WARNINGS || self.lost_labels.iter().any(|lost| lost == word)
    }

    #[cold]
    pub(super) fn warn_of_lost_label(&mut self, word: &[u8]) {
        if !self.has_warned_of(word) {
            self.lost_labels.push(word.to_vec());
            self.warnings.push(message!(
                "the label {} is read as missing, so its rows are predicted and not learned; if it \
                 is a real label, list the words that are missing with {--missing}, or none with \
                 {--missing ''}",
                quote(word)
            ));
        }
    }

    /// The label in a file's cell. An error changes nothing.
    #[inline]
    pub(crate) fn label_in(&mut self, cell: Cell<'_>) -> Result<Option<f64>> {
        if self.task == Task::Binary {
            return Ok(self.labels.resolve(cell)?.map(f64::from));
        }
        match self.known_label(cell) {
            None if self.task == Task::Regression => number_in(cell),
            None if !is_blank(cell) => Ok(Some(self.classes.add(cell, &mut self.warnings)?.into())),
            known => Ok(known),
        }
    }

    /// The same, if it is a number or a class that has been seen.
    #[inline]
    pub(crate) fn known_label(&self, cell: Cell<'_>) -> Option<f64> {
        match self.task {
            Task::Multiclass if !cell.is_missing() => self.classes.find(cell).map(f64::from),
            Task::Regression => cell.as_number().filter(|number| number.is_finite()),
            _ => None,
        }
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
        let label = self.as_label(label);
        if let Cell::MissingWord(word) = label {
            self.warn_of_lost_label(word);
        }
        // The label comes last because a new class, once recorded, is not rolled back.
        let label = self.label_in(label).map_err(|error| match label_column {
            Some(at) => error.in_column(&self.columns[at].name),
            None => error,
        })?;
        batch.finish_row(label, weight);
        if let Some(id) = id {
            batch.name_last_row(id);
        }
        Ok(())
    }
}

fn is_blank(cell: Cell<'_>) -> bool {
    cell.is_missing() || matches!(cell, Cell::Text(text) if text.trim_ascii().is_empty())
}

fn number_in(cell: Cell<'_>) -> Result<Option<f64>> {
    let fault = match cell.as_number() {
        Some(number) if !number.is_infinite() => return Ok((!number.is_nan()).then_some(number)),
        Some(_) => message!("a finite number; correct it, or leave it empty if it is not known"),
        None if Cell::Written(&cell.text(), None).as_number().is_some() => wrong_mark(),
        None => {
            message!(
                "a number; correct it, leave it empty if it is not known, or use \
                 {--task multiclass} if the labels are classes"
            )
        }
    };
    Err(InputError::bad_row(message!("the label {} is not {}", quote(cell.text()), fault))
        .not_to_skip())
}
