//! Which label value is positive, in binary classification.
//!
//! The first label decides, so that a file, a slow pipe and a run that is resumed after any row
//! all agree: it is positive if it is a usual word for that, and otherwise negative. The next
//! distinct value takes the other side.

use stream_core::{Message, message};

use crate::cell::Cell;
use crate::error::{InputError, Result, quote, utf8};

const POSITIVE_WORDS: &[&str] =
    &["+", "true", "t", "yes", "y", "up", "on", "positive", "pos", "spam"];
const NEGATIVE_WORDS: &[&str] =
    &["-", "false", "f", "no", "n", "down", "off", "negative", "neg", "ham"];

/// A label value. Numbers compare as numbers, and words in any letter case.
#[derive(Clone, Debug)]
pub(super) struct Class {
    pub(super) spelling: String,
    folded: String,
}

impl Class {
    pub(super) fn new(cell: Cell<'_>) -> Result<Self> {
        let spelling = utf8(&cell.text())?.trim().to_owned();
        let folded = match cell.as_number() {
            Some(number) if number.is_finite() && !matches!(cell, Cell::Flag(_)) => {
                (number + 0.0).to_string()
            }
            _ => spelling.to_lowercase(),
        };
        Ok(Self { spelling, folded })
    }

    /// The side that the value takes by common usage.
    fn usual_side(&self) -> Option<bool> {
        let word = self.folded.as_str();
        if word == "1" || POSITIVE_WORDS.contains(&word) {
            Some(true)
        } else {
            (word == "0" || word == "-1" || NEGATIVE_WORDS.contains(&word)).then_some(false)
        }
    }
}

