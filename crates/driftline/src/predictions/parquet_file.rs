//! The predictions as Parquet, with a type for each column.

use std::io::{self, Write};

use stream_core::{Task, Time};

use super::PredictionLines;
use super::publishing::Lines;
use crate::parquet_table::{Cells, ParquetTable};

/// So many rows are held in memory at a time.
const GROUP_ROWS: usize = 1 << 17;

impl PredictionLines {
    fn empty_columns(&self, has_whole_ids: bool) -> Vec<Cells> {
        let (text, whole, real) =
            (Cells::Text(Vec::new()), Cells::Signed(Vec::new()), Cells::Real(Vec::new()));
        let id = if has_whole_ids { &whole } else { &text };
        let answers = match self.task {
            Task::Binary => vec![&real, &whole, &whole],
            Task::Multiclass => vec![&text, &real, &text, &text],
            Task::Regression => vec![&real; 4 + self.levels.len()],
        };
        let time = Cells::Time(Vec::new());
        let first =
            [Some(&whole), self.id_column.as_ref().map(|_| id), self.has_times.then_some(&time)];
        first.into_iter().flatten().chain(answers).take(self.names().len()).cloned().collect()
    }

    pub(super) fn write_parquet(
        &self,
        mut lines: Lines,
        has_whole_ids: bool,
        out: impl Write + Send,
    ) -> io::Result<()> {
        let empty = self.empty_columns(has_whole_ids);
        let (mut columns, mut rows) = (empty.clone(), 0);
        let mut table = ParquetTable::new(self.names().iter().map(|it| &**it).zip(&empty), out)?;
        while let Some(cells) = lines.next()? {
            columns.iter_mut().zip(cells).for_each(|(column, cell)| push(column, cell));
            rows += 1;
            if rows % GROUP_ROWS == 0 {
                table.add_rows(&std::mem::replace(&mut columns, empty.clone()))?;
            }
        }
        if rows % GROUP_ROWS > 0 {
            table.add_rows(&columns)?;
        }
        Ok(table.finish()?)
    }
}

fn push(column: &mut Cells, cell: &[u8]) {
    let text = str::from_utf8(cell).ok().filter(|text| !text.is_empty());
    match column {
        Cells::Text(cells) => cells.push(text.map(str::to_owned)),
        Cells::Signed(cells) => cells.push(text.and_then(|text| text.parse().ok())),
        Cells::Whole(cells) => cells.push(text.and_then(|text| text.parse().ok())),
        Cells::Real(cells) => cells.push(text.and_then(|text| text.parse().ok())),
        Cells::Time(cells) => cells.push(Time::from_iso(cell)),
    }
}
