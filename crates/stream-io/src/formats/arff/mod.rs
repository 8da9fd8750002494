//! ARFF, dense and sparse.

mod header;
mod tokens;

use stream_core::Batch;

use self::header::Header;
use self::tokens::{Percent, Tokens, ends_word};
use super::cells::Cells;
use super::text::Parser;
use crate::cell::Cell;
use crate::context::Context;
use crate::error::{InputError, Result, quote};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::source::Lines;
use crate::survey::{Heading, Survey};
use crate::table::{DelimitedRows, Link, Table};
use crate::{Schema, number};

/// What parts the values of a row.
#[derive(Clone, Copy, PartialEq)]
enum Parting {
    CommaOrSpaces,
    /// People also write values with spaces and no quotes, which Weka refuses.
    Comma,
    /// For Weka, several commas are as one. It comes last, as they may be around an empty value.
    CommasOrSpaces,
}

pub(super) struct Arff {
    percent: Percent,
    table: Table,
    quick: Option<DelimitedRows>,
    /// What each attribute is when a sparse row leaves it out.
    omitted: Vec<Vec<u8>>,
    /// The columns that matter even then.
    never_blank: Vec<Link>,
    cells: Cells,
    /// For a sparse row: the attribute of each cell, the cell of each attribute, the links it needs.
    given: Vec<usize>,
    cell_of: Vec<Option<usize>>,
    links: Vec<Link>,
}

impl Arff {
    /// Consumes the header, counting its lines in `line`.
    pub(super) fn new(
        lines: &mut Lines,
        line: &mut u64,
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let Header { attributes, percent } = header::read(lines, line)?;
        let (headings, omitted): (Vec<_>, Vec<_>) = attributes
            .into_iter()
            .map(|a| {
                let survey = a.is_open.then(Survey::default);
                (Heading { survey, ..Heading::declared(a.name, a.kind) }, a.omitted)
            })
            .unzip();
        let table = Table::new(headings, context)?;
        let is_blank = |link: &Link| {
            context.schema.columns[link.schema].kind == Kind::Numeric && omitted[link.input] == b"0"
        };
        Ok(Self {
            percent,
            quick: DelimitedRows::new(&table, context.schema, b',', b'.'),
            never_blank: table.used.iter().copied().filter(|link| !is_blank(link)).collect(),
            table,
            cell_of: vec![None; omitted.len()],
            omitted,
            cells: Cells::default(),
            given: Vec::new(),
            links: Vec::new(),
        })
    }

    /// Splits a row into `self.cells`, and returns its weight and whether it is sparse.
    fn read(&mut self, record: &[u8], schema: &Schema) -> Result<Option<(f64, bool)>> {
        let Some(first) = Tokens::new(record, self.percent).peek() else { return Ok(None) };
        let percent = self.percent;
        // The first reading that gives each attribute one value counts.
        let mut split =
            |parting, percent| self.split(Tokens::new(record, percent), parting, schema);
        let weight = split(Parting::CommaOrSpaces, percent).or_else(|wekas| {
            let partings = [Parting::CommaOrSpaces, Parting::Comma, Parting::CommasOrSpaces];
            let readings = [percent, Percent::Text].map(|percent| partings.map(|it| (it, percent)));
            let mut others = readings.into_iter().flatten().skip(1);
            others.find_map(|(parting, percent)| split(parting, percent).ok()).ok_or(wekas)
        })?;
        Ok(Some((weight, first == b'{')))
    }

    fn split(&mut self, mut tokens: Tokens<'_>, parting: Parting, schema: &Schema) -> Result<f64> {
        self.cells.clear();
        if tokens.take(b'{') {
            self.split_sparse(&mut tokens, parting != Parting::Comma, schema)?;
        } else {
            self.split_dense(&mut tokens, parting)?;
        }
        trailing_weight(&mut tokens)
    }

