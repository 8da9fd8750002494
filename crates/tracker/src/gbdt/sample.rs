//! Labelled rows that a fit takes whole, beside or in place of the window's.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

use super::MAX_COLUMNS;
use crate::loss::WeightedLabel;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    /// By their places in a row. Each stops at its last value other than zero.
    #[serde(with = "bulk")]
    columns: Vec<Vec<f32>>,
    #[serde(with = "bulk")]
    pub labels: Vec<WeightedLabel>,
}

impl Sample {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn push(&mut self, values: &[f32], label: WeightedLabel) {
        self.columns.resize(self.columns.len().max(values.len()), Vec::new());
        for (column, &value) in self.columns.iter_mut().zip(values).filter(|(_, it)| **it != 0.0) {
            column.resize(self.labels.len(), 0.0);
            column.push(value);
        }
        self.labels.push(label);
    }

    pub fn set_column(&mut self, place: usize, values: Vec<f32>) {
        self.columns.resize(self.columns.len().max(place + 1), Vec::new());
        self.columns[place] = values;
    }

    pub fn column(&self, place: usize) -> impl Iterator<Item = f32> {
        let values = self.columns.get(place).into_iter().flatten().copied();
        values.chain(std::iter::repeat(0.0)).take(self.len())
    }

    /// The rows at these places.
    pub fn select(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let of = |column: &Vec<f32>| rows.clone().map_while(|at| column.get(at).copied()).collect();
        let columns = self.columns.iter().map(of).collect();
        Self { columns, labels: rows.map(|at| self.labels[at]).collect() }
    }

    /// Replaces `values` with those of one row.
    pub fn row(&self, at: usize, values: &mut Vec<f32>) {
        values.clear();
        values.extend(self.columns.iter().map(|column| column.get(at).copied().unwrap_or(0.0)));
    }

    pub fn is_sound(&self) -> bool {
        self.columns.len() <= MAX_COLUMNS
            && self.labels.iter().all(|label| label.target.is_finite() && label.weight >= 0.0)
    }
}
