//! Features that are derived from cells: words, the calendar, distances in days, and crosses of two columns.
//!
//! Each belongs to a column, and is named by that column's name and a suffix: `message` and `:free`,
//! `time` and `:weekday=Mon`, `origin` and `=JFK:carrier=UA`.

use std::collections::HashSet;
use std::ops::Range;

use foldhash::fast::RandomState;
use stream_core::{Cycle, Message, Season, Time, message};
use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::xxh3_64;

use super::Schema;
use super::dates::DAYS;
use super::dictionary::{Key, SUFFIX_MARK};
use crate::cell::Cell;
use crate::error::{InputError, Result, list, quote, utf8};
use crate::kind::Kind;
use crate::sink::{Merger, Sink};

const MAX_WORD_BYTES: usize = 40;
/// The most words of a text that are crossed.
const MAX_CROSSED: usize = 64;

const CALENDAR_PARTS: [&str; 3] = ["hour", "weekday", "month"];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The derived features of a row, before they have indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    terms: Vec<Term>,
    suffixes: Vec<u8>,
    words: HashSet<u64, RandomState>,
    merger: Merger,
}

#[derive(Clone, Debug)]
struct Term {
    column: usize,
    /// With its mark.
    suffix: Range<usize>,
    value: f64,
    season: Option<Season>,
}

/// One side of a cross: a column, or one part of its calendar.
#[derive(Clone, Copy)]
struct Side {
    column: usize,
    part: Option<&'static str>,
}

/// By the time's own offset. A bare date has no hour.
#[inline]
fn places_in_calendar(time: Time) -> [(Cycle, Option<u16>); 3] {
    let local = time.local();
    let minutes = 60 * local.hour() as u16 + local.minute() as u16;
    [
        (Cycle::Day, (local.time() != jiff::civil::Time::midnight()).then_some(minutes)),
        (Cycle::Week, Some(local.weekday().to_monday_zero_offset() as u16)),
        (Cycle::Year, Some(local.month() as u16 - 1)),
    ]
}

impl Terms {
    fn push(&mut self, column: usize, value: f64, write_suffix: impl FnOnce(&mut Vec<u8>)) {
        let start = self.suffixes.len();
        self.suffixes.push(SUFFIX_MARK);
        write_suffix(&mut self.suffixes);
        self.terms.push(Term { column, suffix: start..self.suffixes.len(), value, season: None });
    }

    /// Each distinct word once, in lower case.
    fn push_words(&mut self, column: usize, cell: Cell<'_>) -> Result<()> {
        let Some(text) = cell.category() else { return Ok(()) };
        self.words.clear();
        // Clearing takes time in the capacity, which one huge text must not leave behind.
        self.words.shrink_to(1024);
        for word in utf8(&text)?.to_lowercase().unicode_words() {
            let word = &word.as_bytes()[..word.floor_char_boundary(MAX_WORD_BYTES)];
            if self.words.insert(xxh3_64(word)) {
                self.push(column, 1.0, |suffix| suffix.extend(b":".iter().chain(word)));
            }
        }
        Ok(())
    }

    /// Its seasons call the column by `number`.
    fn push_calendar(&mut self, Side { column, part: only }: Side, number: u32, time: Time) {
        for (part, (cycle, position)) in CALENDAR_PARTS.into_iter().zip(places_in_calendar(time)) {
            let Some(position) = position.filter(|_| only.is_none_or(|only| only == part)) else {
                continue;
            };
            let hour = [b'0' + (position / 600) as u8, b'0' + (position / 60 % 10) as u8];
            let value = match cycle {
                Cycle::Day => &hour[usize::from(position < 600)..],
                Cycle::Week => WEEKDAYS[usize::from(position)].as_bytes(),
                _ => MONTHS[usize::from(position)].as_bytes(),
            };
            let pieces = [b":", part.as_bytes(), b"=", value];
            self.push(column, 1.0, |suffix| pieces.iter().for_each(|piece| suffix.extend(*piece)));
            let latest = self.terms.len() - 1;
            self.terms[latest].season = Season::new(number, cycle, position)
                .map(|it| it.in_month(time.local().month() as u16 - 1));
        }
    }

    pub(crate) fn clear(&mut self) {
        self.terms.clear();
        self.suffixes.clear();
    }

    /// The indices that its seasons were last given.
    pub(crate) fn seasons(&self) -> &[(u32, Season)] {
        &self.merger.seasons
    }

