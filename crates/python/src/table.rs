//! Arrays and frames, in the three forms to which `_tables.py` brings them.

use driftline::io::{Encoder, InputError, Name, Schema, Value};
use driftline::{Row, RowBuf, Time};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use stream_io::{Sample, placeholder_date};

use crate::error::{at_row, value_error};
use crate::scalar::Scalar;

/// NumPy's `NaT`.
const NOT_A_TIME: i64 = i64::MIN;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;
type Wholes<'py> = PyReadonlyArray1<'py, i64>;

#[derive(FromPyObject)]
pub enum PyColumn<'py> {
    Numbers(Numbers<'py>),
    Times(Wholes<'py>, Option<Wholes<'py>>),
    Coded(Wholes<'py>, Vec<Scalar>),
}

#[derive(FromPyObject)]
pub enum PyTable<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    Sparse(Wholes<'py>, Wholes<'py>, Numbers<'py>),
    Frame(usize, Vec<(String, PyColumn<'py>)>),
}

pub enum Column<'a> {
    Numbers(&'a [f64]),
    /// Positions among the distinct values. Any other code is a missing value.
    Coded(&'a [i64], &'a [Scalar]),
    /// Microseconds since 1970, with their offsets in seconds if they have a time zone.
    Times(&'a [i64], Option<&'a [i64]>),
}

pub enum Table<'a> {
    Dense { rows: usize, width: usize, values: &'a [f64] },
    Sparse { starts: &'a [i64], indices: &'a [i64], values: &'a [f64] },
    Frame { rows: usize, columns: Vec<(&'a str, Column<'a>)> },
}

impl PyColumn<'_> {
    pub fn view(&self) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Numbers(values) => Column::Numbers(values.as_slice()?),
            Self::Coded(codes, levels) => Column::Coded(codes.as_slice()?, levels),
            Self::Times(micros, offsets) => {
                let offsets = offsets.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
                Column::Times(micros.as_slice()?, offsets)
            }
        })
    }
}

impl PyTable<'_> {
    pub fn view(&self) -> PyResult<Table<'_>> {
        Ok(match self {
            Self::Dense(array) => {
                let (rows, width) = (array.shape()[0], array.shape()[1]);
                Table::Dense { rows, width, values: array.as_slice()? }
            }
            Self::Sparse(starts, indices, values) => Table::Sparse {
                starts: starts.as_slice()?,
                indices: indices.as_slice()?,
                values: values.as_slice()?,
            },
            Self::Frame(rows, columns) => {
                let columns = columns.iter().map(|(name, column)| Ok((&**name, column.view()?)));
                Table::Frame { rows: *rows, columns: columns.collect::<PyResult<_>>()? }
            }
        })
    }
}

impl Column<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Coded(values, _) | Self::Times(values, _) => values.len(),
        }
    }

    /// Lends the value at `position`.
    #[inline]
    pub fn with<T>(&self, position: usize, take: impl FnOnce(&Scalar) -> T) -> T {
        match self {
            Self::Numbers(values) => take(&Scalar::Number(values[position])),
            Self::Coded(codes, levels) => {
                take(levels.get(codes[position] as usize).unwrap_or(&Scalar::Missing))
            }
            Self::Times(micros, _) if micros[position] == NOT_A_TIME => take(&Scalar::Missing),
            Self::Times(micros, _) if let Some(date) = placeholder_date(micros[position]) => {
                take(&Scalar::Placeholder(date))
            }
            Self::Times(micros, offsets) => {
                let time = Time::from_unix_micros(micros[position]).and_then(|time| {
                    offsets.map_or(Some(time), |offsets| time.with_offset(offsets[position] as i32))
                });
                take(&time.map_or(Scalar::Missing, Scalar::Time))
            }
        }
    }

    /// A number below [`code_count`](Self::code_count) that only equal values share. Of plain
    /// numbers, only -1, 0 and 1 have one.
    #[inline]
    pub fn code(&self, position: usize) -> Option<usize> {
        let code = match self {
            Self::Numbers(values) => {
                let whole = values[position] as i32;
                (f64::from(whole) == values[position]).then_some((i64::from(whole) + 1) as usize)?
            }
            Self::Coded(codes, _) => codes[position] as usize,
            Self::Times(..) => return None,
        };
        (code < self.code_count()).then_some(code)
    }

    #[inline]
    pub fn code_count(&self) -> usize {
        match self {
            Self::Numbers(_) => 3,
            Self::Coded(_, levels) => levels.len(),
            Self::Times(..) => 0,
        }
    }

    fn is_surely_usable(&self, name: &str, schema: &Schema) -> bool {
        match self {
            Self::Numbers(values) => !has_infinity(values),
            Self::Times(..) => !schema.is_numeric(name),
            Self::Coded(_, levels) => {
                let has = |test: fn(Value<'_>) -> bool| levels.iter().any(|v| test(v.value()));
                let has_text = has(|value| matches!(value, Value::Text(_)));
                let has_number = has(|value| matches!(value, Value::Number(n) if !n.is_nan()));
                let is_infinite = has(|value| matches!(value, Value::Number(n) if n.is_infinite()));
                let may_be_numeric = has_number || schema.is_numeric(name);
                !(is_infinite || (has_text && may_be_numeric))
            }
        }
    }
}

fn has_infinity(values: &[f64]) -> bool {
    // With no early exit, this compiles to vector instructions.
    values.iter().fold(false, |found, value| found | (value.abs() == f64::INFINITY))
}

