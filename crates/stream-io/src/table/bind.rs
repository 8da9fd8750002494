//! Matches the columns of an input to the options and to the schema, by name.

use stream_core::{Arrival, message};

use super::headings::{LABEL_NAMES, Shape, choices, find, rename_repeats};
use super::outcomes::{are_outcomes, bind_outcomes};
use crate::context::Context;
use crate::error::{InputError, Result, quote};
use crate::kind::Kind;
use crate::schema::Key;
use crate::survey::Heading;
use crate::{Labels, Schema};

/// The position in the schema of each heading and then of each partition column, unless it is
/// passed over.
pub(crate) fn bind(
    mut headings: Vec<Heading>,
    shape: Shape,
    context: &mut Context<'_>,
) -> Result<Vec<Option<usize>>> {
    rename_repeats(&mut headings, &mut context.schema.warnings);
    context.partition.add_to(&mut headings, context.schema);
    context.schema.is_bound = true;
    if are_outcomes(&headings, shape, context) {
        return bind_outcomes(&headings, shape, context);
    }
    context.refuse_untaken_missing_words()?;
    let is_trained = context.schema.feature_count() > 0 || !context.schema.columns.is_empty();
    let has_columns = context.schema.columns.iter().any(|column| column.kind.is_feature());
    let joins = context.options.join || context.schema.arrival() == Arrival::ById;
    context.schema.replace_kind(Kind::JoinId, Kind::Id);
    let may_wait = may_lack_labels(&headings, joins, context);
    let (mut declared, absent) = declared_kinds(&headings, (shape, may_wait), context)?;
    if context.options.labels != Labels::None {
        choose_label(&headings, &mut declared, (shape, may_wait), (is_trained, joins), context)?;
    }
    if !context.options.only.is_empty() && headings.len() > 1 {
        let kept: Vec<_> = context.options.only.iter().map(|name| find(&headings, name)).collect();
        for at in (0..headings.len()).filter(|&at| !kept.contains(&Some(at))) {
            declared[at].get_or_insert(Kind::Dropped);
        }
    }
    if is_trained {
        check_match(&headings, shape, joins, context)?;
    }
    let Context { options, schema, .. } = context;
    let (mut positions, mut unknown, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for (heading, declared) in headings.iter().zip(declared) {
        let Heading { name, kind, .. } = heading;
        let key = Key::named(name.as_bytes());
        if let Some(kind) = declared {
            schema.declare(name, kind)?;
        } else if schema.columns.position(name.as_bytes()).is_none() {
            if schema.has_feature(name) {
                schema.columns.add(name, Kind::Numeric);
            } else if has_columns && shape == Shape::Fixed && matches!(key, Key::Name(_)) {
                unknown.extend(kind.is_feature().then_some(&**name));
            } else {
                schema.add_surveyed(heading);
                doubts.extend(heading.warning());
            }
        }
        let position = schema.columns.position(name.as_bytes());
        position.into_iter().for_each(|at| schema.take_date_order(at, heading));
        positions.push(position);
    }
    absent.into_iter().try_for_each(|(name, kind)| schema.declare(name, kind))?;
    if has_columns
        && options.labels == Labels::Required
        && schema.feature_columns().next().is_none()
    {
        return Err(InputError::new(message!(
            "{--drop} would leave the model none of its columns; to give it labels alone, leave \
             that option out and give a table of ids and labels"
        )));
    }
    if !is_trained {
        let surveys = positions.iter().zip(&headings);
        let warning = schema.find_clock(surveys.filter_map(|(at, h)| at.zip(h.survey.as_ref())));
        schema.warnings.extend(warning);
    }
    if options.label_time.is_some() && schema.time_column().is_none() {
        return Err(InputError::new(message!(
            "{--label-time} needs a clock; name the column of row times with {--time}"
        )));
    }
    match schema.fault_in_crosses(&options.cross) {
        Some(fault) if shape == Shape::Fixed => return Err(InputError::new(fault)),
        fault => {
            schema.warnings.extend(fault.map(|fault| message!("in the first rows, {}", fault)))
        }
    }
    if joins {
        schema.replace_kind(Kind::Id, Kind::JoinId);
        if schema.id_column().is_none() {
            let message = message!(
                "{--join} needs ids to match labels to rows; name their column with {--id}"
            );
            return Err(InputError::new(message));
        }
    }
    if options.outcomes.is_some() && schema.id_column().is_none() {
        return Err(InputError::new(message!(
            "{--labels} needs ids to match outcomes to rows; name their column with {--id}"
        )));
    }
    schema.warnings.extend(Schema::warning_of_untrained(unknown));
    schema.warnings.extend(doubts.into_iter().take(10));
    Ok(positions)
}

/// Whether the rows' labels can come later by id, so that they need no column. A new model must be
/// told so, as the name may be a slip.
fn may_lack_labels(headings: &[Heading], joins: bool, context: &Context<'_>) -> bool {
    let Context { options, schema, .. } = context;
    let id = options.id.as_deref().or(schema.id_column());
    let known = schema.label_column();
    let is_known = known.is_some() && options.label.as_deref().is_none_or(|it| Some(it) == known);
    let has_ids = id.is_some_and(|id| find(headings, id).is_some());
    options.outcomes.is_some() || (has_ids && (is_known || (joins && options.label.is_some())))
}

/// The kind that the options give each heading, and the columns that they name and only labels have.
type Declared<'a> = (Vec<Option<Kind>>, Vec<(&'a str, Kind)>);