/// The side that a cell takes by common usage.
pub(crate) fn usual_side(cell: Cell<'_>) -> Option<bool> {
    Class::new(cell).ok()?.usual_side()
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl From<&Class> for Message {
    fn from(class: &Class) -> Self {
        quote(&class.spelling).into()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LabelMap {
    /// The negative class and the positive one, as far as they have been seen.
    pub(super) classes: [Option<Class>; 2],
    /// Whether every value but the positive one is negative.
    pub(super) one_against_rest: bool,
    /// The classes as this input spells them, which may be `true` where an earlier one had `1`.
    met: [Option<Class>; 2],
    /// Texts that have been resolved before.
    shortcuts: Vec<(Box<[u8]>, bool)>,
}

impl LabelMap {
    pub(super) fn start_input(&mut self, positive: Option<&str>) -> Result<()> {
        self.met = [None, None];
        self.shortcuts.clear();
        let Some(positive) = positive else {
            return Ok(());
        };
        let class = Class::new(Cell::Text(positive.as_bytes()))?;
        if self.classes != [None, None] && self.side_of(&class) != Some(true) {
            return Err(InputError::new(message!(
                "{--positive {}} contradicts the model, whose positive class is {}; leave the \
                 option out, or start a new model",
                &class,
                self.describe()
            )));
        }
        self.classes[1] = Some(class);
        self.one_against_rest = true;
        Ok(())
    }

    /// Lets the next label spell its class as another input might.
    pub(super) fn forget_spellings(&mut self) {
        self.met = [None, None];
    }

    /// Forgets the classes that were met in a column which has turned out not to be the label.
    pub(crate) fn forget_guessed(&mut self) {
        let positive = self.classes[1].take().filter(|_| self.one_against_rest);
        *self = Self {
            classes: [None, positive],
            one_against_rest: self.one_against_rest,
            ..Self::default()
        };
    }

    /// Of a row's several labels, the positive one if it is among them and was chosen by the user.
    pub(crate) fn chosen_among<'a>(
        &self,
        mut labels: impl Iterator<Item = &'a [u8]>,
    ) -> Option<&'a [u8]> {
        let is_positive = |text: &&[u8]| Class::new(Cell::written(text)).ok() == self.classes[1];
        labels.find(is_positive).filter(|_| self.one_against_rest)
    }

    /// The label that a user means by `text`, which must not depend on the labels still to come.
    pub(super) fn meant_by(&self, text: &str) -> Result<Option<bool>> {
        let cell = Cell::Text(text.as_bytes());
        if cell.is_missing() {
            return Ok(None);
        }
        let class = Class::new(cell)?;
        let known = self.classes.iter().position(|known| known.as_ref() == Some(&class));
        let other = || if self.one_against_rest { Some(false) } else { class.usual_side() };
        known.map(|side| side == 1).or_else(other).map(Some).ok_or_else(|| {
            InputError::new(message!(
                "{} is not known as the positive or the negative class; give 0 or 1, or name the \
                 positive class with {--positive}",
                &class
            ))
        })
    }

    /// The label of a text that has been resolved before.
    #[inline]
    pub(crate) fn shortcut(&self, text: &[u8]) -> Option<bool> {
        // Labels are a few bytes long, for which a call to memcmp costs more than the loop.
        let same =
            |known: &[u8]| known.len() == text.len() && known.iter().zip(text).all(|(a, b)| a == b);
        self.shortcuts.iter().find(|(known, _)| same(known)).map(|&(_, label)| label)
    }

    /// The label that `cell` gives a row. An error changes nothing.
    pub(crate) fn resolve(&mut self, cell: Cell<'_>) -> Result<Option<bool>> {
        const MAX_SHORTCUTS: usize = 16;
        if cell.is_missing() {
            return Ok(None);
        }
        let text = match cell {
            Cell::Number(0.0) => b"0".into(),
            Cell::Number(1.0) => b"1".into(),
            _ => cell.text(),
        };
        if let Some(label) = self.shortcut(&text) {
            return Ok(Some(label));
        }
        if cell.as_number().is_some_and(f64::is_infinite) {
            return Err(InputError::bad_row(format!("{} is not a label; correct it", quote(text))));
        }
        let class = Class::new(cell)?;
        let side = self.side_of(&class).ok_or_else(|| self.third_value(&class))?;
        if !self.one_against_rest {
            self.classes[usize::from(side)].get_or_insert_with(|| class.clone());
        }
        self.met[usize::from(side)].get_or_insert(class);
        if self.shortcuts.len() < MAX_SHORTCUTS {
            self.shortcuts.push((text.into(), side));
        }
        Ok(Some(side))
    }

    /// Refuses a label to which only the order of arrival would give a side.
    pub(super) fn refuse_guess(&self, cell: Cell<'_>) -> Result<()> {
        let known = || self.classes.iter().flatten();
        let has_only_usual_words = known().all(|class| class.usual_side().is_some());
        if self.one_against_rest
            || known().count() == 2
            || !has_only_usual_words
            || cell.is_missing()
        {
            return Ok(());
        }
        let class = Class::new(cell)?;
        if class.usual_side().is_some() {
            return Ok(());
        }
        let task = if cell.as_number().is_some() { "regression" } else { "multiclass" };
        Err(InputError::bad_row(message!(
            "{} is not known as the positive or the negative class; correct it if it is a slip, \
             send true or false, name the positive class with {--positive}, or set {--task {}}",
            &class,
            task
        )))
    }

    fn side_of(&self, class: &Class) -> Option<bool> {
        let holder = |side: bool| {
            self.met[usize::from(side)].as_ref().or(self.classes[usize::from(side)].as_ref())
        };
        if let Some(side) = [true, false].into_iter().find(|&side| holder(side) == Some(class)) {
            return Some(side);
        }
        if let Some(side) = class.usual_side()
            && self.met[usize::from(side)].is_none()
            && holder(side).is_some_and(|known| known.usual_side() == Some(side))
            && !self.one_against_rest
        {
            return Some(side);
        }
        match &self.classes {
            _ if self.one_against_rest => Some(false),
            [None, None] => Some(class.usual_side().unwrap_or(false)),
            [None, Some(_)] => Some(false),
            [Some(_), None] => Some(true),
            [Some(_), Some(_)] => None,
        }
    }

    fn third_value(&self, class: &Class) -> InputError {
        let known =
            (0..2).filter_map(|side| self.met[side].as_ref().or(self.classes[side].as_ref()));
        let is_numeric = known.clone().chain([class]).all(|c| c.folded.parse::<f64>().is_ok());
        let known: Vec<String> = known.map(|class| quote(&class.spelling)).collect();
        let tasks =
            if is_numeric { message!("{--task regression} or ") } else { Message::default() };
        let error = InputError::bad_row(message!(
            "the label has more than two classes: {} and {}; correct it if it is a slip, or start \
             a new model with {}{--task multiclass}, with {--positive VALUE} to tell one class from \
             the rest[, or with another {--label}]",
            known.join(", "),
            class,
            tasks
        ));
        if is_numeric { error.not_to_skip() } else { error }
    }

    pub(crate) fn describe(&self) -> Message {
        match &self.classes {
            [_, Some(positive)] if self.one_against_rest => {
                message!("{} (every other value is negative)", positive)
            }
            [Some(negative), Some(positive)] if self.is_usual() => {
                message!("{} ({} is negative)", positive, negative)
            }
            [Some(negative), Some(positive)] => {
                message!(
                    "{} ({} is negative, by their order; {--positive} chooses)",
                    positive,
                    negative
                )
            }
            [None, Some(positive)] => positive.into(),
            [Some(negative), None] => message!("whichever value is not {}", negative),
            [None, None] => "not known, as no label has been seen".into(),
        }
    }

    /// Whether the sides are those that anyone would expect, or were chosen by the user.
    pub(crate) fn is_usual(&self) -> bool {
        let [Some(negative), Some(positive)] = &self.classes else {
            return true;
        };
        match (negative.usual_side(), positive.usual_side()) {
            (Some(true), _) | (_, Some(false)) | (None, None) => self.one_against_rest,
            _ => true,
        }
    }

    pub(crate) fn warning_if_unusual(&self) -> Option<Message> {
        (!self.is_usual()).then(|| message!("the positive class is {}", self.describe()))
    }

    /// A warning for an input that has ended without the value that `--positive` names.
    pub(crate) fn positive_never_met(&self) -> Option<Message> {
        match (&self.classes[1], &self.met) {
            (Some(positive), [Some(other), None]) if self.one_against_rest => Some(message!(
                "no row has the positive label {}; the first label is {}",
                positive,
                other
            )),
            _ => None,
        }
    }
}
