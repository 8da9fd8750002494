//! Whether some rows look like those that a model has learned from. It needs no label.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use drift_detect::ChangeKind;
use eval::Answer;
use serde::Serialize;
use stream_core::RowBuf;
use stream_io::{Origin, Schema};

use super::ColumnChange;
use crate::Model;

const LEAST_ROWS: usize = 50;
/// The share of a column's values, or of the predictions, that must have moved. Two samples of the
/// same rows differ by less than half of it.
const MOVED: f64 = 0.4;

/// A sample of a run's rows beside one of the model's latest before it. Its figures are of those
/// samples, of up to 256 rows each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Familiarity {
    /// The columns that differ, the gravest first.
    pub columns: Vec<ColumnChange>,
    /// How the predictions differ, if they do.
    pub predictions: Option<ColumnChange>,
}

/// A column's value in each row of both samples. NaN is a missing one.
type Sides = [Vec<f64>; 2];

impl Familiarity {
    /// Without the predictions, which cost much more.
    pub(crate) fn of_columns(schema: &Schema, samples: [&[RowBuf]; 2]) -> Option<Self> {
        if samples.iter().any(|sample| sample.len() < LEAST_ROWS) {
            return None;
        }
        // A sparse feature is zero in nearly all rows of both samples, so it cannot have moved.
        let mut rows_with = HashMap::<u32, usize>::new();
        for row in samples.iter().copied().flatten().map(RowBuf::as_row) {
            let indices =
                row.features().iter().map(|it| it.index()).chain(row.missing().iter().copied());
            indices.for_each(|index| *rows_with.entry(index).or_default() += 1);
        }
        let least = (MOVED * samples[0].len().min(samples[1].len()) as f64) as usize;
        rows_with.retain(|&index, rows| {
            *rows >= least && matches!(schema.origin(index), Origin::Number(_))
        });
        let [mut numbers, mut categories] = <[BTreeMap<u32, Sides>; 2]>::default();
        let filled = |absent: f64| move || samples.map(|sample| vec![absent; sample.len()]);
        for (side, sample) in samples.into_iter().enumerate() {
            for (at, row) in sample.iter().map(RowBuf::as_row).enumerate() {
                let mut set = |index, value| {
                    if rows_with.contains_key(&index) {
                        numbers.entry(index).or_insert_with(filled(0.0))[side][at] = value;
                    }
                };
                row.missing().iter().for_each(|&index| set(index, f64::NAN));
                for feature in row.features().iter().filter(|it| it.season().is_none()) {
                    match feature.category_of() {
                        Some(group) => {
                            let sides = categories.entry(group).or_insert_with(filled(f64::NAN));
                            sides[side][at] = feature.index().into();
                        }
                        None => set(feature.index(), feature.value()),
                    }
                }
            }
        }
        let of_numbers = numbers.into_iter().filter_map(|(index, sides)| {
            compare(schema.column_of(Origin::Number(index)), sides, false)
        });
        let of_categories = categories.into_iter().filter_map(|(group, sides)| {
            compare(schema.column_of_group(Some(group))?.to_owned(), sides, true)
        });
        let mut columns: Vec<_> = of_numbers.chain(of_categories).collect();
        columns.sort_by(|a, b| b.gravity().total_cmp(&a.gravity()));
        Some(Self { columns, predictions: None })
    }

    /// One for each column that has lost its values.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let emptied = self.columns.iter().filter(|own| own.has_lost_values());
        emptied.map(|own| format!("beside the rows that the model learned from, {own}"))
    }

    pub(crate) fn of(model: &Model, samples: [&[RowBuf]; 2], is_batch: bool) -> Option<Self> {
        let Self { columns, .. } = Self::of_columns(&model.schema, samples)?;
        let gist = |row: &RowBuf| {
            let (model, row) = (&model.prequential, row.as_row());
            match if is_batch { model.predict_in_batch(row) } else { model.predict_next(row) } {
                Answer::Decision(own) => own.probability,
                Answer::Classes(own) => own.prediction().map_or(f64::NAN, f64::from),
                Answer::Forecast(own) => own.prediction,
            }
        };
        let answers = samples.map(|sample| sample.iter().map(gist).collect());
        let are_classes = model.task() == stream_core::Task::Multiclass;
        Some(Self { columns, predictions: compare("prediction".to_owned(), answers, are_classes) })
    }
}

fn compare(column: String, mut sides: Sides, is_categorical: bool) -> Option<ColumnChange> {
    let missing = sides.each_mut().map(|side| {
        let rows = side.len() as f64;
        side.retain(|value| !value.is_nan());
        side.sort_by(f64::total_cmp);
        1.0 - side.len() as f64 / rows
    });
    let (kind, [before, after], distance) = match (missing[1] - missing[0]).abs() {
        gap if gap >= MOVED => (ChangeKind::Missing, missing, gap),
        _ if sides.iter().any(|side| side.len() < LEAST_ROWS) => return None,
        _ if is_categorical => {
            let distance = moved_categories(&sides);
            (ChangeKind::Mix, [0.0, distance], distance)
        }
        _ => {
            let means = sides.each_ref().map(|side| side.iter().sum::<f64>() / side.len() as f64);
            (ChangeKind::Mean, means, kolmogorov_smirnov(&sides))
        }
    };
    let (category, until_row, rows) = Default::default();
    (distance >= MOVED).then_some(ColumnChange {
        column,
        kind,
        category,
        before,
        after,
        until_row,
        rows,
        distance,
    })
}

fn share_up_to(sorted: &[f64], is_within: impl Fn(f64) -> bool) -> f64 {
    sorted.partition_point(|&value| is_within(value)) as f64 / sorted.len() as f64
}

fn kolmogorov_smirnov(sides: &Sides) -> f64 {
    let gap = |&limit: &f64| {
        // Rounding is no difference.
        let limit = limit + 1e-5 * limit.abs();
        let [before, after] = sides.each_ref().map(|side| share_up_to(side, |it| it <= limit));
        (after - before).abs()
    };
    sides.iter().flatten().map(gap).fold(0.0, f64::max)
}

/// The total variation distance, with the categories that are rare in both samples taken as one.
fn moved_categories(sides: &Sides) -> f64 {
    let repeated = sides.iter().flat_map(|side| side.chunk_by(|a, b| a == b));
    let common: BTreeSet<_> =
        repeated.filter(|run| run.len() > 3).map(|run| run[0] as u32).collect();
    let gap = |&category: &u32| {
        let share = |side: &Vec<f64>| {
            let category = f64::from(category);
            share_up_to(side, |it| it <= category) - share_up_to(side, |it| it < category)
        };
        share(&sides[1]) - share(&sides[0])
    };
    let gaps: Vec<_> = common.iter().map(gap).collect();
    0.5 * (gaps.iter().map(|gap| gap.abs()).sum::<f64>() + gaps.iter().sum::<f64>().abs())
}
