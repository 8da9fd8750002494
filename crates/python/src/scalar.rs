//! Python's values as the names and values of a row.

use driftline::Time;
use driftline::io::{Encoder, Name, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyMapping, PyString};

/// A value that can be read without the GIL.
pub enum Scalar {
    Number(f64),
    /// A whole number that an `f64` would round.
    Long(i128),
    Text(PyBackedStr),
    Flag(bool),
    Time(Time),
    /// A date such as 9999-12-31, as a file would have it.
    Placeholder(&'static str),
    Missing,
}

impl Scalar {
    #[inline]
    pub fn of(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(number) = value.cast_exact::<PyFloat>() {
            return Ok(Self::Number(number.value()));
        }
        if let Ok(flag) = value.cast_exact::<PyBool>() {
            return Ok(Self::Flag(flag.is_true()));
        }
        Self::of_rarer(value)
    }

    fn of_rarer(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if value.is_instance_of::<PyString>() {
            value.extract().map(Self::Text)
        } else if value.is_instance_of::<PyInt>() {
            Ok(match value.extract::<i64>() {
                Ok(whole) if whole.unsigned_abs() <= 1 << 53 => Self::Number(whole as f64),
                _ => value.extract().map_or_else(
                    |_| Self::Number(value.extract().unwrap_or(f64::INFINITY)),
                    Self::Long,
                ),
            })
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Ok(Self::Number(number.value()))
        } else if value.is_none() {
            Ok(Self::Missing)
        } else {
            Self::of(&PLAIN.import(value.py(), "driftline._values", "plain")?.call1((value,))?)
        }
    }

    #[inline]
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Long(whole) => Value::Number(*whole as f64),
            Self::Text(text) => Value::Text(text),
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Time(time) => Value::Time(*time),
            Self::Placeholder(date) => Value::Text(date),
            Self::Missing => Value::Missing,
        }
    }

    /// Lends the value as a label, in which every digit of a whole number counts.
    #[inline]
    pub fn as_label<T>(&self, take: impl FnOnce(Value<'_>) -> T) -> T {
        match self {
            Self::Long(whole) => take(Value::Text(&whole.to_string())),
            _ => take(self.value()),
        }
    }

    /// The value as an id, spelled as a file would have it. It is empty if it is missing.
    pub fn id(&self) -> String {
        match self {
            Self::Number(number) if !number.is_nan() => number.to_string(),
            Self::Long(whole) => whole.to_string(),
            Self::Text(text) => text.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Time(time) => time.to_string(),
            Self::Placeholder(date) => (*date).to_owned(),
            Self::Number(_) | Self::Missing => String::new(),
        }
    }

    #[inline]
    pub fn push(&self, name: Name<'_>, encoder: &mut Encoder) {
        match self {
            Self::Long(whole) => encoder.push_whole(name, *whole),
            _ => encoder.push(name, self.value()),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Scalar {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::of(&value)
    }
}

/// Adds the items of a mapping to the encoder's open row.
#[inline]
pub fn push_row(row: &Bound<'_, PyAny>, encoder: &mut Encoder) -> PyResult<()> {
    if let Ok(dict) = row.cast::<PyDict>() {
        return dict.iter().try_for_each(|(key, value)| push_item(&key, &value, encoder));
    }
    // A pandas Series has `items` and is no mapping.
    if row.cast::<PyMapping>().is_err() && !row.hasattr("items")? {
        let message = format!("a row must be a dict, not {}", row.get_type().name()?);
        return Err(PyTypeError::new_err(message));
    }
    row.call_method0("items")?.try_iter()?.try_for_each(|item| {
        let (key, value) = item?.extract()?;
        push_item(&key, &value, encoder)
    })
}

#[inline]
fn push_item(
    key: &Bound<'_, PyAny>,
    value: &Bound<'_, PyAny>,
    encoder: &mut Encoder,
) -> PyResult<()> {
    let value = Scalar::of(value).map_err(|error| in_column(key, error))?;
    if let Ok(text) = key.cast_exact::<PyString>() {
        value.push(Name::Text(text.to_str()?), encoder);
    } else if let Some(index) = key.cast_exact::<PyInt>().ok().and_then(|int| int.extract().ok()) {
        value.push(Name::Index(index), encoder);
    } else {
        value.push(Name::Text(key.str()?.to_str()?), encoder);
    }
    Ok(())
}

#[cold]
fn in_column(key: &Bound<'_, PyAny>, error: PyErr) -> PyErr {
    if !error.is_instance_of::<PyTypeError>(key.py()) {
        return error;
    }
    PyTypeError::new_err(format!("column `{key}`: {}", error.value(key.py())))
}
