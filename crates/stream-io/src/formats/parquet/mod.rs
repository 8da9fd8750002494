//! Parquet, a slice of rows at a time.

mod decimal;
mod interval;
mod pandas;
mod slices;
mod values;

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use stream_core::{Batch, message};

use self::pandas::Frame;
use self::slices::{Slices, StoredTable};
use self::values::{FORMER_NOT_YET, Plan, Values};
use super::rows::{Opened, Rows, Stop, is_full};
use crate::context::Context;
use crate::error::{InputError, Result};
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::raw_rows::Unit;
use crate::survey::{Heading, Survey};
use crate::table::{Link, QuickRows, Table};
use crate::{Format, Schema};

const SAMPLE_ROWS: usize = 1024;

struct Parquet {
    stored: StoredTable,
    /// The columns that are used, in the order of a row.
    plans: Vec<Plan>,
    slices: Slices,
    table: Table,
    /// The table's links, with each input as its place among the plans.
    links: Vec<Link>,
    quick: Option<QuickRows>,
    /// The next row of the slice.
    next: usize,
    rows_read: u64,
    progress: Arc<AtomicU64>,
}

pub(super) fn open(
    file: File,
    context: &mut Context<'_>,
    progress: Arc<AtomicU64>,
) -> Result<Opened> {
    let (stored, fields) = StoredTable::open(file, |name| learned_as_ticks(name.trim(), context))?;
    let frame = Frame::of(stored.note("pandas"));
    let categorical: HashSet<&str> = frame.categorical_columns().collect();
    let mut fields: Vec<_> = fields.iter().enumerate().collect();
    // pandas stores its index last, and shows it first.
    fields.sort_by_key(|(_, field)| !frame.is_index(field.name()));
    let plans = fields.iter().map(|&(position, field)| {
        let mut plan = Plan::new(position, field, categorical.contains(&**field.name()))?;
        plan.ticks.take_if(|_| learned_as_ticks(field.name().trim(), context));
        let known = context.schema.columns.position(field.name().trim().as_bytes());
        plan.has_former_not_yet =
            known.is_some_and(|at| context.schema.knows_value(at, FORMER_NOT_YET));
        Some(plan)
    });
    let mut plans: Vec<Option<Plan>> = plans.collect();
    let mut sample = stored.slices(plans.iter().flatten().cloned().collect(), SAMPLE_ROWS)?;
    sample.advance()?;
    let mut samples = sample.values.iter();
    let headings = fields.iter().zip(&plans).map(|((_, field), plan)| {
        let sampled = plan.as_ref().and_then(|plan| Some((plan, samples.next()?)));
        let name = field.name().trim().to_owned();
        match frame.is_unnamed_index(field.name()) {
            true => Heading::declared(name, Kind::Dropped),
            false => heading(name, sampled, sample.len),
        }
    });
    let mut table = Table::new(headings.collect(), context)?;
    let further = context.partition.columns.iter();
    plans.extend(further.map(|column| Some(Plan::constant(column.value.clone()))));
    // A time of day is stored as a number, which a model's column of dates would take for one.
    table.used.retain(|link| {
        let kind = plans[link.input].as_ref().and_then(|plan| plan.kind);
        kind != Some(Kind::TimeOfDay) || context.schema.columns[link.schema].kind != Kind::Date
    });

    let plans = table.used.iter().map(|link| {
        plans[link.input].take().ok_or_else(|| {
            let message = message!(
                "it does not hold one number or text a row; split it into columns that do, or \
                 start a new model with it in {--drop}"
            );
            InputError::new(message).in_column(&context.schema.columns[link.schema].name)
        })
    });
    let plans: Vec<Plan> = plans.collect::<Result<_>>()?;
    let rows = ((1 << 16) / plans.len().max(1)).max(SAMPLE_ROWS);
    let mut slices = stored.slices(plans.clone(), rows)?;
    slices.advance()?;
    let links: Vec<Link> =
        table.used.iter().enumerate().map(|(input, &link)| Link { input, ..link }).collect();
    let positions: Vec<_> = links.iter().map(|link| Some(link.schema)).collect();
    let (quick, total) = (QuickRows::new(&positions, context.schema), Some(stored.rows()));
    let rows =
        Parquet { stored, plans, slices, table, links, quick, next: 0, rows_read: 0, progress };
    Ok(Opened { rows: Box::new(rows), format: Format::Parquet.to_string(), total })
}

