//! Which columns have mattered lately.

use std::collections::BTreeMap;

use report::Table;
use report::words::{percent, quantity};
use serde::Serialize;
use stream_core::Task;

use super::Reference;
use crate::Model;

/// The least and the most rows that are explained.
const ROWS: [usize; 2] = [4, 128];

/// How much a column has counted in recent answers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// Its name in the input.
    pub column: String,
    /// The mean size of its [`Effect`](super::Effect).
    pub mean_effect: f64,
    /// That, as a share of the sum over all columns.
    pub share: f64,
}

impl Model {
    /// The columns by how far they move the answers to recent rows, the farthest first. It takes
    /// as long as some thousands of answers, and is empty if the model has kept no rows.
    pub fn importance(&self) -> Vec<Importance> {
        let sample = self.prequential.recent_rows();
        let scorer = self.scorer();
        let reference = Reference::new(scorer, sample);
        let (mut sums, mut rows, mut values) = (BTreeMap::<String, f64>::new(), 0, 0);
        let (salient, mut weights) = (self.prequential.salient_rows(), 0.0);
        // A model of an earlier release has only the even sample.
        let even = sample.iter().map(|row| (row, 1.0)).filter(|_| salient.is_empty());
        for (row, weight) in salient.iter().map(|it| (&it.0, it.1)).chain(even).take(ROWS[1]) {
            if rows >= ROWS[0] && values >= Importance::VALUES {
                break;
            }
            let effects = reference.explain(scorer, row.as_row()).effects;
            (rows, values) = (rows + 1, values + effects.len().max(row.as_row().features().len()));
            weights += weight;
            for own in effects {
                *sums.entry(own.column).or_default() += weight * own.effect.abs();
            }
        }
        let total = sums.values().sum::<f64>().max(f64::MIN_POSITIVE);
        let importance =
            |(column, sum)| Importance { column, mean_effect: sum / weights, share: sum / total };
        let mut columns: Vec<_> = sums.into_iter().map(importance).collect();
        columns.sort_by(|a, b| b.share.total_cmp(&a.share));
        columns
    }
}

impl Importance {
    /// Recent rows are explained until they have had about so many values.
    #[doc(hidden)]
    pub const VALUES: usize = 2048;

    /// A table for people.
    pub fn table(columns: &[Self], task: Task) -> Table {
        let effect = if task == Task::Regression { "mean effect" } else { "mean effect, log-odds" };
        let mut table = Table::new(["columns that matter most", "share", effect]);
        for own in columns {
            let effect = quantity(Some(own.mean_effect));
            table.push([own.column.clone(), percent(Some(own.share)), effect]);
        }
        table
    }
}
