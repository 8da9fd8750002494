//! What CSV, ARFF, Parquet and JSON Lines share: columns with names and kinds.

mod bind;
mod headings;
mod outcomes;
mod quick;

use stream_core::Batch;

pub(crate) use self::bind::bind;
pub(crate) use self::headings::{LABEL_NAMES, Shape};
pub(crate) use self::quick::{DelimitedRows, OpenRow, QuickRows};
use crate::Schema;
use crate::cell::Cell;
use crate::context::Context;
use crate::error::Result;
use crate::kind::Kind;
use crate::raw_rows::Column;
use crate::schema::{Stamps, Terms};
use crate::sink::{Merger, Sink};
use crate::survey::Heading;

/// Turns the cells of an input's columns into rows.
#[derive(Default)]
pub(crate) struct Table {
    /// The position in the schema of each of the input's columns.
    pub(crate) positions: Vec<Option<usize>>,
    /// Whether partition columns follow those, and are numbered on from them as inputs.
    pub(crate) is_partitioned: bool,
    /// The columns that are used, in the order of a row.
    pub(crate) used: Vec<Link>,
    /// Which of the input's columns is the label.
    pub(crate) label: Option<usize>,
    /// Whether the input declares that one to be categories.
    pub(crate) has_nominal_label: bool,
    is_stamped: bool,
    merger: Merger,
    terms: Terms,
}

/// Where a column is in the input and in the schema.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) input: usize,
    pub(crate) schema: usize,
}

impl Table {
    pub(crate) fn new(headings: Vec<Heading>, context: &mut Context<'_>) -> Result<Self> {
        let is_nominal = |h: &Heading| h.kind == Kind::Categorical && h.survey.is_none();
        let nominal: Vec<bool> = headings.iter().map(is_nominal).collect();
        let mut positions = bind(headings, Shape::Fixed, context)?;
        let (columns, measures_dates) = (&context.schema.columns, context.schema.measures_dates());
        let links = positions.iter().enumerate();
        let mut used: Vec<Link> = links
            .filter_map(|(input, at)| Some(Link { input, schema: (*at)? }))
            .filter(|link| {
                let column = &columns[link.schema];
                match column.kind {
                    Kind::Date => measures_dates || column.guess.is_some(),
                    kind => !matches!(kind, Kind::Dropped | Kind::TimeOfDay),
                }
            })
            .collect();
        used.sort_by_key(|link| columns[link.schema].rank);
        let label = used.iter().rfind(|link| columns[link.schema].kind == Kind::Label);
        positions.truncate(nominal.len());
        Ok(Self {
            is_partitioned: !context.partition.is_empty(),
            label: label.map(|link| link.input),
            has_nominal_label: label.is_some_and(|link| nominal.get(link.input) == Some(&true)),
            positions,
            used,
            is_stamped: context.schema.is_stamped(),
            merger: Merger::default(),
            terms: Terms::default(),
        })
    }

    /// For rows that were set aside, each of which gives its own links.
    pub(crate) fn of_raw_rows(schema: &Schema) -> Self {
        Self { is_stamped: schema.is_stamped(), ..Self::default() }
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
        let spells_nulls = schema.spells_nulls;
        let cell = |input| cell(input).spelling_nulls(spells_nulls);
        let links = only.unwrap_or(&self.used);
        let positions = links.iter().map(|link| (link.schema, link.input));
        if schema.raw_rows.is_taking() {
            let cells = positions.clone().map(|(at, input)| (Column::At(at), cell(input)));
            return schema.set_aside(positions, cell, (weight, cells));
        }
        let mut stamps = Stamps::default();
        if self.is_stamped {
            stamps = schema.read_stamps(positions.clone(), cell)?;
        }
        if schema.hash_bits.is_none() {
            encode(links, cell, stamps, &mut self.terms, schema, batch)?;
        } else {
            self.merger.clear();
            encode(links, cell, stamps, &mut self.terms, schema, &mut self.merger)?;
            self.merger.pour_into(batch);
        }
        schema.finish_row((Cell::Missing, weight), positions, cell, batch)?;
        stamps.put_on_last_row(batch);
        Ok(())
    }
}

#[inline]
fn encode<'a>(
    links: &[Link],
    cell: impl Fn(usize) -> Cell<'a>,
    stamps: Stamps,
    terms: &mut Terms,
    schema: &mut Schema,
    sink: &mut impl Sink,
) -> Result<()> {
    if stamps.is_label {
        return Ok(());
    }
    links.iter().try_for_each(|link| schema.encode(link.schema, cell(link.input), sink))?;
    if schema.may_derive {
        schema.derive(
            links.iter().map(|link| (link.schema, cell(link.input))),
            stamps.time,
            terms,
        )?;
        terms.grow(schema, sink)?;
    }
    Ok(())
}