/// Model format 1 took a time or a duration from a file as the number that is stored for it.
fn learned_as_ticks(name: &str, Context { schema, options, .. }: &Context<'_>) -> bool {
    schema.is_format_1
        && schema.columns.of_kind(Kind::Label).next().is_some()
        && schema.feature_columns().any(|feature| feature == name)
        && options
            .declared_columns()
            .all(|(named, kind)| named != name || kind == Kind::Categorical)
}

fn heading(name: String, sampled: Option<(&Plan, &Values)>, rows: usize) -> Heading {
    match sampled {
        Some((Plan { kind: Some(kind), .. }, _)) => Heading::declared(name, *kind),
        Some((_, values)) => {
            let mut survey = Survey::default();
            (0..rows).for_each(|row| survey.add(values.get(row)));
            survey.into_heading(name)
        }
        None => Heading::declared(name, Kind::Undecided),
    }
}

#[inline(never)]
fn quick_row<const STAGED: bool>(
    quick: &mut QuickRows,
    (columns, at): (&[Values], usize),
    schema: &mut Schema,
    batch: &mut Batch,
) -> Option<()> {
    let mut row = quick.open::<STAGED>(schema, batch);
    for (place, values) in columns.iter().enumerate() {
        let step = row.step(place);
        if step.takes_number()
            && let Some(value) = values.finite(at)
        {
            row.number(place, step, value)?;
        } else {
            let packed = values.packed(at);
            if !(step.remembers() && row.recall(place, step, packed)) {
                row.cell(place, values.get(at), packed)?;
            }
        }
    }
    row.finish()
}

impl Rows for Parquet {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        while self.next < self.slices.len && !is_full(batch) {
            let (row, mark) = ((&self.slices.values[..], self.next), schema.mark());
            self.next += 1;
            self.rows_read += 1;
            schema.raw_rows.place = (Unit::Row, self.rows_read);
            let quick = self.quick.as_mut().filter(|_| !schema.raw_rows.is_taking());
            let added = quick.and_then(|quick| match quick.needs_stage {
                true => quick_row::<true>(quick, row, schema, batch),
                false => quick_row::<false>(quick, row, schema, batch),
            });
            if added.is_some() {
                continue;
            }
            batch.discard_row();
            schema.roll_back(mark);
            let cell = |place: usize| row.0[place].get(row.1);
            if let Err(error) = self.table.row(Some(&self.links), cell, 1.0, schema, batch) {
                batch.discard_row();
                schema.roll_back(mark);
                return Err(error.at("row", self.rows_read));
            }
        }
        self.progress.store(self.rows_read, Ordering::Relaxed);
        let has_ended = self.next == self.slices.len && self.rows_read >= self.stored.rows();
        Ok(if has_ended { Stop::Ended } else { Stop::Paused })
    }

    fn survey_labels(&mut self, _schema: &Schema, survey: &mut LabelSurvey) {
        let is_label = |link: &Link| Some(link.input) == self.table.label;
        let Some(place) = self.table.used.iter().position(is_label) else { return };
        survey.is_nominal = self.table.has_nominal_label;
        // Damage is reported in its turn.
        let Ok(mut labels) = self.stored.slices(vec![self.plans[place].clone()], SAMPLE_ROWS)
        else {
            return;
        };
        // A cell is counted as the bytes that it might take in a text file.
        let mut bytes = (0..).step_by(8 * self.table.positions.len().max(1));
        while labels.advance().is_ok() && labels.len > 0 {
            for (row, bytes) in (0..labels.len).zip(&mut bytes) {
                if !survey.wants_more(bytes) {
                    return;
                }
                survey.add(labels.values[0].get(row));
            }
        }
    }

    fn wait(&mut self) -> Result<()> {
        if self.next < self.slices.len {
            return Ok(());
        }
        self.next = 0;
        self.slices.advance().map_err(|error| error.at("row", self.rows_read + 1))
    }
}
