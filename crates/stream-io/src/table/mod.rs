//! What CSV, ARFF, Parquet and JSON Lines share: columns with names and kinds.

mod bind;
mod quick;
mod survey;

use stream_core::Batch;

pub(crate) use self::bind::{Heading, LABEL_NAMES, Shape, bind};
pub(crate) use self::quick::QuickRows;
pub(crate) use self::survey::Survey;
use crate::Schema;
use crate::cell::Cell;
use crate::error::Result;
use crate::formats::Context;
use crate::schema::Kind;
use crate::sink::Merger;

/// Turns the cells of an input's columns into rows.
pub(crate) struct Table {
    /// The position in the schema of each of the input's columns.
    pub(crate) positions: Vec<Option<usize>>,
    /// The columns that are used, in the order of a row.
    pub(crate) used: Vec<Link>,
    merger: Merger,
}

/// Where a column is in the input and in the schema.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) input: usize,
    pub(crate) schema: usize,
}

impl Table {
    pub(crate) fn new(headings: Vec<Heading>, context: &mut Context<'_>) -> Result<Self> {
        let positions = bind(headings, Shape::Fixed, context)?;
        let columns = &context.schema.columns;
        let links = positions.iter().enumerate();
        let mut used: Vec<Link> = links
            .filter_map(|(input, at)| Some(Link { input, schema: (*at)? }))
            .filter(|link| !matches!(columns[link.schema].kind, Kind::Dropped | Kind::Date))
            .collect();
        used.sort_by_key(|link| columns[link.schema].rank);
        Ok(Self { positions, used, merger: Merger::default() })
    }

    /// Adds the row whose cell in each of the input's columns is `cell(column)`. A sparse row
    /// gives `only` the links that it needs, in the order of a row.
    #[inline]
    pub(crate) fn row<'a>(
        &mut self,
        only: Option<&[Link]>,
        cell: impl Fn(usize) -> Cell<'a>,
        weight: f64,
        schema: &mut Schema,
        batch: &mut Batch,
    ) -> Result<()> {
        let links = only.unwrap_or(&self.used);
        let mut cells = links.iter().map(|link| (link.schema, cell(link.input)));
        if schema.hash_bits.is_none() {
            cells.try_for_each(|(at, cell)| schema.encode(at, cell, batch))?;
        } else {
            self.merger.clear();
            cells.try_for_each(|(at, cell)| schema.encode(at, cell, &mut self.merger))?;
            self.merger.pour_into(batch);
        }
        let positions = links.iter().map(|link| (link.schema, link.input));
        schema.finish_row((Cell::Missing, weight), positions, cell, batch)
    }
}
