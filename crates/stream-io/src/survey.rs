//! The kind of a column, from its first values.

use std::collections::BTreeSet;

use stream_core::{Message, Time, message};
use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::xxh3_64;

use crate::cell::{Cell, is_usual_missing_word};
use crate::codes::Spellings;
use crate::date::{is_date, is_no_date};
use crate::error::quote;
use crate::kind::Kind;
use crate::time_cell::{self, order_shown_by};
use crate::time_number::{UNIX_MILLISECONDS, is_last_day};

/// Fewer values than this cannot show that they are mostly distinct, so they must be long to be text.
const FEW_VALUES: usize = 20;
const LONG_PHRASE: usize = 5;
/// From 1990 to 2100 in Unix milliseconds, which is how pandas writes dates in JSON.
const DATES_IN_MILLISECONDS: std::ops::Range<f64> = 6.3e11..4.1e12;

/// The kind of a column, judged from one value.
pub(crate) fn kind_shown_by(cell: Cell<'_>) -> Kind {
    match cell {
        _ if cell.is_missing() => Kind::Undecided,
        Cell::Number(_) => Kind::Numeric,
        Cell::Time(_) => Kind::Date,
        Cell::Written(text, _) | Cell::Text(text) if is_no_date(text) => Kind::Date,
        Cell::Written(text, _) if is_usual_missing_word(text) => Kind::Categorical,
        Cell::Written(..) if let Some(value) = cell.as_number() => {
            let mut spellings = Spellings::default();
            spellings.add(cell, value);
            match spellings.are_codes() {
                _ if value.is_nan() => Kind::Undecided,
                true => Kind::Categorical,
                false => Kind::Numeric,
            }
        }
        Cell::Written(text, _) | Cell::Text(text) if is_date(text) => Kind::Date,
        _ => Kind::Categorical,
    }
}

fn id_doubt() -> Message {
    message!("looks like an identifier; if it is one, name it in [{--id} or ]{--drop}")
}

/// A column as its input presents it.
pub(crate) struct Heading {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Why it may not be what its kind says.
    pub(crate) doubt: Option<Message>,
    /// The values that its kind was guessed from, unless the input declares it.
    pub(crate) survey: Option<Survey>,
}

impl Heading {
    /// A column whose kind the input states.
    pub(crate) fn declared(name: String, kind: Kind) -> Self {
        let doubt = (kind.is_feature() && name.eq_ignore_ascii_case("id")).then(id_doubt);
        Self { name, kind, doubt, survey: None }
    }

    /// What to warn of if the column becomes a feature.
    pub(crate) fn warning(&self) -> Option<Message> {
        Some(message!("column {} {}", quote(&self.name), self.doubt.clone()?))
    }
}

/// What a column's values have been. Its private fields serve only a sample, and are not saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    pub(crate) numbers: Tally,
    pub(crate) spellings: Spellings,
    pub(crate) texts: Tally,
    /// The texts without their letter case and closing punctuation.
    pub(crate) plain_texts: Tally,
    pub(crate) phrases: u16,
    pub(crate) long_phrases: u16,
    pub(crate) dates: Vec<String>,
    pub(crate) first_text: Option<String>,
    last_number: Option<f64>,
    /// How many numbers were one more than the number before.
    steps_of_one: usize,
    has_fraction: bool,
    /// Whether it has had the likes of `9999-12-31`, which otherwise count as empty cells do.
    has_no_date: bool,
    /// The numbers, for as long as all of them could be dates.
    milliseconds: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u16,
    pub(crate) distinct: BTreeSet<u64>,
}

impl Tally {
    fn add(&mut self, hash: u64) {
        self.count = self.count.saturating_add(1);
        self.distinct.insert(hash);
    }

    fn len(&self) -> usize {
        self.count.into()
    }
}

