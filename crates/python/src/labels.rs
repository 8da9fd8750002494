//! Python's labels and weights.

use std::ops::Range;

use driftline::Label;
use driftline::io::{InputError, Schema, Value};
use pyo3::prelude::*;

use crate::error::{at_row, value_error};
use crate::scalar::Scalar;
use crate::table::Column;

/// The class that `label` stands for, by the rules for a file, but for two that Python needs:
/// `True == 1`, and a bool names a class as `predict_one` does, whatever the classes are called.
#[inline]
pub fn resolve(label: &Scalar, schema: &mut Schema) -> Result<Option<Label>, InputError> {
    let bit = match *label {
        Scalar::Flag(flag) => flag,
        Scalar::Number(number) if number == 0.0 || number == 1.0 => number == 1.0,
        Scalar::Long(whole) => return schema.label(Value::Text(&whole.to_string())),
        _ => return schema.label(label.value()),
    };
    let is_called =
        |side, word| schema.class_name(side).is_some_and(|n| n.eq_ignore_ascii_case(word));
    if is_called(true, "false") {
        return Ok(Some(!bit));
    }
    let is_flag = matches!(label, Scalar::Flag(_));
    let names_a_class = is_flag && schema.class_name(bit).is_some();
    if names_a_class || is_called(true, "true") || is_called(false, "false") {
        return Ok(Some(bit));
    }
    let side = schema.label(Value::Number(f64::from(bit)))?;
    Ok(if is_flag { Some(bit) } else { side })
}

/// Whether the next label could add a class to the schema.
#[inline]
pub fn is_unsettled(schema: &Schema) -> bool {
    schema.class_name(true).is_none() || schema.class_name(false).is_none()
}

/// The labels of an array, all found usable before any is recorded in a model's schema.
pub struct Labels {
    pub of_row: Vec<Option<Label>>,
    /// The first row with each class, negative and positive.
    first: [Option<usize>; 2],
}

impl Labels {
    pub fn check(column: &Column<'_>, schema: &Schema) -> PyResult<Self> {
        let mut trial = schema.labels_only();
        let mut first = [None; 2];
        let mut resolve_at = |position, label: &Scalar| {
            let side = resolve(label, &mut trial).map_err(|error| at_row(position, error))?;
            if let Some(side) = side {
                first[usize::from(side)].get_or_insert(position);
            }
            PyResult::Ok(side)
        };
        // Labels are as good as random, so they are looked up and not branched on.
        let (mut of_row, mut known) = (Vec::with_capacity(column.len()), Vec::new());
        known.resize(column.code_count(), None);
        for position in 0..column.len() {
            let ask = |label: &Scalar| resolve_at(position, label);
            of_row.push(match column.code(position).map(|code| &mut known[code]) {
                Some(Some(side)) => *side,
                Some(unknown) => *unknown.insert(column.with(position, ask)?),
                None => column.with(position, ask)?,
            });
        }
        Ok(Self { of_row, first })
    }

    /// Records in `schema` the classes that first appear in `rows`.
    pub fn record(
        &self,
        rows: &Range<usize>,
        column: &Column<'_>,
        schema: &mut Schema,
    ) -> PyResult<()> {
        let mut first = self.first;
        first.sort_unstable();
        for position in first.into_iter().flatten().filter(|position| rows.contains(position)) {
            column.with(position, |label| resolve(label, schema)).map_err(value_error)?;
        }
        Ok(())
    }
}

/// A row's weight, which is 1 if it is missing.
#[inline]
pub fn weight(given: f64) -> Result<f64, String> {
    if given.is_nan() {
        Ok(1.0)
    } else if given >= 0.0 && given.is_finite() {
        Ok(given)
    } else {
        Err(format!("`{given}` is not a row weight, which is a finite number, 0 or more"))
    }
}

pub fn weights(given: &[f64]) -> PyResult<Vec<f64>> {
    let checked = |(position, &given)| weight(given).map_err(|error| at_row(position, error));
    given.iter().enumerate().map(checked).collect()
}

pub fn one_for_each_row(name: &str, length: usize, rows: usize) -> PyResult<()> {
    if length == rows {
        return Ok(());
    }
    Err(value_error(format_args!("X has {rows} rows and {name} has {length}; give one for each")))
}
