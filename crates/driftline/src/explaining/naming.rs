//! From the shares of a row's parts to those of the user's own columns.

use std::collections::BTreeMap;

use featurizer::Meaning;
use stream_core::{Measure, Row};
use stream_io::{Origin, Schema};

use super::reference::number_in;
use super::scorer::{Part, Parts, Scorer};
use super::{ColumnValue, Effect};

pub(super) fn by_column(scorer: Scorer<'_>, parts: &Parts, shares: &[f64]) -> Vec<Effect> {
    let (schema, mut columns) = (scorer.schema, BTreeMap::new());
    for ((&kind, part), &share) in parts.iter().zip(shares) {
        let origin = match kind {
            Part::Own(origin) => origin,
            Part::Activity(measure) => {
                credit_activity(&mut columns, scorer, measure, part.as_row(), share);
                continue;
            }
        };
        if let Origin::Cross(first, second) = origin {
            for side in [first, second] {
                effect_of(&mut columns, schema, Origin::Column(side)).effect += share / 2.0;
            }
            continue;
        }
        let date = match origin {
            Origin::Number(index) => schema.column_of_distance(index).map(Origin::Column),
            _ => None,
        };
        let column = effect_of(&mut columns, schema, date.unwrap_or(origin));
        column.effect += share;
        match origin {
            Origin::Word(_, index) => column.words.extend(schema.value_of(index).zip(Some(share))),
            // A date's distance comes first, and its calendar is added to it.
            _ => match (&mut column.value, value_in(schema, origin, part.as_row())) {
                (value, ColumnValue::Number(days)) if date.is_some() => {
                    *value = ColumnValue::Text(format!("days={}", (100.0 * days).round() / 100.0));
                }
                (ColumnValue::Text(days), ColumnValue::Text(rest)) => *days += &format!(" {rest}"),
                (value, found) => *value = found,
            },
        }
    }
    let mut effects: Vec<Effect> = columns.into_values().collect();
    for Effect { value, words, .. } in effects.iter_mut().filter(|own| !own.words.is_empty()) {
        words.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        *value = ColumnValue::Text(words.iter().map(|own| &*own.0).collect::<Vec<_>>().join(" "));
    }
    effects.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    effects
}

/// A measure belongs to its entity's column, which also tells it. An amount's column gets half.
fn credit_activity(
    columns: &mut BTreeMap<String, Effect>,
    scorer: Scorer<'_>,
    measure: Measure,
    part: Row<'_>,
    mut share: f64,
) {
    let level = measure.level_in(part.activity());
    let Some((entity, meaning)) = scorer.model.activity().meaning(measure, level) else { return };
    if let Meaning::Amount(amount, _) = meaning
        && let Some(origin) = scorer.origin_of(amount)
    {
        share /= 2.0;
        effect_of(columns, scorer.schema, origin).effect += share;
    }
    let Some(origin) = scorer.origin_of(entity) else { return };
    let own = effect_of(columns, scorer.schema, origin);
    own.effect += share;
    let name = match &own.value {
        ColumnValue::Number(number) if level > 0 => number.to_string(),
        ColumnValue::Text(text) if level > 0 => text.clone(),
        _ => return,
    };
    own.value = ColumnValue::Text(format!("{name}; {}", scorer.reading(meaning)));
}

fn effect_of<'a>(
    columns: &'a mut BTreeMap<String, Effect>,
    schema: &Schema,
    origin: Origin,
) -> &'a mut Effect {
    columns.entry(schema.column_of(origin)).or_insert_with_key(|column| Effect {
        column: column.clone(),
        value: ColumnValue::Missing,
        effect: 0.0,
        words: Vec::new(),
    })
}

fn value_in(schema: &Schema, origin: Origin, part: Row<'_>) -> ColumnValue {
    let value = match origin {
        Origin::Number(_) => Some(number_in(part)).filter(|n| !n.is_nan()).map(ColumnValue::Number),
        _ => (part.features().iter().filter_map(|feature| schema.value_of(feature.index())))
            .reduce(|all, more| format!("{all} {more}"))
            .map(ColumnValue::Text),
    };
    value.unwrap_or(ColumnValue::Missing)
}