/// Whether a column of dates can be the clock.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chronology {
    InOrder,
    OutOfOrder,
    /// The day or the month could be first.
    Ambiguous,
    /// They are not whole dates, or not in a known spelling.
    Unreadable,
}

impl Survey {
    /// Adds a cell of a sample. Either decimal mark will do: a number with the wrong one is a bad
    /// row and not a category.
    pub(crate) fn add(&mut self, cell: Cell<'_>) {
        self.add_as_read(match cell {
            Cell::Written(text, _) => Cell::Written(text, None),
            cell => cell,
        });
    }

    pub(crate) fn add_as_read(&mut self, cell: Cell<'_>) {
        let number = match cell {
            _ if cell.is_missing() => return,
            Cell::Written(text, _) | Cell::Text(text) if is_no_date(text) => {
                return self.has_no_date = true;
            }
            Cell::Time(time) if time.local().year() == 9999 => return self.has_no_date = true,
            Cell::Flag(_) | Cell::Text(_) => None,
            _ => cell.as_number(),
        };
        match number {
            Some(number) if number.is_nan() => {}
            Some(number) => {
                if self.milliseconds.len() == self.numbers.len()
                    && (DATES_IN_MILLISECONDS.contains(&number)
                        || is_last_day(number, Some(UNIX_MILLISECONDS)))
                {
                    self.milliseconds.push(number);
                }
                self.numbers.add(number.to_bits());
                self.spellings.add(cell, number);
                self.steps_of_one += usize::from(self.last_number == Some(number - 1.0));
                self.has_fraction |= number.fract() != 0.0;
                self.last_number = Some(number);
            }
            None => self.add_text(&cell.category().unwrap_or_default()),
        }
    }

    fn add_text(&mut self, text: &[u8]) {
        self.texts.add(xxh3_64(text));
        let mut plain = text.to_ascii_lowercase();
        plain.pop_if(|last| *last == b'.');
        self.plain_texts.add(xxh3_64(&plain));
        self.first_text.get_or_insert_with(|| quote(text));
        let text = String::from_utf8_lossy(text);
        // A column that is mostly other text need not be searched any further.
        if self.texts.len() <= 2 * self.dates.len() + 8 && is_date(text.as_bytes()) {
            return self.dates.push(text.into_owned());
        }
        // Without spaces, only a script that has none makes a phrase: `AB-12-X` is a code.
        let words = if text.is_ascii() {
            text.split_ascii_whitespace().take(LONG_PHRASE).count()
        } else {
            text.unicode_words().take(LONG_PHRASE).count()
        };
        self.phrases = self.phrases.saturating_add(u16::from(words > 1));
        self.long_phrases = self.long_phrases.saturating_add(u16::from(words >= LONG_PHRASE));
    }

    /// How many values it has had.
    pub(crate) fn len(&self) -> usize {
        self.numbers.len() + self.texts.len()
    }

    /// Whether its dates are only times of day, such as `09:05`.
    pub(crate) fn has_no_day(&self) -> bool {
        let is_time = |text: &String| text.len() <= 18 && text.find(':').is_some_and(|at| at <= 2);
        !self.dates.is_empty() && self.dates.iter().all(is_time)
    }

    pub(crate) fn date_order(&self) -> Option<String> {
        self.dates.iter().find_map(|text| order_shown_by(text)).map(str::to_owned)
    }

    pub(crate) fn chronology(&self, format: Option<&str>) -> Chronology {
        if self.has_no_date && self.dates.is_empty() {
            return Chronology::Unreadable;
        }
        let mut format = format.map(str::to_owned).or_else(|| self.date_order());
        let read = |text: &String| time_cell::read(Cell::written(text.as_bytes()), &mut format);
        match self.dates.iter().map(read).collect::<Result<Vec<_>, _>>() {
            Ok(times) if times.iter().flatten().is_sorted_by_key(|time| time.unix_micros()) => {
                Chronology::InOrder
            }
            Ok(_) => Chronology::OutOfOrder,
            Err(error) if error.is_bad_row() => Chronology::Unreadable,
            Err(_) => Chronology::Ambiguous,
        }
    }

