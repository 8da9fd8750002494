//! What a row's cells must say for it to be sorted, or joined to its outcome.

use stream_core::{Arrival, message};

use super::Schema;
use crate::cell::Cell;
use crate::error::{InputError, Result, utf8};
use crate::kind::Kind;
use crate::raw_rows::{Column, Outcome, RawRow, Taking};
use crate::time_cell;

impl Schema {
    /// Sets a row aside with all its `cells`. Those that have `columns` are given as for
    /// [`finish_row`](Self::finish_row).
    pub(crate) fn set_aside<'a>(
        &mut self,
        columns: impl Iterator<Item = (usize, usize)> + Clone,
        cell: impl Fn(usize) -> Cell<'a>,
        (weight, cells): (f64, impl Iterator<Item = (Column<'a>, Cell<'a>)>),
    ) -> Result<()> {
        let of_kind = |is_it: fn(Kind) -> bool| {
            let found = columns.clone().filter(|&(at, _)| is_it(self.columns[at].kind)).last();
            found.map_or(Cell::Missing, |(_, place)| cell(place))
        };
        let id = of_kind(|kind| matches!(kind, Kind::Id | Kind::JoinId)).text();
        let label = self.as_label(of_kind(|kind| kind == Kind::Label));
        let row = RawRow { id: &id, has_label: !label.is_missing(), ..RawRow::default() };
        if self.raw_rows.taking == Taking::Outcomes {
            let time = match self.arrival() {
                Arrival::ById => of_kind(|kind| kind == Kind::Time),
                _ => of_kind(|kind| kind == Kind::LabelTime),
            };
            return self.set_outcome_aside(row, label, time);
        }
        let stamps = self.read_stamps(columns, &cell)?;
        let row = RawRow { time: stamps.time, is_event_label: stamps.is_label, ..row };
        self.raw_rows.push(row, weight, cells);
        Ok(())
    }

    /// A line without a label is an outcome that is not yet known.
    fn set_outcome_aside(
        &mut self,
        row: RawRow<'_>,
        label: Cell<'_>,
        time: Cell<'_>,
    ) -> Result<()> {
        if let Cell::MissingWord(word) = label {
            self.warn_of_lost_label(word);
        }
        if !row.has_label {
            return Ok(());
        }
        if utf8(row.id)?.is_empty() {
            let fault = InputError::bad_row(message!("the id is missing; every outcome needs one"));
            return Err(fault.in_column(self.id_column().unwrap_or_default()));
        }
        let time = time_cell::read(time, &mut self.date_format)?;
        let row = RawRow { time, outcome: Some(Outcome { label, time }), ..row };
        self.raw_rows.push(row, 1.0, std::iter::empty());
        Ok(())
    }

    /// A schema that reads of a row only what gives it its place in time.
    pub(crate) fn stamps_only(&self) -> Self {
        let (date_format, missing_words) = (self.date_format.clone(), self.missing_words.clone());
        let mut own = Self { date_format, missing_words, ..self.labels_only() };
        own.spells_nulls = self.spells_nulls;
        for column in self.columns.iter() {
            let kind = match column.kind {
                Kind::Time | Kind::Id | Kind::JoinId => column.kind,
                Kind::Label if self.arrival() == Arrival::ById => column.kind,
                _ => Kind::Dropped,
            };
            own.columns.add(&column.name, kind);
        }
        own
    }
}
