//! The columns of a table of outcomes: an id, a label, and perhaps the label's time.

use stream_core::{Arrival, message};

use super::headings::{LABEL_NAMES, Shape, choices, find};
use crate::Labels;
use crate::context::Context;
use crate::error::{InputError, Result, list, quote};
use crate::kind::Kind;
use crate::raw_rows::Taking;
use crate::survey::Heading;

/// Whether these are known to be such columns, or have a model's id and label and none of its
/// features. The first events of a join may be labels, though rows follow.
pub(super) fn are_outcomes(headings: &[Heading], shape: Shape, context: &Context<'_>) -> bool {
    let Context { options, schema, .. } = context;
    let has = |name: Option<&str>| name.is_some_and(|name| find(headings, name).is_some());
    let joins = options.join || schema.arrival() == Arrival::ById;
    schema.raw_rows.taking == Taking::Outcomes
        || (options.labels == Labels::Required
            && options.outcomes.is_none()
            && (shape == Shape::Fixed || !joins)
            && has(options.id.as_deref().or(schema.id_column()))
            && has(options.label.as_deref().or(schema.label_column()).or(Some(LABEL_NAMES[0])))
            && schema.feature_columns().next().is_some()
            && !schema.feature_columns().any(|name| has(Some(name))))
}

/// The position in the schema of each of those three among the headings.
pub(super) fn bind_outcomes(
    headings: &[Heading],
    shape: Shape,
    Context { options, schema, .. }: &mut Context<'_>,
) -> Result<Vec<Option<usize>>> {
    schema.raw_rows.taking = Taking::Outcomes;
    let named = |name: &str, what: &str| {
        find(headings, name).ok_or_else(|| {
            let choices = choices(headings, name);
            InputError::new(format!("there is no column {} for {what}; {choices}", quote(name)))
        })
    };
    let id = options.id.as_deref().or(schema.id_column()).unwrap_or_default();
    let id = named(id, "the rows' ids")?;
    let time_kind = if schema.arrival() == Arrival::ById { Kind::Time } else { Kind::LabelTime };
    let time = match &options.label_time {
        Some(name) if schema.feature_count() == 0 => Some(named(name, "the labels' times")?),
        Some(name) => find(headings, name),
        None => schema.columns.of_kind(time_kind).find_map(|name| find(headings, name)),
    };
    let mut free = (0..headings.len()).filter(|&at| at != id && Some(at) != time);
    let usual = LABEL_NAMES.iter().find_map(|it| find(headings, it)).filter(|&at| at != id);
    let label = match options.label.as_deref().or(schema.label_column()) {
        Some(name) => named(name, "the labels")?,
        None => usual.or(free.clone().rfind(|&at| headings[at].kind != Kind::Date)).ok_or_else(
            || {
                InputError::new(message!(
                    "no column is left to be the label; name it with {--label}"
                ))
            },
        )?,
    };
    if time.is_none() && schema.time_column().is_some() {
        let is_date =
            |&at: &usize| headings[at].kind == Kind::Date && !schema.knows(&headings[at].name);
        let dates = list(free.by_ref().filter(is_date).map(|at| &*headings[at].name));
        if !dates.is_empty() {
            return Err(InputError::new(message!(
                "the outcomes have dates, in {}; name the column that says when each became known \
                 with {--label-time}, or leave such columns out of the table",
                dates
            )));
        }
    }
    let mut positions = vec![None; headings.len()];
    let id_kind = if time_kind == Kind::Time { Kind::JoinId } else { Kind::Id };
    for (at, kind) in [(Some(id), id_kind), (Some(label), Kind::Label), (time, time_kind)] {
        let Some(heading) = at.map(|at| &headings[at]) else { continue };
        // Rows that name their own columns are matched by those very names.
        let is_it = |name: &&str| shape == Shape::Fixed && name.eq_ignore_ascii_case(&heading.name);
        let name = schema.columns.of_kind(kind).find(is_it).unwrap_or(&heading.name).to_owned();
        if schema.feature_count() > 0 && schema.has_feature(&name) && kind != Kind::Time {
            let fault = "the model has learned from it, so it cannot be a column of the outcomes";
            return Err(InputError::new(fault).in_column(name));
        }
        schema.replace_kind(kind, Kind::Dropped);
        schema.declare(&name, kind)?;
        let position = schema.columns.position(name.as_bytes());
        position.into_iter().for_each(|position| schema.take_date_order(position, heading));
        at.into_iter().for_each(|at| positions[at] = position);
    }
    Ok(positions)
}
