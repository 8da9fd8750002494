//! The rows of a table in memory.

use stream_core::Batch;

use super::rows::{Opened, Rows, Stop, is_full};
use crate::cell::Cell;
use crate::context::Context;
use crate::error::Result;
use crate::kind::Kind;
use crate::label_survey::LabelSurvey;
use crate::raw_rows::Unit;
use crate::survey::{Heading, Survey};
use crate::table::Table;
use crate::{Frame, Sample, Schema};

/// So many rows are read between pauses, even if they fill no batch.
const SLICE_ROWS: usize = 4096;

struct FrameRows {
    frame: Frame,
    table: Table,
    next: usize,
}

fn cell(frame: &Frame, row: usize, column: usize) -> Cell<'_> {
    frame.cells.get(row, column).into()
}

pub(crate) fn open(frame: &Frame, context: &mut Context<'_>) -> Result<Opened> {
    let heading = |(column, (name, is_categorical)): (usize, &(String, bool))| {
        if *is_categorical {
            return Heading::declared(name.clone(), Kind::Categorical);
        }
        let mut survey = Survey::default();
        (0..Sample::ROWS.min(frame.rows)).for_each(|row| survey.add(cell(frame, row, column)));
        survey.into_heading(name.clone())
    };
    let table = Table::new(frame.columns.iter().enumerate().map(heading).collect(), context)?;
    let rows = Box::new(FrameRows { frame: frame.clone(), table, next: 0 });
    Ok(Opened { rows, format: "a table in memory".to_owned(), total: None })
}

impl Rows for FrameRows {
    fn parse(&mut self, schema: &mut Schema, batch: &mut Batch) -> Result<Stop> {
        let Self { frame, table, next } = self;
        for row in *next..frame.rows.min(*next + SLICE_ROWS) {
            if is_full(batch) {
                break;
            }
            *next += 1;
            let mark = schema.mark();
            schema.raw_rows.place = (Unit::Position, row as u64);
            if let Err(error) = table.row(None, |at| cell(frame, row, at), 1.0, schema, batch) {
                batch.discard_row();
                schema.roll_back(mark);
                return Err(error.at(Unit::Position.name(), row as u64));
            }
        }
        Ok(if *next == frame.rows { Stop::Ended } else { Stop::Paused })
    }

    fn survey_labels(&mut self, _schema: &Schema, survey: &mut LabelSurvey) {
        let Some(column) = self.table.label else { return };
        survey.is_nominal = self.table.has_nominal_label;
        for row in 0..self.frame.rows {
            if !survey.wants_more(8 * row * self.frame.columns.len()) {
                return;
            }
            survey.add(cell(&self.frame, row, column));
        }
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
