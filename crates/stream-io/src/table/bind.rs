//! Matches the columns of an input to the options and to the schema, by name.

use std::collections::HashSet;

use stream_core::{Arrival, Message, message, suggest};

use crate::context::Context;
use crate::error::{InputError, Result, list, printable, quote};
use crate::kind::Kind;
use crate::schema::Key;
use crate::survey::Heading;
use crate::{Labels, Schema};

/// The names that mark a label column, the surest first.
pub(crate) const LABEL_NAMES: [&str; 5] = ["label", "_label", "class", "target", "y"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// Every row has these columns.
    Fixed,
    /// Rows name their own columns, and later rows may have others.
    Open { first_row_width: usize },
}

/// The position in the schema of each heading and then of each partition column, unless it is
/// passed over.
pub(crate) fn bind(
    mut headings: Vec<Heading>,
    shape: Shape,
    context: &mut Context<'_>,
) -> Result<Vec<Option<usize>>> {
    context.refuse_untaken_missing_words()?;
    rename_repeats(&mut headings, &mut context.schema.warnings);
    context.partition.add_to(&mut headings, context.schema);
    let is_trained = context.schema.feature_count() > 0 || !context.schema.columns.is_empty();
    let has_columns = context.schema.columns.iter().any(|column| column.kind.is_feature());
    let joins = context.options.join || context.schema.arrival() == Arrival::ById;
    context.schema.replace_kind(Kind::JoinId, Kind::Id);
    let mut declared = declared_kinds(&headings, shape, context)?;
    if context.options.labels != Labels::None {
        choose_label(&headings, &mut declared, shape, (is_trained, joins), context)?;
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
    schema.warnings.extend(Schema::warning_of_untrained(unknown));
    schema.warnings.extend(doubts.into_iter().take(10));
    Ok(positions)
}

fn rename_repeats(headings: &mut [Heading], warnings: &mut Vec<Message>) {
    let mut taken = HashSet::new();
    let mut renamed = Vec::new();
    for (position, heading) in headings.iter_mut().enumerate() {
        while !taken.insert(heading.name.clone()) {
            heading.name = format!("{}.{position}", heading.name);
            renamed.push(heading.name.clone());
        }
    }
    if !renamed.is_empty() {
        let names = list(renamed.iter().map(String::as_str));
        warnings.push(message!("some column names are repeated; the later ones are now {}", names));
    }
}

fn find(headings: &[Heading], name: &str) -> Option<usize> {
    let lower = name.to_lowercase();
    let exact = headings.iter().position(|heading| heading.name == name);
    exact.or_else(|| headings.iter().position(|heading| heading.name.to_lowercase() == lower))
}

fn choices(headings: &[Heading], name: &str) -> String {
    let names: Vec<String> = headings.iter().map(|h| printable(h.name.as_bytes())).collect();
    suggest(name, names.iter().map(String::as_str))
}

/// The kind that the options give each heading.
fn declared_kinds(
    headings: &[Heading],
    shape: Shape,
    context: &mut Context<'_>,
) -> Result<Vec<Option<Kind>>> {
    let mut kinds = vec![None; headings.len()];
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
    Ok(kinds)
}

fn choose_label(
    headings: &[Heading],
    declared: &mut [Option<Kind>],
    shape: Shape,
    (is_trained, joins): (bool, bool),
    context: &mut Context<'_>,
) -> Result<()> {
    let Context { options, schema, partition } = context;
    let is_required = options.labels == Labels::Required;
    if options.label.is_some() {
        return Ok(());
    }
    let known = schema.columns.of_kind(Kind::Label).next();
    if let Some(name) = known {
        if is_required && !headings.iter().any(|heading| heading.name == name) {
            let message = message!(
                "the model's label column {} is missing; add it, or name another with {--label}",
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
    match named.or(last.filter(|_| is_required || !is_trained)) {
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
    let is_needed = |kind| match kind {
        Kind::Weight | Kind::LabelTime => options.labels == Labels::Required,
        Kind::Id => joins,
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
