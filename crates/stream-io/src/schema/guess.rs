//! The kinds that are guessed for columns, from a sample or from the values as they come.
//!
//! A guess from few values stays open, and is reviewed by the sample's own rules as more come. A
//! numeric column can only turn out to be codes: other text in it is a bad row.

use stream_core::{Message, message};

use super::Schema;
use super::columns::Guess;
use crate::Deriving;
use crate::cell::Cell;
use crate::error::quote;
use crate::kind::Kind;
use crate::survey::{Chronology, Heading, Survey, kind_shown_by};

/// The numbers of values at which a guess is reviewed. The last review is final.
const REVIEWS: [usize; 3] = [8, 32, ENOUGH_VALUES];
const ENOUGH_VALUES: usize = 128;

impl Schema {
    fn set_kind(&mut self, at: usize, kind: Kind) {
        let is_plain = self.deriving == Deriving::Nothing;
        self.columns[at].kind =
            if kind == Kind::Text && is_plain { Kind::Categorical } else { kind };
        self.expect_kind(self.columns[at].kind);
    }

    /// Adds a column that the input has and no option names.
    pub(crate) fn add_surveyed(&mut self, heading: &Heading) {
        let at = self.columns.add(&heading.name, heading.kind);
        if heading.kind == Kind::Date && heading.survey.as_ref().is_some_and(Survey::has_no_day) {
            return self.set_kind(at, Kind::TimeOfDay);
        }
        self.set_kind(at, heading.kind);
        let sampled = heading.survey.as_ref().map(Survey::len).filter(|&len| len < ENOUGH_VALUES);
        if heading.survey.as_ref().is_some_and(|survey| may_change(heading.kind, survey)) {
            self.columns[at].guess =
                sampled.map(|sampled| Box::new(Guess { sampled, ..Guess::default() }));
        }
    }

    /// Keeps the order of day and month that a sample shows, for a column that is read as times.
    pub(crate) fn take_date_order(&mut self, at: usize, heading: &Heading) {
        let order = match self.columns[at].kind {
            Kind::Time | Kind::FoundClock | Kind::LabelTime => &mut self.date_format,
            Kind::Calendar => &mut self.columns[at].date_order,
            Kind::Date if !self.leaves_out_dates => &mut self.columns[at].date_order,
            _ => return,
        };
        *order = order.take().or_else(|| heading.survey.as_ref()?.date_order());
    }

    /// Makes the only column of whole dates the clock, if it is in order. Returns a warning if the
    /// spelling of dates keeps them from use. Each column comes with what is known of its values.
    pub(crate) fn find_clock<'a>(
        &mut self,
        columns: impl Iterator<Item = (usize, &'a Survey)>,
    ) -> Option<Message> {
        if self.deriving == Deriving::Nothing || self.time_column().is_some() {
            return self.warning_of_unclear_dates(columns);
        }
        let dates = columns.filter(|&(at, _)| self.columns[at].kind == Kind::Date);
        let dates =
            dates.map(|(at, survey)| (at, survey.chronology(self.date_format.as_deref()), survey));
        let dates: Vec<_> =
            dates.filter(|(_, order, _)| *order != Chronology::Unreadable).collect();
        match dates[..] {
            [(at, Chronology::InOrder, survey)] => {
                self.date_format = self.date_format.take().or_else(|| survey.date_order());
                let is_needed = self.deriving == Deriving::ForTiming;
                self.set_kind(at, if is_needed { Kind::Time } else { Kind::FoundClock });
                self.columns[at].guess.take_if(|_| is_needed);
                None
            }
            [(at, Chronology::Ambiguous, _)] => Some(message!(
                "column {} is left out, as its dates could have the day or the month first; say \
                 which with {--date-format day-first} or month-first, and it can be the clock",
                quote(&self.columns[at].name)
            )),
            _ => None,
        }
    }

