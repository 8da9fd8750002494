//! A sheet as the bytes of CSV, a line to a row. They are made on a thread of their own, as the
//! reader of cells borrows its workbook.

use std::io::{self, Cursor, Read};
use std::iter::repeat_n;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::{mem, thread};

use super::outline::{Outline, is_filled};
use super::package::{Workbook, damaged, guarded};
use super::spelling::Spelling;
use crate::error::Result;

const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 4;

pub(super) struct CsvText {
    /// Each comes with the number of rows before its end.
    chunks: Receiver<Result<(String, u64)>>,
    current: Cursor<String>,
    rows_read: Arc<AtomicU64>,
}

impl CsvText {
    /// The thread ends with the sheet, or at its first chunk after this is dropped.
    pub(super) fn start(
        (mut workbook, sheet): (Workbook, String),
        outline: Outline,
        spelling: Spelling,
        rows_read: Arc<AtomicU64>,
    ) -> Self {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD);
        thread::spawn(move || {
            let send = |text, rows| sender.send(Ok((text, rows))).is_ok();
            if let Err(error) = guarded(|| write(&mut workbook, &sheet, &outline, spelling, send)) {
                sender.send(Err(error)).ok();
            }
        });
        Self { chunks, current: Cursor::default(), rows_read }
    }
}

/// Hands chunks to `send` for as long as it takes them. Columns that have no value are left out.
fn write(
    workbook: &mut Workbook,
    sheet: &str,
    outline: &Outline,
    spelling: Spelling,
    send: impl Fn(String, u64) -> bool,
) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    // The line that is open, and the place of its last cell.
    let (mut text, mut line, mut last) = (String::new(), 0, None);
    let close = |text: &mut String, last: Option<usize>| {
        text.extend(repeat_n(',', last.map_or(0, |last| outline.width - 1 - last)));
    };
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        if !is_filled(cell.get_value()) {
            continue;
        }
        let (row, column) = cell.get_position();
        if row > line {
            close(&mut text, last.take());
            text.extend(repeat_n('\n', (row - mem::replace(&mut line, row)) as usize));
        }
        let place = outline.places[column as usize];
        text.extend(repeat_n(',', place - last.replace(place).unwrap_or(0)));
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        spelling.write(cell.get_value(), format.map_or("", |f| &f.format_code), &mut text);
        if text.len() >= CHUNK_BYTES && !send(mem::take(&mut text), row.into()) {
            return Ok(());
        }
    }
    close(&mut text, last);
    send(text, outline.rows);
    Ok(())
}

impl Read for CsvText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else { break };
            let (text, rows) = chunk.map_err(io::Error::other)?;
            self.rows_read.store(rows, Ordering::Relaxed);
            self.current = Cursor::new(text);
        }
        self.current.read(buffer)
    }
}