    /// Replaces the terms from `first` on with the products of those before `second` and the rest.
    fn cross(&mut self, first: usize, second: usize, second_name: &str) {
        let end = self.terms.len();
        for one in (first..second).take(MAX_CROSSED) {
            for other in (second..end).take(MAX_CROSSED) {
                let (one, other) = (self.terms[one].clone(), self.terms[other].clone());
                let value = (one.value * other.value).clamp(f64::MIN, f64::MAX);
                self.push(one.column, value, |suffix| {
                    suffix.extend_from_within(one.suffix.start + 1..one.suffix.end);
                    suffix.extend(b":".iter().chain(second_name.as_bytes()));
                    suffix.extend_from_within(other.suffix.start + 1..other.suffix.end);
                });
            }
        }
        self.terms.drain(first..end);
    }

    /// Adds the terms to a row. New features join `schema`.
    pub(crate) fn grow(&mut self, schema: &mut Schema, sink: &mut impl Sink) -> Result<()> {
        self.merger.clear();
        for term in self.terms.iter().filter(|term| term.value != 0.0) {
            let (column, suffix) = (term.column as u32, &self.suffixes[term.suffix.clone()]);
            let is_distance = || suffix == DAYS && schema.columns[term.column].kind.is_other_date();
            let index = match is_distance() {
                true => schema.intern(Key::Category(column, suffix))?,
                false => schema.intern_derived(Key::Category(column, suffix))?,
            };
            self.merger.number(index, term.value);
            self.merger.seasons.extend(term.season.map(|season| (index, season)));
        }
        self.merger.pour_into(sink);
        Ok(())
    }
}

impl Schema {
    /// Replaces `terms` with those of a row, which has `cells` in the columns at these positions.
    /// They come after all its other features.
    pub(crate) fn derive<'a>(
        &mut self,
        cells: impl Iterator<Item = (usize, Cell<'a>)> + Clone,
        time: Option<Time>,
        terms: &mut Terms,
    ) -> Result<()> {
        terms.clear();
        let measures_dates = self.measures_dates();
        let clock = time.and_then(|_| self.clock_position());
        let time = time.map(|time| clock.map_or(time, |at| self.observe_zone(at, time)));
        for (column, cell) in cells.clone() {
            let kind = self.columns[column].kind;
            if kind == Kind::Text || kind == Kind::Calendar && !measures_dates {
                self.push_terms(Side { column, part: None }, cell, time, terms)?;
            }
        }
        if let Some((time, column)) = time.zip(clock) {
            self.derive_calendar(column, time, terms);
        }
        if measures_dates {
            let date_of = |schema: &Self, at: usize| {
                let cell = cells.clone().find(|&(column, _)| column == at);
                cell.map_or(Ok(None), |(_, cell)| schema.date_in(at, cell))
            };
            self.derive_dates(date_of, time, terms)?;
        }
        for cross in 0..self.crosses.len() {
            let Some(sides) = self.sides_of(&self.crosses[cross]) else { continue };
            let mut starts = [0; 2];
            for (start, side) in starts.iter_mut().zip(sides) {
                *start = terms.terms.len();
                let cell = cells.clone().find(|&(at, _)| at == side.column);
                self.push_terms(side, cell.map_or(Cell::Missing, |(_, cell)| cell), time, terms)?;
            }
            terms.cross(starts[0], starts[1], &self.columns[sides[1].column].name);
        }
        Ok(())
    }

    /// Adds the calendar of the clock, or of a column that is measured from it.
    pub(crate) fn derive_calendar(&self, column: usize, time: Time, terms: &mut Terms) {
        let kind = self.columns[column].kind;
        let has_month = kind == Kind::Calendar || self.has_month != Some(false);
        let number = column as u32 + if kind.is_clock() { 0 } else { Season::FIRST_OTHER_DATE };
        for part in CALENDAR_PARTS.into_iter().filter(|&part| part != "month" || has_month) {
            terms.push_calendar(Side { column, part: Some(part) }, number, time);
        }
    }

    /// Adds the distance and the calendar of each column of dates. That includes those which the
    /// row lacks, as no distance at all would mean the same day.
    pub(crate) fn derive_dates(
        &mut self,
        date_of: impl Fn(&Self, usize) -> Result<Option<Time>>,
        clock: Option<Time>,
        terms: &mut Terms,
    ) -> Result<()> {
        for at in 0..self.columns.len() {
            if !self.columns[at].kind.is_other_date() {
                continue;
            }
            let date = date_of(self, at)?.map(|date| self.observe_zone(at, date));
            let (date, days) = self.measure(at, date, clock);
            if let Some(days) = days {
                terms.push(at, days, |suffix| suffix.extend(&DAYS[1..]));
            }
            date.into_iter().for_each(|date| self.derive_calendar(at, date, terms));
        }
        Ok(())
    }

