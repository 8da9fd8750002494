//! What a pass over a whole sheet shows, before any row is read. Its stated dimensions may be false.

use calamine::DataRef;
use stream_core::{Message, message};

use super::package::{Workbook, damaged};
use super::spelling::text_of;
use crate::error::{InputError, Result};
use crate::{Decimal, number};

/// Excel's own limits.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MOST_NUMERALS: usize = 1024;

#[derive(Default)]
pub(super) struct Outline {
    /// For each column of the sheet, how many before it have a value somewhere.
    pub(super) places: Vec<usize>,
    pub(super) width: usize,
    /// Up to the last that has a value.
    pub(super) rows: u64,
    /// The number of each row that has line breaks in its cells, with their count up to its end.
    pub(super) line_breaks: Vec<(u64, u64)>,
    /// The first texts that spell a number with a point or a comma.
    pub(super) numerals: Vec<String>,
    pub(super) warnings: Vec<Message>,
}

impl Outline {
    pub(super) fn of(workbook: &mut Workbook, sheet: &str, max_bytes: u64) -> Result<Self> {
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        let (mut outline, mut is_used) = (Self::default(), vec![false; MAX_COLUMNS]);
        let (mut last, mut uncomputed, mut filled_rows, mut text_bytes) = (None, None, 0, 0);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let (row, column) = cell.pos;
            if !is_filled(&cell.value) {
                if cell.formula.is_some() && cell.value == DataRef::Empty {
                    outline.note_uncomputed(&mut uncomputed, row)?;
                }
                continue;
            }
            if row >= MAX_ROWS || column as usize >= MAX_COLUMNS {
                return Err(damaged("a cell lies beyond the last row or column"));
            }
            if last.replace(cell.pos) >= Some(cell.pos) {
                return Err(damaged("its cells are out of order"));
            }
            is_used[column as usize] = true;
            filled_rows += u64::from(outline.rows <= row.into());
            outline.rows = u64::from(row) + 1;
            if let Some(text) = text_of(&cell.value) {
                text_bytes += text.len() as u64;
                check_size(text_bytes, max_bytes)?;
                outline.note_text(text);
            }
        }
        for is_used in is_used {
            outline.places.push(outline.width);
            outline.width += usize::from(is_used);
        }
        check_size(text_bytes + filled_rows * outline.width as u64, max_bytes)?;
        Ok(outline)
    }

    fn note_text(&mut self, text: &str) {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        if breaks > 0 {
            let before = self.line_breaks.last().map_or(0, |&(_, count)| count);
            self.line_breaks.pop_if(|(row, _)| *row == self.rows);
            self.line_breaks.push((self.rows, before + breaks));
        }
        let is_numeral = || {
            let reads_with = |mark| number::written(text.trim().as_bytes(), Some(mark)).is_some();
            text.len() < 40
                && text.contains(['.', ','])
                && (reads_with(Decimal::Point) || reads_with(Decimal::Comma))
        };
        if self.numerals.len() < MOST_NUMERALS && is_numeral() {
            self.numerals.push(text.trim().to_owned());
        }
    }

    /// Programs such as openpyxl store formulas without their results. One row may be only totals.
    fn note_uncomputed(&mut self, first: &mut Option<u32>, row: u32) -> Result<()> {
        let fault = |row: u32| {
            message!(
                "formulas in row {} have no stored result; open the workbook in a spreadsheet \
                 program and save it, which computes them",
                row as usize + 1
            )
        };
        match first.replace(row) {
            None => self.warnings.push(fault(row)),
            Some(first) if first != row => return Err(InputError::new(fault(first))),
            Some(_) => {}
        }
        Ok(())
    }
}

pub(super) fn is_filled(value: &DataRef<'_>) -> bool {
    *value != DataRef::Empty && text_of(value).is_none_or(|text| !text.trim().is_empty())
}

/// A few scattered cells, or one long text in very many, would make a huge table of a small file.
fn check_size(bytes: u64, max_bytes: u64) -> Result<()> {
    if bytes <= max_bytes {
        return Ok(());
    }
    Err(InputError::new(
        "as a table, the sheet is hundreds of times the size of its workbook; delete any cells \
         that lie outside the table, or save the sheet as CSV",
    ))
}
