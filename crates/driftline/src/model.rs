//! A learner together with what its features mean.

use eval::Prequential;
use stream_core::{Learner, Recipe, Row, SpecError, Weights};
use stream_io::Schema;

use crate::catalog;

/// A model that says yes or no: the learner, its parameters and state, the rows whose labels are
/// still to come, and the columns and labels of its input. [`AnyModel`](crate::AnyModel) is the
/// same for every task.
pub struct Model {
    pub(crate) recipe: Recipe<dyn Learner>,
    pub(crate) prequential: Prequential,
    pub(crate) schema: Schema,
}

impl Model {
    /// A model that has seen nothing, from a spec such as `auto` or `ftrl-dp:decay=0.8`.
    pub fn new(spec: &str) -> Result<Self, SpecError> {
        let recipe = catalog().learner(spec)?;
        Ok(Self {
            prequential: Prequential::new(recipe.build(), 0),
            recipe,
            schema: Schema::default(),
        })
    }

    /// The learner's name and parameters.
    pub fn recipe(&self) -> &Recipe<dyn Learner> {
        &self.recipe
    }

    /// The probability of the positive class.
    pub fn predict(&self, row: Row<'_>) -> f64 {
        self.learner().predict(row)
    }

    /// The learner.
    pub fn learner(&self) -> &dyn Learner {
        self.prequential.learner()
    }

    /// The loop around the learner, with its counts of rows and drifts.
    pub fn prequential(&self) -> &Prequential {
        &self.prequential
    }

    /// The loop around the learner, through which it learns.
    pub fn prequential_mut(&mut self) -> &mut Prequential {
        &mut self.prequential
    }

    /// The columns, labels and feature names. Give it to a reader to go on with the same ones.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The schema, for a program that drives a reader itself and must bring this up to date before
    /// saving. An [`Engine`](crate::Engine) does that for you.
    pub fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    /// Up to `count` features by falling size of weight, with their names, if the learner is linear.
    pub fn strongest_features(&self, count: usize) -> Option<Vec<(String, f64)>> {
        Some(strongest_features(self.learner().weights()?, &self.schema, count))
    }
}

pub(crate) fn strongest_features(
    weights: Weights,
    schema: &Schema,
    count: usize,
) -> Vec<(String, f64)> {
    let mut features: Vec<(u32, f64)> =
        (0..).zip(weights.features).filter(|(_, weight)| *weight != 0.0).collect();
    features.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let named = features.into_iter().map(|(index, weight)| (schema.feature_name(index), weight));
    named.take(count).collect()
}
