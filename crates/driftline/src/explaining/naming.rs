//! From the shares of a row's parts to those of the user's own columns.

use std::collections::BTreeMap;

use stream_core::Row;
use stream_io::{Origin, Schema};

use super::reference::number_in;
use super::scorer::Parts;
use super::{ColumnValue, Effect};

pub(super) fn by_column(schema: &Schema, parts: &Parts, shares: &[f64]) -> Vec<Effect> {
    let mut columns = BTreeMap::new();
    for ((&origin, part), &share) in parts.iter().zip(shares) {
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
