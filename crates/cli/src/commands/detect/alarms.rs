//! Warnings and drifts on standard output. The field names are a promise.

use std::fmt;
use std::io::{self, BufWriter, StdoutLock, Write};

use driftline::Signal;
use report::spreadsheet_text;
use serde_json::{Map, Value};

use crate::console::counted;

pub struct Alarms {
    out: BufWriter<StdoutLock<'static>>,
    fields: Vec<&'static str>,
    is_json: bool,
    has_ids: bool,
    warnings: u64,
    drifts: u64,
}

impl Alarms {
    /// Prints the header. `details` name the fields that follow the signal.
    pub fn start(is_json: bool, has_ids: bool, details: &[&'static str]) -> io::Result<Self> {
        let id: &[&str] = if has_ids { &["id"] } else { &[] };
        let fields = [&["row"], id, &["signal"], details].concat();
        let mut out = BufWriter::new(io::stdout().lock());
        if !is_json {
            writeln!(out, "{}", fields.join(","))?;
            out.flush()?;
        }
        Ok(Self { out, fields, is_json, has_ids, warnings: 0, drifts: 0 })
    }

    pub fn raise<'a>(
        &mut self,
        row: u64,
        id: impl FnOnce() -> &'a str,
        signal: Signal,
        details: impl IntoIterator<Item = Value>,
    ) -> io::Result<()> {
        let (name, count) = match signal {
            Signal::Drift => ("drift", &mut self.drifts),
            _ => ("warning", &mut self.warnings),
        };
        *count += 1;
        let id = self.has_ids.then(|| id().into());
        let values = [row.into()].into_iter().chain(id).chain([name.into()]).chain(details);
        if self.is_json {
            let object: Map<_, _> = self.fields.iter().map(|&f| f.to_owned()).zip(values).collect();
            return writeln!(self.out, "{}", Value::Object(object));
        }
        let mut line = csv::WriterBuilder::new().buffer_capacity(128).from_writer(Vec::new());
        line.write_record(values.map(|value| match value {
            Value::String(text) => spreadsheet_text(&text).into_owned(),
            Value::Null => String::new(),
            number => number.to_string(),
        }))?;
        self.out.write_all(&line.into_inner().map_err(|error| error.into_error())?)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl fmt::Display for Alarms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {}", counted(self.warnings, "warning"), counted(self.drifts, "drift"))
    }
}
