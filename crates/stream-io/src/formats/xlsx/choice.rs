//! Which of a workbook's sheets holds the rows.

use calamine::{DataRef, Reader, Sheet, SheetType, SheetVisible};
use stream_core::{message, suggest};

use super::package::{Workbook, damaged};
use crate::error::{InputError, Result, list, printable, quote};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contents {
    Nothing,
    /// Such as a title, or lines of notes.
    Remarks,
    Table,
}

/// The name of the sheet that is `wanted`, or else of the only one that can be meant.
pub(super) fn sheet(workbook: &mut Workbook, wanted: Option<&str>) -> Result<String> {
    let sheets = workbook.sheets_metadata().iter();
    let sheets: Vec<Sheet> = sheets.filter(|s| s.typ == SheetType::WorkSheet).cloned().collect();
    if let Some(wanted) = wanted {
        return named(&sheets, wanted);
    }
    if let [only] = &sheets[..] {
        return Ok(only.name.clone());
    }
    let mut judged = Vec::new();
    for sheet in &sheets {
        let contents = contents_of(workbook, &sheet.name)?;
        judged.push(((contents, sheet.visible == SheetVisible::Visible), &*sheet.name));
    }
    let best = judged.iter().map(|&(rank, _)| rank).max();
    judged.retain(|&(rank, _)| Some(rank) == best);
    match judged[..] {
        [] => Err(InputError::new("the workbook has no sheet of cells")),
        [(_, name)] | [((Contents::Nothing, _), name), ..] => Ok(name.to_owned()),
        _ => Err(InputError::new(message!(
            "several sheets could hold the rows: {}; name one with {--sheet}",
            list(judged.iter().map(|&(_, name)| name))
        ))),
    }
}

fn named(sheets: &[Sheet], wanted: &str) -> Result<String> {
    let plain = |name: &str| name.trim().to_lowercase();
    let exact = sheets.iter().find(|sheet| sheet.name == wanted);
    let found = exact.or_else(|| sheets.iter().find(|sheet| plain(&sheet.name) == plain(wanted)));
    found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
        let names: Vec<_> = sheets.iter().map(|sheet| printable(sheet.name.as_bytes())).collect();
        let choices = suggest(wanted, names.iter().map(String::as_str));
        InputError::new(format!("there is no sheet {}; {choices}", quote(wanted)))
    })
}

/// A table has two rows of several cells, or is a column of numbers.
fn contents_of(workbook: &mut Workbook, name: &str) -> Result<Contents> {
    const COLUMN_OF_NUMBERS: usize = 5;
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut last_row, mut in_row, mut wide_rows, mut numbers) = (None, 0, 0, 0);
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let row = Some(cell.get_position().0);
        in_row = if std::mem::replace(&mut last_row, row) == row { in_row + 1 } else { 1 };
        wide_rows += usize::from(in_row == 2);
        numbers += usize::from(matches!(cell.get_value(), DataRef::Float(_) | DataRef::Int(_)));
        if wide_rows == 2 || numbers == COLUMN_OF_NUMBERS {
            return Ok(Contents::Table);
        }
    }
    Ok(if last_row.is_some() { Contents::Remarks } else { Contents::Nothing })
}
