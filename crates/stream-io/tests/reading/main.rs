//! Reading, through the public interface. Rows are written as `+ age:41 job=nurse income:?`.

mod arff;
mod codes;
mod csv;
mod dates;
mod derived;
mod encoder;
mod fast_path;
mod folders;
mod formats;
mod guesses;
mod labels;
mod missing;
mod models;
mod other_tools;
#[cfg(feature = "parquet")]
mod parquet_types;
#[cfg(unix)]
mod pipes;
mod properties;
mod samples;
mod sparse;
mod tasks;
mod times;
mod workbooks;
mod zones;

use std::fmt::Write;
use std::io::Cursor;

use stream_core::{Batch, Persist, Row, RowBuf, StateError, StateReader};
use stream_io::{InputError, ReadOptions, Reader, Schema};

#[derive(Default)]
struct Outcome {
    rows: Vec<(RowBuf, Option<f64>, f64)>,
    ids: Vec<String>,
    schema: Schema,
    /// Decisions and warnings.
    notes: String,
    skipped: u64,
    error: Option<InputError>,
}

impl Outcome {
    fn of(reader: Result<Reader, InputError>) -> Self {
        let mut reader = match reader {
            Ok(reader) => reader,
            Err(error) => return Self { error: Some(error), ..Self::default() },
        };
        let (mut outcome, mut batch) = (Self::default(), Batch::default());
        while reader.fill(&mut batch).map_err(|error| outcome.error = Some(error)) == Ok(true) {
            outcome.rows.extend(batch.iter().map(|r| (r.row.into(), r.label, r.weight)));
            outcome.ids.extend((0..batch.len()).map(|row| batch.id(row).to_owned()));
        }
        let notes = [reader.decisions(), reader.take_warnings()].concat();
        outcome.notes = notes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Self { schema: reader.schema(), skipped: reader.skipped_rows(), ..outcome }
    }

    fn labels(&self) -> Vec<Option<f64>> {
        self.rows.iter().map(|(_, label, _)| *label).collect()
    }

    fn shown(&self) -> Vec<String> {
        let show_record = |(row, label, weight): &(RowBuf, Option<f64>, f64)| {
            let label = label.map_or("?", |label| if label == 1.0 { "+" } else { "-" });
            let weight = if *weight == 1.0 { String::new() } else { format!("*{weight}") };
            format!("{label}{weight}{}", show(row.as_row(), &self.schema))
        };
        self.rows.iter().map(show_record).collect()
    }

    #[track_caller]
    fn has_rows(&self, expected: &[&str]) -> &Self {
        assert_eq!(self.error.as_ref().map(ToString::to_string), None);
        assert_eq!(self.shown(), expected, "{}", self.notes);
        self
    }

    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        assert!(self.notes.contains(words), "`{words}` is not in:\n{}", self.notes);
        self
    }

    #[track_caller]
    fn fails_with(&self, parts: &[&str]) -> &Self {
        let Some(message) = self.error.as_ref().map(ToString::to_string) else {
            panic!("read as {:?}\n{}", self.shown(), self.notes);
        };
        for part in parts {
            assert!(message.contains(part), "`{part}` is not in: {message}");
        }
        self
    }

    /// The schema as a model file would hand it back.
    fn saved(&self) -> Option<Schema> {
        Some(restored(&self.schema.saved_state()).unwrap())
    }
}

fn restored(bytes: &[u8]) -> Result<Schema, StateError> {
    let (mut schema, mut input) = (Schema::default(), StateReader::new(bytes, 0));
    schema.restore(&mut input).and_then(|()| input.finish()).map(|()| schema)
}

fn show(row: Row<'_>, schema: &Schema) -> String {
    let mut text = String::new();
    for feature in row.features() {
        write!(text, " {}", schema.feature_name(feature.index())).unwrap();
        match feature.value() {
            _ if feature.category_of().is_some() => {}
            value if value.abs() < 1e15 => write!(text, ":{value}").unwrap(),
            value => write!(text, ":{value:e}").unwrap(),
        }
    }
    for &index in row.missing() {
        write!(text, " {}:?", schema.feature_name(index)).unwrap();
    }
    text
}

/// Options from the members of a JSON object.
fn options(members: &str) -> ReadOptions {
    serde_json::from_str(&format!("{{{members}}}")).unwrap()
}

fn resume(
    name: &str,
    text: impl AsRef<[u8]>,
    options: &ReadOptions,
    known: Option<Schema>,
) -> Outcome {
    Outcome::of(Reader::from_read(Cursor::new(text.as_ref().to_vec()), name, options, known))
}

fn read_with(name: &str, text: impl AsRef<[u8]>, members: &str) -> Outcome {
    resume(name, text, &options(members), None)
}

fn read(name: &str, text: impl AsRef<[u8]>) -> Outcome {
    read_with(name, text, "")
}
