//! A model of any task.

use eval::AnyPrequential;
use stream_core::{Class, Spec, SpecError, Task};
use stream_io::Schema;

use crate::any_recipe::AnyRecipe;
use crate::model::strongest_features;
use crate::{Model, ModelError};

/// Everything that a model file holds, whether it predicts a yes or no, a class or a number. An
/// [`Engine`](crate::Engine) puts it to work. One that says yes or no converts to a [`Model`].
pub struct AnyModel {
    pub(crate) recipe: AnyRecipe,
    pub(crate) prequential: AnyPrequential,
    pub(crate) schema: Schema,
}

impl AnyModel {
    /// A model that has seen nothing, from a spec such as `auto` or `rls`.
    pub fn new(spec: &str, task: Task) -> Result<Self, SpecError> {
        AnyRecipe::new(spec, task).map(Self::of)
    }

    pub(crate) fn of(recipe: AnyRecipe) -> Self {
        let mut schema = Schema::default();
        schema.set_task(recipe.task()).expect("a new schema takes any task");
        Self { prequential: recipe.build(), recipe, schema }
    }

    /// What it predicts.
    #[inline]
    pub fn task(&self) -> Task {
        self.prequential.task()
    }

    /// The learner's name and every parameter.
    pub fn spec(&self) -> Spec {
        self.recipe.spec()
    }

    /// The loop around the learner, with its counts of rows and drifts.
    pub fn prequential(&self) -> &AnyPrequential {
        &self.prequential
    }

    /// The columns, classes and feature names.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Up to `count` features by falling size of weight, with their names, if the learner is linear.
    /// Of many classes, each is named with the one that it argues for, as in `text:goal → sport`.
    pub fn strongest_features(&self, count: usize) -> Option<Vec<(String, f64)>> {
        let strongest = |weights| strongest_features(weights, &self.schema, count);
        let learner = match &self.prequential {
            AnyPrequential::Binary(own) => return own.learner().weights().map(strongest),
            AnyPrequential::Regression(own) => return own.learner().weights().map(strongest),
            AnyPrequential::Multiclass(own) => own.learner(),
        };
        let of_class = |(class, name): (Class, &str)| {
            let named = |(feature, weight)| (format!("{feature} → {name}"), weight);
            Some(strongest(learner.weights(class)?).into_iter().map(named).collect::<Vec<_>>())
        };
        let by_class = (0..).zip(self.schema.class_names()).filter_map(of_class);
        let mut features = by_class.reduce(|mut all, more| {
            all.extend(more);
            all
        })?;
        features.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        features.truncate(count);
        Some(features)
    }
}

impl From<Model> for AnyModel {
    fn from(Model { recipe, prequential, schema }: Model) -> Self {
        let prequential = AnyPrequential::Binary(prequential.into());
        Self { recipe: AnyRecipe::Binary(recipe), prequential, schema }
    }
}

impl TryFrom<AnyModel> for Model {
    type Error = ModelError;

    fn try_from(AnyModel { recipe, prequential, schema }: AnyModel) -> Result<Self, ModelError> {
        match (recipe, prequential) {
            (AnyRecipe::Binary(recipe), AnyPrequential::Binary(prequential)) => {
                Ok(Self { recipe, prequential: *prequential, schema })
            }
            (recipe, _) => Err(ModelError::NotBinary(recipe.task())),
        }
    }
}
