//! Rows that are set aside as their cells stand, to be encoded in another order.
//!
//! A feature gets its index when it is first seen, and a class its number. So rows are sorted before
//! they are encoded, and then give the same model however their file was sorted.

use serde::{Deserialize, Serialize};
use stream_core::Time;

use crate::cell::Cell;
use crate::error::InputError;

/// What is being set aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Taking {
    #[default]
    Nothing,
    Rows,
    /// The ids, labels and label times of a table of outcomes.
    Outcomes,
}

/// What an input's rows are counted in.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Unit {
    #[default]
    Line,
    Row,
    Position,
}

impl Unit {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Row => "row",
            Self::Position => "the row at position",
        }
    }
}

/// The file that a row is from, by its place among [`RawRows::inputs`], and where in it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Place(usize, Unit, u64);

impl Place {
    pub(crate) fn blame(self, error: InputError, inputs: &[String]) -> InputError {
        let Self(input, unit, number) = self;
        error.at(unit.name(), number).in_input(&inputs[input])
    }
}

/// The column of a cell: its position in the schema, or its name where rows name their own.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Column<'a> {
    At(usize),
    Named(#[serde(with = "serde_bytes", borrow)] &'a [u8]),
}

/// A label from a table of outcomes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Outcome<'a> {
    #[serde(borrow)]
    pub(crate) label: Cell<'a>,
    pub(crate) time: Option<Time>,
}

/// A row, an outcome, or a row with its outcome.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct RawRow<'a> {
    pub(crate) place: Place,
    /// Among the rows of its input, from 1. An outcome has none.
    pub(crate) number: Option<u64>,
    /// Whether it is a label among the events of a join.
    pub(crate) is_event_label: bool,
    pub(crate) has_label: bool,
    /// Whether it is an outcome for a row of the same input, which must come first.
    pub(crate) follows_row: bool,
    pub(crate) time: Option<Time>,
    #[serde(with = "serde_bytes", borrow)]
    pub(crate) id: &'a [u8],
    #[serde(borrow)]
    pub(crate) outcome: Option<Outcome<'a>>,
    /// Its weight, and then each [`Column`] with its [`Cell`].
    #[serde(with = "serde_bytes", borrow)]
    pub(crate) cells: &'a [u8],
}

fn pack(value: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(value, bytes).expect("a vector takes any bytes");
}

fn unpack<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(bytes).expect("it was packed in this run");
    *bytes = rest;
    value
}

impl<'a> RawRow<'a> {
    pub(crate) fn read(mut bytes: &'a [u8]) -> Self {
        unpack(&mut bytes)
    }

    /// Replaces the contents of `bytes`, and lends them.
    pub(crate) fn write<'b>(&self, bytes: &'b mut Vec<u8>) -> &'b [u8] {
        bytes.clear();
        pack(self, bytes);
        bytes
    }

    pub(crate) fn weight_and_cells(&self) -> (f64, impl Iterator<Item = (Column<'a>, Cell<'a>)>) {
        let mut rest = self.cells;
        let weight = unpack::<Option<f64>>(&mut rest).unwrap_or(1.0);
        (weight, std::iter::from_fn(move || (!rest.is_empty()).then(|| unpack(&mut rest))))
    }
}

/// The rows that have been set aside since they were last drained.
#[derive(Clone, Debug, Default)]
pub(crate) struct RawRows {
    pub(crate) taking: Taking,
    /// Where the reader is.
    pub(crate) place: (Unit, u64),
    /// The names of the files so far.
    pub(crate) inputs: Vec<String>,
    packed: Vec<u8>,
    cells: Vec<u8>,
}

impl RawRows {
    #[inline]
    pub(crate) fn is_taking(&self) -> bool {
        self.taking != Taking::Nothing
    }

    /// Says which file the next rows are from.
    pub(crate) fn enter(&mut self, input: &str) {
        if self.is_taking() && self.inputs.last().is_none_or(|last| last != input) {
            self.inputs.push(input.to_owned());
        }
    }

    /// Adds a row from the reader's place, with these cells.
    pub(crate) fn push<'a>(
        &mut self,
        row: RawRow<'_>,
        weight: f64,
        cells: impl Iterator<Item = (Column<'a>, Cell<'a>)>,
    ) {
        self.cells.clear();
        pack(&Some(weight).filter(|&weight| weight != 1.0), &mut self.cells);
        cells.for_each(|cell| pack(&cell, &mut self.cells));
        let place = Place(self.inputs.len().saturating_sub(1), self.place.0, self.place.1);
        pack(&RawRow { place, cells: &self.cells, ..row }, &mut self.packed);
    }

    pub(crate) fn drain<E>(
        &mut self,
        mut take: impl FnMut(RawRow<'_>, &[String]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rest = &self.packed[..];
        while !rest.is_empty() {
            take(unpack(&mut rest), &self.inputs)?;
        }
        self.packed.clear();
        Ok(())
    }
}
