//! Where the loss of each row comes from.

use std::fmt;

use anyhow::{Context, Result, bail};
use driftline::Row;
use driftline::io::{ReadOptions, Schema, Value};
use stream_core::suggest;

use super::column::Column;
use super::comparison::Comparison;

const LOSS_NAMES: [&str; 2] = ["error", "loss"];
const PREDICTION_NAME: &str = "prediction";
const LABEL_NAME: &str = "label";

/// The columns that the user named.
pub struct Wanted {
    pub loss: Option<String>,
    pub prediction: Option<String>,
    pub label: Option<String>,
}

impl Wanted {
    fn names_a_class(&self) -> bool {
        self.prediction.is_some() || self.label.is_some()
    }

    fn classes(&self) -> [&str; 2] {
        [
            self.prediction.as_deref().unwrap_or(PREDICTION_NAME),
            self.label.as_deref().unwrap_or(LABEL_NAME),
        ]
    }

    /// Every column that may be needed. The rest can hold anything, and cost no memory.
    pub fn candidates(&self) -> Vec<String> {
        let names = match &self.loss {
            Some(name) => vec![name.as_str()],
            None if self.names_a_class() => self.classes().to_vec(),
            None => [LOSS_NAMES, self.classes()].concat(),
        };
        names.into_iter().map(str::to_owned).collect()
    }
}

pub enum Losses {
    Given(Column),
    Compared { prediction: Column, label: Column, comparison: Box<Comparison> },
}

impl Losses {
    pub fn find(wanted: &Wanted, schema: &Schema, options: &ReadOptions) -> Result<Self> {
        let names: Vec<_> = schema.column_names().collect();
        if names.is_empty() {
            bail!("the input is empty or has no columns; give a table, or one loss a line");
        }
        let require = |name: &str| {
            Column::find(name, schema).with_context(|| {
                let others = names.iter().copied().filter(|other| *other != name);
                format!("there is no column `{name}` to watch; {}", suggest(name, others))
            })
        };
        if let Some(name) = &wanted.loss {
            return require(name).map(Self::Given);
        }
        if !wanted.names_a_class() {
            // The label is the only column that LIBSVM has.
            let lone = names.iter().filter(|name| names.len() == 1 && **name != LABEL_NAME);
            if let Some(column) = lone.chain(&LOSS_NAMES).find_map(|n| Column::find(n, schema)) {
                return Ok(Self::Given(column));
            }
            if wanted.classes().iter().any(|name| Column::find(name, schema).is_none()) {
                bail!(
                    "which column holds the errors? Name it with --column, or name two to compare \
                     with --prediction and --label, or watch the features with --detector kswin"
                );
            }
        }
        let [prediction, label] = wanted.classes().map(require);
        let comparison = Box::new(Comparison::new(options, &names)?);
        Ok(Self::Compared { prediction: prediction?, label: label?, comparison })
    }

    /// The loss of a row, unless a value that it needs is missing.
    #[inline]
    pub fn of(&mut self, row: Row<'_>, schema: impl Fn() -> Schema) -> Result<Option<f64>> {
        match self {
            Self::Given(column) => column.value(row, schema).map(loss_in).transpose(),
            Self::Compared { prediction, label, comparison } => {
                let values = prediction.value(row, &schema).zip(label.value(row, &schema));
                values.map_or(Ok(None), |(predicted, actual)| comparison.loss(predicted, actual))
            }
        }
    }
}

#[inline]
fn loss_in(value: Value<'_>) -> Result<f64> {
    match value {
        Value::Number(loss) => Ok(loss),
        Value::Text("true") => Ok(1.0),
        Value::Text("false") => Ok(0.0),
        Value::Text(text) => {
            text.parse().ok().filter(|loss: &f64| loss.is_finite()).with_context(|| {
                format!(
                    "`{}` is not a loss, which is a number, `true` or `false`",
                    text.escape_debug()
                )
            })
        }
        other => bail!("{other:?} is not a loss"),
    }
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Given(column) => write!(f, "column `{}`", column.name.escape_debug()),
            Self::Compared { prediction, label, comparison } => {
                if comparison.is_of_numbers() {
                    f.write_str("the absolute error of ")?;
                }
                write!(
                    f,
                    "`{}` against `{}`",
                    prediction.name.escape_debug(),
                    label.name.escape_debug()
                )
            }
        }
    }
}
