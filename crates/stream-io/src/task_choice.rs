//! Settles the task of an input that has just been opened.

use stream_core::{Message, Task, message};

use crate::error::Result;
use crate::formats::Rows;
use crate::label_survey::LabelSurvey;
use crate::schema::too_many_classes;
use crate::{Labels, ReadOptions, Schema};

pub(crate) struct TaskChoice {
    /// The task in words, with the reason for it if it was inferred.
    pub(crate) note: Message,
    /// What lets the reading go on past bad rows, and with the same task.
    pub(crate) skip_options: Message,
}

pub(crate) fn choose(
    tables: &mut [&mut Box<dyn Rows>],
    options: &ReadOptions,
    schema: &mut Schema,
) -> Result<TaskChoice> {
    let mut choice =
        TaskChoice { note: schema.task().into(), skip_options: message!("{--skip-bad-rows}") };
    let is_open = options.infers_task && options.task.is_none() && !schema.has_labels();
    let needs_classes = schema.task() == Task::Multiclass && schema.class_names().len() <= 1;
    if options.labels != Labels::Required || !(is_open || needs_classes) {
        return Ok(choice);
    }
    let mut survey = LabelSurvey::default();
    tables.iter_mut().for_each(|rows| rows.survey_labels(schema, &mut survey));
    let label = schema.label_column().map(str::to_owned);
    survey.is_nominal |= label.as_ref().is_some_and(|label| options.categorical.contains(label));
    let (task, reason) = survey.task();
    if is_open && options.skip_bad_rows && task != Task::Binary {
        schema.warnings.push(message!(
            "{}, but {--skip-bad-rows} without {--task} learns two values and skips the rest; add \
             {--task {}}",
            reason,
            task
        ));
    } else if is_open {
        schema.set_task(task)?;
        choice.note = message!("{}, as {}; {--task} overrules that", task, reason);
        if task != Task::Binary {
            choice.skip_options = message!("{--task {}} with {--skip-bad-rows}", task);
        }
    }
    if schema.task() == Task::Multiclass {
        if survey.has_too_many_classes() {
            return Err(label.iter().fold(too_many_classes(), |error, name| error.in_column(name)));
        }
        // It gets its number before any row, so that the number never depends on the rows.
        options
            .default_label
            .iter()
            .try_for_each(|text| schema.label_meant_by(text, None).map(drop))?;
    }
    Ok(choice)
}
