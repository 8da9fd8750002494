//! What must hold of a reader, whatever its bytes.

use std::collections::HashSet;
use std::io::{Cursor, Read};

use stream_core::{Batch, Persist, RowBuf, StateReader, Task};
use stream_io::{Format, Labels, Quotes, ReadOptions, Reader, Schema};

struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

type Rows = Vec<(RowBuf, Option<f64>, f64)>;

fn read(
    text: &[u8],
    step: usize,
    options: &ReadOptions,
    known: Option<Schema>,
) -> Option<(Rows, Schema)> {
    let bytes = Trickle(Cursor::new(text.to_vec()), step);
    let mut reader = Reader::from_read(bytes, "input", options, known).ok()?;
    let (mut batch, mut rows) = (Batch::default(), Rows::new());
    while reader.fill(&mut batch).unwrap_or(false) {
        rows.extend(batch.iter().map(|record| (record.row.into(), record.label, record.weight)));
    }
    let schema = reader.schema();
    for (row, _, weight) in &rows {
        let row = row.as_row();
        let indices = row.features().iter().map(|f| f.index()).chain(row.missing().iter().copied());
        let mut seen = HashSet::new();
        assert!(indices.into_iter().all(|index| seen.insert(index)), "an index is repeated");
        assert!(row.width() <= schema.feature_count());
        assert!(weight.is_finite() && *weight >= 0.0);
    }
    Some((rows, schema))
}

/// The first byte and the length choose the options and the task, and the rest is the file.
pub fn check(data: &[u8], format: Format) {
    let Some((&choices, text)) = data.split_first() else {
        return;
    };
    let chosen = |bit: u8| choices >> bit & 1 == 1;
    let mut options = ReadOptions::default();
    options.skip_bad_rows = !chosen(0);
    options.format = (!chosen(1)).then_some(format);
    options.hash_bits = chosen(2).then_some(3);
    options.positive = chosen(3).then(|| "1".to_owned());
    options.labels = if chosen(4) { Labels::None } else { Labels::Required };
    options.id = chosen(6).then(|| "0".to_owned());
    options.weight = chosen(7).then(|| "1".to_owned());
    match text.len() % 8 {
        0 => options.quotes = Some(Quotes::Backslash),
        1 => options.quotes = Some(Quotes::None),
        2 => {
            options.cross =
                vec!["0:1".to_owned(), "a:b".to_owned()][..1 + text.len() / 8 % 2].to_vec()
        }
        3 => options.text = vec!["0".to_owned()],
        4 => options.time = Some("0".to_owned()),
        5 => options.calendar = vec!["0".to_owned()],
        6 => {
            options.missing =
                Some(vec!["x".to_owned(), "2".to_owned()][..text.len() / 8 % 3].to_vec())
        }
        _ => {}
    }
    if options.positive.is_none() {
        let tasks = [Some(Task::Binary), Some(Task::Multiclass), Some(Task::Regression), None];
        (options.task, options.infers_task) = (tasks[text.len() / 24 % 4], true);
    }

    let Some((rows, schema)) = read(text, usize::MAX, &options, None) else {
        return;
    };
    let mut loaded = Schema::default();
    loaded.restore(&mut StateReader::new(&schema.saved_state(), 0)).expect("it was just saved");
    if chosen(5) {
        read(text, usize::MAX, &options, Some(loaded));
    } else if text.first().is_some_and(|byte| byte.is_ascii_graphic() && *byte != b'(') {
        // How much of a damaged compressed file can be saved does depend on the buffer.
        let trickled = read(text, 3, &options, None).map(|(rows, _)| rows);
        assert_eq!(Some(rows), trickled, "the rows depend on the size of reads");
    }
}
