//! A frame's columns, copied so that they can be read as a file is.

use std::path::PathBuf;

use driftline::Time;
use driftline::io::{Frame, FrameCells, Input, Value};
use pyo3::prelude::*;

use crate::scalar::Scalar;
use crate::table::{Column, PyColumn};

/// A path, or a frame's count of rows with each column's name and whether it holds categories.
#[derive(FromPyObject)]
pub enum PyInput<'py> {
    Frame(usize, Vec<(String, bool, PyColumn<'py>)>),
    Path(PathBuf),
}

enum Level {
    Text(String),
    Other(Value<'static>),
}

enum Copied {
    Numbers(Vec<f64>),
    Coded(Vec<i64>, Vec<Level>),
    Times(Vec<Option<Time>>),
}

struct Columns(Vec<Copied>);

impl FrameCells for Columns {
    fn get(&self, row: usize, column: usize) -> Value<'_> {
        match &self.0[column] {
            Copied::Numbers(values) => Value::Number(values[row]),
            Copied::Times(times) => times[row].map_or(Value::Missing, Value::Time),
            Copied::Coded(codes, levels) => match levels.get(codes[row] as usize) {
                Some(Level::Text(text)) => Value::Text(text),
                Some(Level::Other(value)) => *value,
                None => Value::Missing,
            },
        }
    }
}

fn level(scalar: &Scalar) -> Level {
    match *scalar {
        Scalar::Number(number) => Level::Other(Value::Number(number)),
        Scalar::Flag(flag) => Level::Other(Value::Flag(flag)),
        Scalar::Time(time) => Level::Other(Value::Time(time)),
        Scalar::Missing => Level::Other(Value::Missing),
        Scalar::Long(_) | Scalar::Text(_) | Scalar::Placeholder(_) => Level::Text(scalar.id()),
    }
}

fn copy(column: &Column<'_>) -> Copied {
    let time = |scalar: &Scalar| if let Scalar::Time(time) = scalar { Some(*time) } else { None };
    match column {
        Column::Numbers(values) => Copied::Numbers(values.to_vec()),
        Column::Coded(codes, levels) => {
            Copied::Coded(codes.to_vec(), levels.iter().map(level).collect())
        }
        Column::Times(..) => {
            Copied::Times((0..column.len()).map(|at| column.with(at, time)).collect())
        }
    }
}

impl PyInput<'_> {
    /// Messages call a frame by this `name`.
    pub fn into_input(self, name: &str) -> PyResult<Input> {
        let (rows, columns) = match self {
            Self::Path(path) => return Ok(Input::Path(path)),
            Self::Frame(rows, columns) => (rows, columns),
        };
        let cells = columns.iter().map(|(.., column)| Ok(copy(&column.view()?)));
        let cells = Columns(cells.collect::<PyResult<_>>()?);
        let headings = columns.into_iter().map(|(name, is_categorical, _)| (name, is_categorical));
        Ok(Input::Frame(Frame::new(name, rows, headings.collect(), cells)))
    }
}