    /// Takes its numbers for dates if they are such as pandas writes in JSON, and either its name
    /// or their order says so too.
    pub(crate) fn with_dates_in_milliseconds(self, name: &str) -> Self {
        let name = name.to_lowercase();
        let is_so_named =
            ["time", "date"].iter().any(|word| name.contains(word)) || name.ends_with("_at");
        let is_clock =
            self.len() >= FEW_VALUES && self.milliseconds.is_sorted() && self.steps_of_one == 0;
        if self.milliseconds.len() < self.len() || self.has_fraction || !(is_so_named || is_clock) {
            return self;
        }
        let is_late = |ms: &f64| !DATES_IN_MILLISECONDS.contains(ms);
        let has_no_date = self.has_no_date || self.milliseconds.iter().any(is_late);
        let mut dates = Self { has_no_date, ..Self::default() };
        let times =
            self.milliseconds.iter().filter_map(|&ms| Time::from_unix_micros(ms as i64 * 1000));
        times.for_each(|time| dates.add(Cell::Time(time)));
        dates
    }

    pub(crate) fn kind(&self) -> Kind {
        let Self { numbers, texts, .. } = self;
        // A few words among numbers are faults, to be reported as bad rows. Codes that happen to
        // look like numbers come with more spellings that do not, or with many rows that do not.
        let text_is_stray = match texts.len() {
            0 => true,
            1 => numbers.len() > 0,
            _ => texts.distinct.len() <= numbers.distinct.len() && 4 * texts.len() <= numbers.len(),
        };
        let is_free_text = if self.len() < FEW_VALUES {
            2 * usize::from(self.long_phrases) > self.len() && texts.distinct.len() == texts.len()
        } else {
            2 * usize::from(self.phrases).min(texts.distinct.len()) > self.len()
        };
        if self.len() == 0 {
            if self.has_no_date { Kind::Date } else { Kind::Undecided }
        } else if 2 * self.dates.len() > self.len() {
            Kind::Date
        } else if text_is_stray && !self.spellings.are_codes() {
            Kind::Numeric
        } else if is_free_text {
            Kind::Text
        } else {
            Kind::Categorical
        }
    }

    pub(crate) fn into_heading(self, name: String) -> Heading {
        let doubt = if self.kind() == Kind::Text {
            None
        } else if self.looks_like_id(&name) {
            Some(id_doubt())
        } else if self.kind() == Kind::Categorical
            && !self.spellings.are_codes()
            && self.numbers.distinct.len() > self.texts.distinct.len()
        {
            let text = self.first_text.as_deref().unwrap_or_default();
            Some(message!(
                "mixes numbers with text such as {}, and is read as categories; if that text \
                 stands for a missing number, empty those cells",
                text
            ))
        } else if self.plain_texts.distinct.len() < self.texts.distinct.len() {
            Some(message!(
                "has values that differ only in letter case or a full stop, and are read as \
                 different categories"
            ))
        } else {
            None
        };
        Heading { name, kind: self.kind(), doubt, survey: Some(self) }
    }

    fn looks_like_id(&self, name: &str) -> bool {
        let count = self.len();
        let all_differ = self.numbers.distinct.len() + self.texts.distinct.len() == count;
        let lower = name.to_lowercase();
        let is_called_id = lower == "id"
            || ["_id", " id", ".id", "-id"].iter().any(|end| lower.ends_with(end))
            || ["Id", "ID"].iter().any(|end| name.ends_with(end));
        let counts_rows = 10 * self.steps_of_one >= 9 * count;
        let is_unique_text = self.kind() == Kind::Categorical;
        (all_differ && count > 0 && !self.has_fraction)
            && (is_called_id || (count >= FEW_VALUES && (counts_rows || is_unique_text)))
    }
}