    fn split_dense(&mut self, tokens: &mut Tokens<'_>, parting: Parting) -> Result<()> {
        let (record, width) = (tokens.rest, self.omitted.len());
        let by_spaces = parting != Parting::Comma;
        let next = |tokens: &mut Tokens<'_>| match parting {
            Parting::CommasOrSpaces => tokens.peek_past_commas(),
            _ => tokens.peek(),
        };
        while next(tokens).is_some_and(|next| next != b'{') {
            let ends = |byte: u8| byte == b',' || (by_spaces && ends_word(byte));
            tokens.value(ends, &mut self.cells)?;
            if !tokens.take(b',') && !by_spaces {
                break;
            }
        }
        if self.cells.len() != width {
            return Err(InputError::bad_row(format!(
                "{} has {} values for {width} attributes; give each a value, with ? for a missing one",
                quote(record),
                self.cells.len()
            )));
        }
        Ok(())
    }

    fn split_sparse(
        &mut self,
        tokens: &mut Tokens<'_>,
        by_spaces: bool,
        schema: &Schema,
    ) -> Result<()> {
        for attribute in self.given.drain(..) {
            self.cell_of[attribute] = None;
        }
        self.links.clone_from(&self.never_blank);
        while !tokens.take(b'}') {
            let (index, length) = number::whole(tokens.rest, 0);
            let is_spaced = tokens.rest.get(length).is_some_and(u8::is_ascii_whitespace);
            let input = index as usize;
            if !(1..10).contains(&length) || !is_spaced || self.cell_of.get(input) != Some(&None) {
                let last = self.omitted.len() - 1;
                return Err(
                    tokens.unexpected(&format!("}} or a new index up to {last} with its value"))
                );
            }
            tokens.rest = &tokens.rest[length..];
            self.cell_of[input] = Some(self.cells.len());
            self.given.push(input);
            self.links.extend(self.table.positions[input].map(|schema| Link { input, schema }));
            tokens.value(
                |byte| byte == b',' || byte == b'}' || (by_spaces && ends_word(byte)),
                &mut self.cells,
            )?;
            tokens.take(b',');
            tokens.peek();
        }
        tokens.take(b',');
        self.links.sort_unstable_by_key(|link| schema.columns[link.schema].rank);
        self.links.dedup_by_key(|link| link.input);
        Ok(())
    }
}

/// The weight in braces that may end a row.
fn trailing_weight(tokens: &mut Tokens<'_>) -> Result<f64> {
    let mut weight = 1.0;
    if tokens.take(b'{') {
        let mut cells = Cells::default();
        tokens.value(|byte| byte == b'}', &mut cells)?;
        weight = Cell::Text(cells.get(0)).weight()?;
        tokens.take(b'}');
    }
    match tokens.peek() {
        None => Ok(weight),
        Some(_) => Err(tokens.unexpected("a comma or the end of the row")),
    }
}

/// The cell that is all of `raw`, the text between two commas, unless it needs [`Tokens`].
#[inline]
fn whole_cell(raw: &[u8]) -> Option<Cell<'_>> {
    let inner = match raw.trim_ascii() {
        b"?" => return Some(Cell::Missing),
        b"" => return None,
        [b'\'', inner @ .., b'\''] | [b'"', inner @ .., b'"'] => inner,
        bare => bare,
    };
    let is_special = |byte: &u8| matches!(byte, b'\'' | b'"' | b'\\' | b'%' | b'{' | 0xef | 0x1a);
    (!inner.iter().any(is_special)).then_some(Cell::Text(inner))
}

impl Parser for Arff {
    #[inline]
    fn quick_row(&mut self, text: &[u8], schema: &mut Schema, batch: &mut Batch) -> Option<usize> {
        self.quick.as_mut()?.row(text, |raw, _| whole_cell(raw), schema, batch)
    }

    fn survey_label(&mut self, record: &[u8], schema: &Schema, survey: &mut LabelSurvey) {
        survey.is_nominal = self.table.has_nominal_label;
        if let (Some(input), Ok(Some((_, is_sparse)))) =
            (self.table.label, self.read(record, schema))
        {
            let place = if is_sparse { self.cell_of[input] } else { Some(input) };
            survey.add(Cell::Text(place.map_or(&self.omitted[input], |at| self.cells.get(at))));
        }
    }

    fn row(&mut self, record: &[u8], schema: &mut Schema, batch: &mut Batch) -> Result<()> {
        let Some((weight, is_sparse)) = self.read(record, schema)? else { return Ok(()) };
        if is_sparse {
            let cell = |input: usize| {
                Cell::Text(
                    self.cell_of[input].map_or(&self.omitted[input], |at| self.cells.get(at)),
                )
            };
            self.table.row(Some(&self.links), cell, weight, schema, batch)
        } else {
            self.table.row(None, |input| Cell::Text(self.cells.get(input)), weight, schema, batch)
        }
    }
}
