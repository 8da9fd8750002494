//! The segments in which a model does badly, by the names of their columns.

use std::fmt;

use eval::{Review, Summary, WeakSegment, Weakness, Where};
use report::words::count;
use serde::Serialize;
use stream_core::Task;
use stream_io::Schema;

use super::figures::{against_baseline, rounded, share};
use super::lines::quoted;

const MOST: usize = 10;

/// Some rows on which the model loses to its baseline, has no skill or is biased, beyond chance. It
/// displays as a sentence. The first 512 labelled rows are in no segment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Segment {
    /// The column that picks them out.
    pub column: String,
    /// Its value, if it is categorical.
    pub category: Option<String>,
    /// Its least value, if it is numeric and they have one. With none of these three, it is missing.
    pub from: Option<f64>,
    /// The first value above theirs.
    pub below: Option<f64>,
    /// What is wrong.
    pub weakness: Weakness,
    /// How many have had a label.
    pub rows: u64,
    /// The model's log loss on them in binary classification, and otherwise its error or its MAE.
    pub loss: f64,
    /// That of the constant, or of the better baseline.
    pub baseline_loss: f64,
    /// Their mean probability or forecast. Multiclass has none.
    pub mean_prediction: Option<f64>,
    /// Their label rate, or their mean label.
    pub mean_label: Option<f64>,
    #[serde(skip)]
    task: Task,
}

impl Segment {
    pub(super) fn all(review: &Review, schema: &Schema, summary: &Summary) -> Vec<Self> {
        let task = summary.task();
        let name = |WeakSegment { place, weakness, sums, .. }| {
            let of_number = |index| match schema.origin(index) {
                origin @ stream_io::Origin::Number(_) => schema.column_of(origin),
                _ => schema.feature_name(index),
            };
            let (column, category, ends) = match place {
                Where::Category(index, group) => {
                    let column = schema.column_of_group(Some(group))?.to_owned();
                    (column, Some(schema.value_of(index)?), [f64::NAN; 2])
                }
                Where::Range(index, ends) => (of_number(index), None, ends),
                Where::Missing(index) => (of_number(index), None, [f64::NAN; 2]),
            };
            let [from, below] = ends.map(|end| end.is_finite().then_some(end));
            let [loss, baseline_loss] = sums.losses(task, label_rate(summary));
            let [mean_prediction, mean_label] = [sums.predictions, sums.labels]
                .map(|sum| (task != Task::Multiclass).then(|| sum / sums.rows));
            Some(Self {
                column,
                category,
                from,
                below,
                weakness,
                rows: sums.rows as u64,
                loss,
                baseline_loss,
                mean_prediction,
                mean_label,
                task,
            })
        };
        review.weak_segments().into_iter().filter_map(name).take(MOST).collect()
    }

    /// Such as `` `town` is `Ayr` ``.
    pub(super) fn place(&self) -> String {
        let value = match (&self.category, self.from.map(rounded), self.below.map(rounded)) {
            (Some(category), ..) => quoted(category),
            (_, Some(from), Some(below)) => format!("from {from} to below {below}"),
            (_, Some(from), _) => format!("{from} or more"),
            (.., Some(below)) => format!("below {below}"),
            _ => "missing".to_owned(),
        };
        format!("{} is {value}", quoted(&self.column))
    }

    pub(super) fn fault(&self) -> String {
        let of_label = if self.task == Task::Regression { rounded } else { share };
        let losses = against_baseline(self.task, [self.loss, self.baseline_loss]);
        match self.mean_prediction.zip(self.mean_label) {
            Some((said, came)) if self.weakness == Weakness::Biased => {
                format!(
                    "it predicts {} on average, and the labels are {}",
                    of_label(said),
                    of_label(came)
                )
            }
            _ if self.weakness == Weakness::NoSkill => {
                format!("it tells one row from another far less than elsewhere: {losses}")
            }
            _ => losses,
        }
    }
}

pub(super) fn label_rate(summary: &Summary) -> f64 {
    summary.positives as f64 / summary.rows as f64
}

impl fmt::Display for Segment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "where {} ({} rows), {}", self.place(), count(self.rows), self.fault())
    }
}