/// What rows are encoded for. Only learning adds their new features to the schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Learning,
    Predicting,
}

/// Makes rows, with buffers that it keeps.
struct RowMaker<'a> {
    encoder: &'a mut Encoder,
    row: RowBuf,
}

impl RowMaker<'_> {
    /// Makes a row of what has been pushed.
    #[inline]
    fn finish(&mut self, purpose: Purpose, schema: &mut Schema) -> Result<(), InputError> {
        match purpose {
            Purpose::Learning => self.encoder.encode(schema, &mut self.row),
            Purpose::Predicting => self.encoder.preview(schema, &mut self.row),
        }
    }

    #[inline]
    fn of_numbers(
        &mut self,
        cells: impl Iterator<Item = (u64, f64)> + Clone,
        purpose: Purpose,
        schema: &mut Schema,
    ) -> Result<(), InputError> {
        if purpose == Purpose::Learning {
            return self.encoder.encode_numbers(cells, schema, &mut self.row);
        }
        cells.for_each(|(at, value)| self.encoder.push(Name::Index(at), Value::Number(value)));
        self.encoder.push_zero_codes(schema);
        self.finish(purpose, schema)
    }
}

impl Table<'_> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense { rows, .. } | Self::Frame { rows, .. } => *rows,
            Self::Sparse { starts, .. } => starts.len().saturating_sub(1),
        }
    }

    /// The first values of each column that `schema` does not know, if it is a frame.
    pub fn samples(&self, categorical: &[String], schema: &Schema) -> Vec<Sample> {
        let Self::Frame { columns, rows } = self else { return Vec::new() };
        let sample = |(name, column): &(&str, Column<'_>)| {
            let mut sample = Sample::new(name, categorical.iter().any(|known| known == name));
            (0..Sample::ROWS.min(*rows))
                .for_each(|at| column.with(at, |value| sample.add(value.value())));
            sample
        };
        columns.iter().filter(|(name, _)| *rows > 0 && !schema.knows(name)).map(sample).collect()
    }

    pub fn column(&self, wanted: &str) -> Option<&Column<'_>> {
        let Self::Frame { columns, .. } = self else { return None };
        columns.iter().find(|(name, _)| *name == wanted).map(|(_, column)| column)
    }

    /// A quick test that no row can be refused. One that fails it may still be fine.
    pub fn is_surely_usable(&self, schema: &Schema) -> bool {
        match self {
            Self::Dense { values, .. } | Self::Sparse { values, .. } => !has_infinity(values),
            Self::Frame { columns, .. } => {
                schema.calendar_columns().next().is_none()
                    && columns.iter().all(|(name, column)| column.is_surely_usable(name, schema))
            }
        }
    }

    /// Hands each of `rows` to `take`, with its position.
    #[inline]
    pub fn encode(
        &self,
        rows: impl Iterator<Item = usize>,
        purpose: Purpose,
        times: Option<&[Option<Time>]>,
        (encoder, schema): (&mut Encoder, &mut Schema),
        mut take: impl FnMut(usize, Row<'_>, Option<Time>),
    ) -> PyResult<()> {
        let mut maker = RowMaker { encoder, row: RowBuf::default() };
        // Zeros can be passed over, but in a column of codes, where 0 is a category.
        let keeps_zeros: Vec<bool> = match self {
            Self::Frame { columns, .. } => {
                columns.iter().map(|(name, _)| !schema.is_numeric(name)).collect()
            }
            _ => vec![schema.has_columns()],
        };
        let mut present = Vec::new();
        maker.encoder.clear();
        for position in rows {
            if let Some(time) = times.and_then(|times| times[position]) {
                maker.encoder.push_time(time);
            }
            let encoded = match self {
                Self::Dense { width, values, .. } => {
                    let values = &values[position * width..][..*width];
                    let present = compact(values, keeps_zeros[0], &mut present);
                    let cells = present.iter().map(|&index| (index as u64, values[index]));
                    maker.of_numbers(cells, purpose, schema)
                }
                Self::Sparse { starts, indices, values } => {
                    let span = starts[position] as usize..starts[position + 1] as usize;
                    let cells = indices.get(span.clone()).zip(values.get(span));
                    let (indices, values) =
                        cells.ok_or_else(|| value_error("the sparse matrix is malformed"))?;
                    let cells = indices.iter().zip(values).map(|(&i, &value)| (i as u64, value));
                    maker.of_numbers(cells, purpose, schema)
                }
                Self::Frame { columns, .. } => {
                    for ((name, column), &keeps_zeros) in columns.iter().zip(&keeps_zeros) {
                        if keeps_zeros
                            || !matches!(column, Column::Numbers(v) if v[position] == 0.0)
                        {
                            column.with(position, |value| {
                                value.push(Name::Text(name), maker.encoder)
                            });
                        }
                    }
                    maker.finish(purpose, schema)
                }
            };
            encoded.map_err(|error| at_row(position, error))?;
            take(position, maker.row.as_row(), maker.encoder.last_time());
        }
        Ok(())
    }
}

/// The positions of the values that count, found with no branch to mispredict.
#[inline]
fn compact<'a>(values: &[f64], keeps_zeros: bool, positions: &'a mut Vec<usize>) -> &'a [usize] {
    positions.resize(values.len(), 0);
    let mut count = 0;
    for (position, &value) in values.iter().enumerate() {
        positions[count] = position;
        count += usize::from(keeps_zeros | (value != 0.0));
    }
    &positions[..count]
}
