//! The classes of a multiclass task, numbered as they first appear.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use stream_core::{Class, MAX_CLASSES, Message, message};

use crate::cell::Cell;
use crate::error::{InputError, Result, quote, utf8};
use crate::{Value, number};

/// A class as it was first written.
#[derive(Clone, Debug)]
pub(super) struct Spelling {
    pub(super) text: String,
    /// Whether its source declared it to be text, so that a program gets `"7"` back and not `7`.
    pub(super) is_text: bool,
}

impl Spelling {
    pub(super) fn value(&self) -> Value<'_> {
        match &*class_key(Cell::Text(self.text.as_bytes())) {
            _ if self.is_text => Value::Text(&self.text),
            b"true" => Value::Flag(true),
            b"false" => Value::Flag(false),
            key => number::plain(key)
                .filter(|number| number.is_finite() && number.to_string().as_bytes() == key)
                .map_or(Value::Text(&self.text), Value::Number),
        }
    }
}

/// What all spellings of a class share. Classes compare as categories do, and `3.00` is `3`.
/// Leading zeros and a long number's last digits count, as they do in a code.
pub(crate) fn class_key(cell: Cell<'_>) -> Cow<'_, [u8]> {
    let cell = match cell {
        Cell::Text(text) => Cell::Text(text.trim_ascii()),
        cell => cell,
    };
    let key = cell.category().unwrap_or_default();
    let whole = number::plain(&key).filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
    match whole {
        Some(whole) if !matches!(*key, [b'0', b'0'..=b'9', ..]) => {
            Cow::Owned((whole as i64).to_string().into_bytes())
        }
        _ => key,
    }
}

pub(crate) fn too_many_classes() -> InputError {
    InputError::new(message!(
        "the label has more than {} classes, which is the limit; start a new model[ with the real \
         {--label} if it is an identifier, or] with {--task regression} if it is a quantity",
        MAX_CLASSES
    ))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Classes {
    pub(super) spellings: Vec<Spelling>,
    by_key: HashMap<Box<[u8]>, Class, RandomState>,
    /// The keys without their letter case, until two are found to be the same.
    lowered: HashSet<Vec<u8>>,
    has_warned: bool,
}

impl Classes {
    /// Nothing if they are too many, or two are the same.
    pub(super) fn restore(spellings: Vec<Spelling>) -> Option<Self> {
        let mut classes = Self::default();
        for Spelling { text, is_text } in &spellings {
            let cell = Cell::Text(text.as_bytes());
            classes.add(cell, &mut Vec::new()).ok().filter(|_| !text.is_empty())?;
            classes.spellings.last_mut()?.is_text = *is_text;
        }
        (classes.by_key.len() == spellings.len()).then_some(classes)
    }

    #[inline]
    pub(super) fn find(&self, cell: Cell<'_>) -> Option<Class> {
        self.by_key.get(&*cell.text()).or_else(|| self.by_key.get(&*class_key(cell))).copied()
    }

    /// Refuses a cell that cannot be a new class.
    pub(super) fn check_new(&self, cell: Cell<'_>) -> Result<()> {
        if matches!(cell, Cell::Number(number) if number.is_infinite()) {
            let text = quote(cell.text());
            return Err(InputError::bad_row(format!("{text} is not a label; correct it")));
        }
        utf8(&cell.text())?;
        if self.spellings.len() < MAX_CLASSES { Ok(()) } else { Err(too_many_classes()) }
    }

    pub(super) fn add(&mut self, cell: Cell<'_>, warnings: &mut Vec<Message>) -> Result<Class> {
        self.check_new(cell)?;
        let (class, key) = (self.spellings.len() as Class, class_key(cell));
        let text = String::from_utf8_lossy(cell.text().trim_ascii()).into_owned();
        let mut lowered = String::from_utf8_lossy(&key).to_lowercase().into_bytes();
        lowered.pop_if(|last| *last == b'.');
        if !self.has_warned && !self.lowered.insert(lowered) {
            self.has_warned = true;
            warnings.push(message!(
                "the label {} differs from another only in letter case or a full stop, and is a \
                 class of its own",
                quote(&text)
            ));
        }
        self.by_key.insert(key.into(), class);
        self.spellings.push(Spelling { text, is_text: matches!(cell, Cell::Text(_)) });
        Ok(class)
    }
}