    fn push_terms(
        &mut self,
        side: Side,
        cell: Cell<'_>,
        time: Option<Time>,
        terms: &mut Terms,
    ) -> Result<()> {
        let (at, column) = (side.column, &self.columns[side.column]);
        let in_column = |error: InputError| error.in_column(&column.name);
        match column.kind {
            Kind::Text => terms.push_words(at, cell).map_err(in_column)?,
            Kind::Calendar => {
                let date = self.date_in(at, cell)?.map(|date| self.observe_zone(at, date));
                date.into_iter().for_each(|date| terms.push_calendar(side, at as u32, date));
            }
            Kind::Time | Kind::FoundClock => {
                time.into_iter().for_each(|time| terms.push_calendar(side, at as u32, time))
            }
            Kind::Categorical => {
                if let Some(value) = self.category_in(at, cell) {
                    terms.push(at, 1.0, |suffix| suffix.extend(b"=".iter().chain(&*value)));
                }
            }
            Kind::Numeric | Kind::MostlyNumeric => {
                let value = self.number_in(at, cell).map_err(in_column)?;
                terms.push(at, if value.is_nan() { 0.0 } else { value }, |_| {});
            }
            _ => {}
        }
        Ok(())
    }

    /// A name may itself have a colon, so each is tried as the one that parts the sides.
    fn sides_of(&self, cross: &str) -> Option<[Side; 2]> {
        let side = |name: &str| {
            let position = |name: &str| self.columns.position(name.trim().as_bytes());
            let of_calendar = || {
                let (column, part) = name.rsplit_once(':')?;
                let part = CALENDAR_PARTS.into_iter().find(|known| *known == part.trim())?;
                Some(Side { column: position(column)?, part: Some(part) })
            };
            position(name).map(|column| Side { column, part: None }).or_else(of_calendar)
        };
        cross
            .match_indices(':')
            .find_map(|(at, _)| Some([side(&cross[..at])?, side(&cross[at + 1..])?]))
    }

    /// The second column of the cross that gave the column at `at` a feature with this suffix.
    pub(super) fn crossed_with(&self, at: usize, suffix: &[u8]) -> Option<usize> {
        // A word or a part of the calendar starts with a colon of its own.
        let own_bytes = usize::from(self.columns[at].kind.has_derived_features());
        let names = |second: &usize| {
            let name = self.columns[*second].name.as_bytes();
            (own_bytes..suffix.len()).filter(|&place| suffix[place] == b':').any(|colon| {
                matches!(suffix[colon + 1..].strip_prefix(name), Some([] | [b'=' | b':', ..]))
            })
        };
        let sides = self.crosses.iter().filter_map(|cross| self.sides_of(cross));
        sides.filter(|[first, _]| first.column == at).map(|[_, second]| second.column).find(names)
    }

    /// What is wrong with the first of `crosses` that does not name two columns of features.
    pub(crate) fn fault_in_crosses(&self, crosses: &[String]) -> Option<Message> {
        let gives_features = |side: Side| match self.columns[side.column].kind {
            Kind::Time | Kind::FoundClock | Kind::Calendar => true,
            kind => kind.is_feature() && side.part.is_none(),
        };
        let is_sound = |cross: &&String| {
            self.sides_of(cross).is_some_and(|sides| sides.into_iter().all(gives_features))
        };
        let cross = crosses.iter().find(|cross| !is_sound(cross))?;
        let names = list(self.feature_columns().chain(self.time_column()));
        Some(message!(
            "{--cross {}} is not two columns with a colon between; choose from {}",
            quote(cross),
            names
        ))
    }

    /// Gives a column to each numbered feature that is crossed, as arrays and LIBSVM have none.
    pub(crate) fn add_crossed_numbers(&mut self) {
        for name in self.crosses.clone().iter().flat_map(|cross| cross.split(':')) {
            if crate::number::index(name.as_bytes()).is_some()
                && self.columns.position(name.as_bytes()).is_none()
            {
                self.columns.add(name, Kind::Undecided);
            }
        }
    }
}
