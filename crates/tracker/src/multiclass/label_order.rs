//! Batch scoring for a model whose rows came sorted by class.
//!
//! Such a model knows little but the last class. While the labels look sorted, some rows of each
//! class are kept, and a batch prediction comes from a model that has learned those shuffled.

use std::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use stream_core::state::bulk;
use stream_core::{Class, Example, RowBuf, StateError, StateReader};

/// The features of all the rows that are kept, shared evenly between the classes.
const MAX_VALUES: usize = 1 << 17;
const MAX_ROWS: usize = 1024;
/// Labels are not sorted once there have been this many runs for each class,
const MAX_RUNS: u64 = 3;
/// nor while the runs are shorter than this on average.
const LEAST_RUN: u64 = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SortedLabels {
    last: Option<Class>,
    runs: u64,
    is_mixed: bool,
    /// For each class, how many labels it has had, and its latest rows with their weights.
    #[serde(with = "bulk")]
    classes: Vec<(u64, VecDeque<(RowBuf, f64)>)>,
}

impl SortedLabels {
    pub fn record(&mut self, example: Example<'_, Class>) {
        if self.is_mixed {
            return;
        }
        let class = example.label();
        self.runs = self.runs.saturating_add(u64::from(self.last.replace(class) != Some(class)));
        self.classes.resize(self.classes.len().max(class as usize + 1), Default::default());
        if self.runs > MAX_RUNS * self.classes.len() as u64 {
            *self = Self { is_mixed: true, ..Self::default() };
            return;
        }
        let room = MAX_VALUES / self.classes.len() / (1 + example.row().features().len());
        let (count, rows) = &mut self.classes[class as usize];
        *count = count.saturating_add(1);
        rows.truncate(room.clamp(LEAST_RUN as usize, MAX_ROWS) - 1);
        rows.push_front((example.row().into(), example.weight()));
    }

    /// The rows to learn afresh, weighted as their classes were. Nothing unless they came sorted.
    pub fn shuffled(&self) -> Option<Vec<Example<'_, Class>>> {
        let labels: f64 = self.classes.iter().map(|(count, _)| *count as f64).sum();
        if self.runs < 2 || labels < LEAST_RUN as f64 * self.runs as f64 {
            return None;
        }
        let mut examples = Vec::new();
        for ((count, rows), class) in self.classes.iter().zip(0..) {
            let stands_for = *count as f64 / rows.len() as f64;
            examples.extend(rows.iter().filter_map(|(row, weight)| {
                Example::weighted(row.as_row(), class, weight * stands_for)
            }));
        }
        examples.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        Some(examples)
    }

    pub fn check(&self, class_count: usize, input: &StateReader<'_>) -> Result<(), StateError> {
        StateError::unless(self.classes.len() <= class_count, "it keeps rows of an unknown class")?;
        let mut rows = self.classes.iter().flat_map(|(_, rows)| rows);
        rows.try_for_each(|(row, _)| input.check_row(row.as_row()))
    }
}
