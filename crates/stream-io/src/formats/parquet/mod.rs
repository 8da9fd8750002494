//! Parquet, through polars' column decoders, a slice of a row group at a time.
//!
//! Going by columns, below polars' data frames, reads every flat type whichever of polars' type
//! features are on, and never maps the whole file.

mod pandas;
mod values;

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_parquet::read::{FileMetadata, infer_schema, read_metadata};
use stream_core::Batch;

use self::pandas::Frame;
use self::values::{Plan, Values};
use super::{Context, Opened, Rows, Stop, is_full};
use crate::error::{InputError, Result, printable};
use crate::label_survey::LabelSurvey;
use crate::schema::Kind;
use crate::survey::{Heading, Survey};
use crate::table::Table;
use crate::{Format, Schema};

const SAMPLE_ROWS: usize = 1024;
const CELLS_PER_SLICE: usize = 1 << 20;

/// Decodes the file in slices.
struct Slices {
    file: File,
    metadata: FileMetadata,
    /// For each column that is wanted, how to decode it.
    plans: Vec<Option<Plan>>,
    values: Vec<Values>,
    /// The number of rows in `values`.
    len: usize,
    group: usize,
    rows_done_in_group: usize,
    /// The stored bytes of the current row group, by column.
    chunks: Vec<Option<Buffer<u8>>>,
    /// What went wrong in looking ahead.
    fault: Option<InputError>,
}

impl Slices {
    fn has_ended(&self) -> bool {
        self.group == self.metadata.row_groups.len()
    }

    fn advance(&mut self) -> Result<()> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.values.iter_mut().for_each(Values::clear);
        self.len = 0;
        while self.len < SAMPLE_ROWS && !self.has_ended() {
            guarded(|| self.append_slice())?;
        }
        Ok(())
    }

    /// Decodes on, and says whether the slice then has `row`. Damage is reported in its turn.
    fn reach(&mut self, row: usize) -> bool {
        while self.len <= row && !self.has_ended() && self.fault.is_none() {
            self.fault = guarded(|| self.append_slice()).err();
        }
        row < self.len
    }

    fn append_slice(&mut self) -> Result<(), String> {
        let group = &self.metadata.row_groups[self.group];
        let most = (CELLS_PER_SLICE / self.plans.len().max(1)).max(SAMPLE_ROWS);
        let rows = self.rows_done_in_group..group.num_rows().min(self.rows_done_in_group + most);
        for (at, plan) in self.plans.iter().enumerate().filter(|_| !rows.is_empty()) {
            let Some(plan) = plan else { continue };
            let columns = group.columns_under_root_iter(&plan.field.name);
            let column = columns.and_then(|mut all| all.next()).ok_or("a column is absent")?;
            let chunk = match &self.chunks[at] {
                Some(chunk) => chunk.clone(),
                None => read_range(&self.file, column.byte_range()).map_err(|e| e.to_string())?,
            };
            self.chunks[at] = Some(chunk.clone());
            self.values[at].decode(chunk, column, plan, rows.clone())?;
        }
        self.len += rows.len();
        self.rows_done_in_group = rows.end;
        if rows.end == group.num_rows() {
            (self.group, self.rows_done_in_group) = (self.group + 1, 0);
            self.chunks.fill(None);
        }
        Ok(())
    }
}

fn read_range(mut file: &File, range: std::ops::Range<u64>) -> std::io::Result<Buffer<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(range.start))?;
    file.take(range.end.saturating_sub(range.start)).read_to_end(&mut bytes)?;
    Ok(Buffer::from_vec(bytes))
}

/// Runs a step of decoding. polars panics at some kinds of damage.
fn guarded<T>(step: impl FnOnce() -> Result<T, String>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(step));
    outcome.unwrap_or_else(|_| Err("its parts contradict each other".to_owned())).map_err(|cause| {
        InputError::new(format!(
            "the Parquet file is cut short or damaged ({}); fetch or write it again",
            printable(cause.as_bytes())
        ))
    })
}

struct Parquet {
    slices: Slices,
    table: Table,
    /// The next row of the slice.
    next: usize,
    rows_read: u64,
    progress: Arc<AtomicU64>,
}