    /// The same for the first row of all, which is its own sample.
    pub(crate) fn find_clock_in_first_row(&mut self) {
        let guesses =
            self.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Date);
        let surveys: Vec<_> =
            guesses.filter_map(|(at, c)| Some((at, c.guess.as_ref()?.survey.clone()))).collect();
        let warning = self.find_clock(surveys.iter().map(|(at, survey)| (*at, survey)));
        self.warn_of_dates(warning, false);
    }

    /// Rows in memory come with no list of decisions, so what is left out must be said.
    pub(crate) fn warn_of_dates(&mut self, warning: Option<Message>, has_times: bool) {
        let names = self.list_unused_dates(has_times || self.time_column().is_some());
        self.warnings.extend(warning.or_else(|| {
            names.map(|names| {
                message!(
                    "left out as dates or times: {}; to learn from them, use {--time} or \
                     {--calendar}",
                    names
                )
            })
        }));
    }

    /// Lets a cell bear on its column's kind. It is to be called before the cell is encoded.
    #[inline]
    pub(crate) fn observe(&mut self, at: usize, cell: Cell<'_>) {
        let column = &self.columns[at];
        if (column.kind == Kind::Undecided || column.guess.is_some()) && !cell.is_missing() {
            self.observe_open(at, cell);
        }
    }

    #[cold]
    fn observe_open(&mut self, at: usize, cell: Cell<'_>) {
        self.keep_for_roll_back(at);
        let (before, guess) = (self.columns[at].kind, self.columns[at].guess.take());
        let mut guess = guess.unwrap_or_default();
        let count = guess.survey.len();
        guess.survey.add_as_read(cell);
        let is_due = |count: usize| count > guess.sampled && REVIEWS.contains(&count);
        let kind = match (before, guess.survey.kind()) {
            (Kind::Undecided, Kind::Text) => Kind::Text,
            (Kind::Undecided, _) => kind_shown_by(cell),
            (Kind::Numeric, _) if guess.survey.spellings.are_codes() => Kind::Categorical,
            (Kind::Numeric, _) if is_lettered_code(cell, &guess.survey) => Kind::Categorical,
            (Kind::Numeric, _) => before,
            _ if guess.survey.len() == count || !is_due(guess.survey.len()) => before,
            (Kind::FoundClock, Kind::Date | Kind::Numeric) => {
                let order = guess.survey.chronology(self.date_format.as_deref());
                if order == Chronology::InOrder { before } else { Kind::Date }
            }
            (Kind::Date, Kind::Numeric) if guess.sampled > 0 && matches!(cell, Cell::Number(_)) => {
                before
            }
            (_, Kind::Numeric) => Kind::MostlyNumeric,
            (_, kind) => kind,
        };
        self.set_kind(at, kind);
        let kind = self.columns[at].kind;
        if before != Kind::Undecided && kind != before {
            self.warnings.push(message!(
                "column {} {}",
                quote(&self.columns[at].name),
                correction(before, kind, self.measures_dates())
            ));
        }
        let is_open = may_change(kind, &guess.survey) && guess.survey.len() < ENOUGH_VALUES;
        self.columns[at].guess = is_open.then_some(guess);
    }
}

/// Whether a cell that is no number shows the digits before it to have been codes.
fn is_lettered_code(cell: Cell<'_>, survey: &Survey) -> bool {
    survey.spellings.may_have_letters()
        && cell.as_number().is_none()
        && cell.text().iter().any(u8::is_ascii_digit)
}

/// Whether more values could overturn a guess of this kind.
fn may_change(kind: Kind, survey: &Survey) -> bool {
    match kind {
        Kind::Numeric => survey.spellings.may_be_codes(),
        kind => kind != Kind::Undecided,
    }
}

fn correction(before: Kind, now: Kind, measures_dates: bool) -> Message {
    match (before, now) {
        (Kind::FoundClock, Kind::Date) => {
            message!(
                "is out of order, so it is no longer the clock and is left out; to keep it, use \
                 {--time} or {--calendar}"
            )
        }
        (_, Kind::MostlyNumeric) => {
            message!(
                "has turned out to be numbers, and its words now count as missing; if they are \
                 codes, use {--categorical}"
            )
        }
        (_, Kind::Text) => {
            message!(
                "has turned out to be free text, and its words are now features; if they are \
                 codes, use {--categorical}"
            )
        }
        (_, Kind::Date) if measures_dates => {
            message!("has turned out to be dates, which are now measured from the clock")
        }
        (_, Kind::Date) => {
            message!(
                "has turned out to be dates, and is now left out; to learn from it, use {--time} \
                 or {--calendar}"
            )
        }
        _ => {
            message!(
                "has turned out to be categories, and is now read so; {--categorical} or {--text} \
                 settles it from the start"
            )
        }
    }
}