fn declared_kinds<'a>(
    headings: &[Heading],
    (shape, may_wait): (Shape, bool),
    context: &mut Context<'a>,
) -> Result<Declared<'a>> {
    let (mut kinds, mut absent) = (vec![None; headings.len()], Vec::new());
    let label = context.options.label.as_deref().or(context.schema.label_column());
    let has_labels =
        context.options.outcomes.is_none() && label.is_some_and(|it| find(headings, it).is_some());
    for (name, kind) in context.options.declared_columns() {
        let is_known = context.schema.columns.position(name.as_bytes()).is_some();
        if kind.sole_option().is_some() {
            // The option takes the place of the column that the model remembers.
            context.schema.replace_kind(kind, Kind::Dropped);
        }
        let absence = || format!("there is no column {}", quote(name));
        match find(headings, name) {
            Some(at) => {
                let earlier = kinds[at].replace(kind).and_then(Kind::sole_option);
                if let Some((one, other)) = earlier.zip(kind.sole_option()) {
                    let message = message!("it can be only one of {} and {}", other, one);
                    return Err(InputError::new(message).in_column(name));
                }
            }
            None if matches!(kind, Kind::Label | Kind::LabelTime) && may_wait && !has_labels => {
                absent.push((name, kind));
            }
            None if matches!(kind, Kind::Label | Kind::LabelTime)
                && context.options.labels != Labels::Required => {}
            None if kind == Kind::Dropped && is_known => context.schema.declare(name, kind)?,
            None if shape != Shape::Fixed => {
                let choices = choices(headings, name);
                // Events begin with rows, and their labels may be a long way off.
                if !(kind == Kind::Label && context.options.join) {
                    context.schema.warnings.push(message!(
                        "{} in the first rows; {}",
                        absence(),
                        choices
                    ));
                }
                if !matches!(kind, Kind::Categorical) {
                    context.schema.declare(name, kind)?;
                }
            }
            None => {
                return Err(InputError::new(format!("{}; {}", absence(), choices(headings, name))));
            }
        }
    }
    Ok((kinds, absent))
}

fn choose_label(
    headings: &[Heading],
    declared: &mut [Option<Kind>],
    (shape, may_wait): (Shape, bool),
    (is_trained, joins): (bool, bool),
    context: &mut Context<'_>,
) -> Result<()> {
    let Context { options, schema, partition } = context;
    let is_required = options.labels == Labels::Required && !may_wait;
    if options.label.is_some() {
        return Ok(());
    }
    let known = schema.columns.of_kind(Kind::Label).next();
    if let Some(name) = known {
        if is_required && !headings.iter().any(|heading| heading.name == name) {
            let message = message!(
                "the model's label column {} is missing; add or rename it. Rows whose labels come \
                 later need an {--id}",
                quote(name)
            );
            if shape == Shape::Fixed {
                return Err(InputError::new(message));
            }
            schema.warnings.extend((!joins).then_some(message));
        }
        return Ok(());
    }
    let mut free = (0..headings.len()).filter(|&at| {
        matches!(declared[at], None | Some(Kind::Categorical))
            && !matches!(headings[at].kind, Kind::Dropped | Kind::Date | Kind::TimeOfDay)
            && !schema.has_feature(&headings[at].name)
            && (schema.columns.position(headings[at].name.as_bytes()))
                .is_none_or(|known| schema.columns[known].kind.sole_option().is_none())
    });
    let named = LABEL_NAMES
        .iter()
        .find_map(|name| free.clone().find(|&at| headings[at].name.eq_ignore_ascii_case(name)));
    if joins && named.is_none() && shape != Shape::Fixed {
        schema.warnings.push(message!(
            "no label is among the first rows; its key is taken to be {}, unless {--label} names \
             another",
            quote(LABEL_NAMES[0])
        ));
        return schema.declare(LABEL_NAMES[0], Kind::Label);
    }
    let last = free.rfind(|&at| match shape {
        Shape::Fixed => at < headings.len() - partition.columns.len(),
        Shape::Open { first_row_width } => at < first_row_width,
    });
    match named.or(last.filter(|_| !may_wait && (is_required || !is_trained))) {
        Some(at) => declared[at] = Some(Kind::Label),
        None if is_required && !headings.is_empty() => {
            return Err(InputError::new(message!(
                "no column is left to be the label; name it with {--label}"
            )));
        }
        None => {}
    }
    Ok(())
}

/// Refuses an input that lacks what the model was trained on.
fn check_match(
    headings: &[Heading],
    shape: Shape,
    joins: bool,
    context: &mut Context<'_>,
) -> Result<()> {
    let Context { options, schema, .. } = context;
    let names: Vec<&str> = headings.iter().map(|heading| &*heading.name).collect();
    let label = options.label.as_deref().or(schema.label_column());
    let has_labels = label.is_some_and(|label| find(headings, label).is_some());
    let is_needed = |kind| match kind {
        Kind::Weight => options.labels == Labels::Required,
        Kind::LabelTime => {
            options.labels == Labels::Required && has_labels && options.outcomes.is_none()
        }
        Kind::Id => joins || options.outcomes.is_some(),
        kind => kind == Kind::Time,
    };
    schema.warnings.extend(schema.warning_of_lost_clock(&names));
    schema.warnings.extend(schema.warning_of_lost_dates(&names));
    let Some(fault) = schema.mismatch(&names, is_needed) else { return Ok(()) };
    match shape {
        Shape::Fixed => return Err(InputError::new(fault)),
        Shape::Open { .. } => schema.warnings.push(message!("in the first rows, {}", fault)),
    }
    Ok(())
}