pub(super) fn open(
    mut file: File,
    context: &mut Context<'_>,
    progress: Arc<AtomicU64>,
) -> Result<Opened> {
    let metadata = guarded(|| read_metadata(&mut file).map_err(|cause| cause.to_string()))?;
    let fields = guarded(|| infer_schema(&metadata).map_err(|cause| cause.to_string()))?;
    let total = Some(metadata.num_rows as u64);
    let frame = Frame::of(&metadata);
    let categorical: HashSet<&str> = frame.categorical_columns().collect();
    let mut fields: Vec<_> = fields.iter_values().collect();
    // pandas stores its index last, and shows it first.
    fields.sort_by_key(|field| !frame.is_index(&field.name));
    let plan = |field: &&Field| {
        let mut plan = Plan::new(field, categorical.contains(&*field.name))?;
        plan.ticks.take_if(|_| learned_as_ticks(field.name.trim(), context));
        Some(plan)
    };
    let mut slices = Slices {
        file,
        metadata,
        plans: fields.iter().map(plan).collect(),
        values: vec![Values::default(); fields.len()],
        len: 0,
        group: 0,
        rows_done_in_group: 0,
        chunks: vec![None; fields.len()],
        fault: None,
    };
    slices.advance()?;
    let names = fields.iter().map(|field| field.name.trim().to_owned());
    let headings = names.enumerate().map(|(at, name)| heading(name, at, &slices)).collect();
    let table = Table::new(headings, context)?;

    let mut wanted = vec![None; fields.len()];
    for link in &table.used {
        wanted[link.input] = Some(slices.plans[link.input].take().ok_or_else(|| {
            let message = "it does not hold one number or text a row; split it into columns that \
                           do, or leave it out with --drop";
            InputError::new(message).in_column(&context.schema.columns[link.schema].name)
        })?);
    }
    slices.plans = wanted;
    let rows = Box::new(Parquet { slices, table, next: 0, rows_read: 0, progress });
    Ok(Opened { rows, format: Format::Parquet.to_string(), total })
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

fn heading(name: String, at: usize, slices: &Slices) -> Heading {
    match &slices.plans[at] {
        // This is where pandas keeps its row numbers.
        _ if name.starts_with("__index_level_") => Heading::declared(name, Kind::Dropped),
        Some(Plan { kind: Some(kind), .. }) => Heading::declared(name, *kind),
        Some(_) => {
            let mut survey = Survey::default();
            (0..slices.len.min(SAMPLE_ROWS)).for_each(|row| survey.add(slices.values[at].get(row)));
            survey.into_heading(name)
        }
        None => Heading::declared(name, Kind::Undecided),
    }
}

impl Rows for Parquet {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        while self.next < self.slices.len && !is_full(batch) {
            let (row, mark) = (self.next, schema.mark());
            self.next += 1;
            self.rows_read += 1;
            let cell = |at: usize| self.slices.values[at].get(row);
            if let Err(error) = self.table.row(None, cell, 1.0, schema, batch) {
                batch.discard_row();
                schema.roll_back(mark);
                return Err(error.at("row", self.rows_read));
            }
        }
        self.progress.store(self.rows_read, Ordering::Relaxed);
        let has_ended = self.next == self.slices.len && self.slices.has_ended();
        Ok(if has_ended { Stop::Ended } else { Stop::Paused })
    }

    fn survey_labels(&mut self, _schema: &Schema, survey: &mut LabelSurvey) {
        let Some(at) = self.table.label else { return };
        survey.is_nominal = self.table.has_nominal_label;
        // A cell is counted as the bytes that it might take in a text file.
        let row_bytes = 8 * self.slices.plans.len();
        for row in 0.. {
            if !survey.wants_more(row * row_bytes) || !self.slices.reach(row) {
                return;
            }
            survey.add(self.slices.values[at].get(row));
        }
    }

    fn wait(&mut self) -> Result<()> {
        self.next = 0;
        self.slices.advance().map_err(|error| error.at("row", self.rows_read + 1))
    }
}
