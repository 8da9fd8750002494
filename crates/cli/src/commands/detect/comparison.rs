//! The loss of a prediction beside its label, in any task.

use anyhow::{Context, Result};
use driftline::Task;
use driftline::io::{Encoder, ReadOptions, Schema, Value};

use crate::console;

const ADVICE: &str = "the prediction and the label must spell the same two classes, unless there is \
                      --task multiclass or --task regression";

pub struct Comparison {
    /// It reads both values by the rules for a label.
    labels: Schema,
    /// `run` writes the same columns for two classes and for many, so only a third class tells.
    may_have_many_classes: bool,
}

impl Comparison {
    /// Without `--task`, the `columns` that `run` writes beside a prediction show the task.
    pub fn new(options: &ReadOptions, columns: &[&str]) -> Result<Self> {
        let has = |name| columns.iter().any(|column| column.eq_ignore_ascii_case(name));
        let mut labels = Schema::default();
        let is_open = options.task.is_none() && options.positive.is_none();
        if is_open && has("lower") && has("upper") {
            labels.set_task(Task::Regression)?;
        }
        // This is how a schema learns of --task and --positive.
        Encoder::new(options, &mut labels)?;
        let may_have_many_classes = is_open && !options.skip_bad_rows && has("probability");
        Ok(Self { labels, may_have_many_classes })
    }

    pub fn is_of_numbers(&self) -> bool {
        self.labels.task() == Task::Regression
    }

    /// The absolute error of a regression, or 1 for a wrong class; nothing if either value is missing.
    #[inline]
    pub fn loss(&mut self, predicted: Value<'_>, actual: Value<'_>) -> Result<Option<f64>> {
        if self.labels.task() == Task::Binary {
            let mut class = |value| self.labels.label(value);
            match class(actual).and_then(|actual| Ok(actual.zip(class(predicted)?))) {
                Err(_) if self.may_have_many_classes => self.take_many_classes()?,
                pair => return Ok(pair.context(ADVICE)?.map(|(a, p)| f64::from(a != p))),
            }
        }
        let actual = self.labels.label(actual)?;
        let distance = actual.zip(self.labels.label(predicted)?).map(|(a, p)| (a - p).abs());
        Ok(distance.map(|d| d.min(if self.is_of_numbers() { f64::MAX } else { 1.0 })))
    }

    #[cold]
    fn take_many_classes(&mut self) -> Result<()> {
        console::note("there are more than two classes; --task binary would refuse the third");
        self.labels = Schema::default();
        Ok(self.labels.set_task(Task::Multiclass)?)
    }
}
