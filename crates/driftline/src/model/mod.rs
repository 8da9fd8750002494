//! A learner together with what its features mean.

mod file;
mod recipe;

use eval::Prequential;
use stream_core::{Class, Spec, SpecError, Task};
use stream_io::Schema;

pub(crate) use self::recipe::ModelRecipe;

/// Everything that a model file holds, for any [`Task`]: the learner with its parameters and state,
/// the rows whose labels are still to come, and the columns and labels of its input. An
/// [`Engine`](crate::Engine) puts it to work.
pub struct Model {
    pub(crate) recipe: ModelRecipe,
    pub(crate) prequential: Prequential,
    pub(crate) schema: Schema,
    /// The spec that was asked for, while the task is still to be decided.
    pub(crate) undecided: Option<String>,
}

impl Model {
    /// A model that has seen nothing, from a spec such as `auto` or `ftrl-dp:decay=0.8`. Unless the
    /// learner or an engine's options settle its task, the first labels of its first input do, and
    /// rows in memory make it binary.
    pub fn new(spec: &str) -> Result<Self, SpecError> {
        let mut recipes = ModelRecipe::for_every_task(spec)?;
        let undecided = (recipes.len() > 1).then(|| spec.to_owned());
        Ok(Self { undecided, ..Self::of(recipes.swap_remove(0)) })
    }

    /// A model of one task that has seen nothing.
    pub fn for_task(spec: &str, task: Task) -> Result<Self, SpecError> {
        ModelRecipe::new(spec, task).map(Self::of)
    }

    fn of(recipe: ModelRecipe) -> Self {
        let mut schema = Schema::default();
        schema.set_task(recipe.task).expect("a new schema takes any task");
        Self { prequential: recipe.build(), recipe, schema, undecided: None }
    }

    /// What it predicts.
    #[inline]
    pub fn task(&self) -> Task {
        self.recipe.task
    }

    /// The learner's name and every parameter.
    pub fn spec(&self) -> &Spec {
        &self.recipe.spec
    }

    /// The loop around the learner, with its counts of rows and drifts.
    pub fn prequential(&self) -> &Prequential {
        &self.prequential
    }

    /// The columns, classes and feature names.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Up to `count` features by falling size of weight, with their names, if the learner is linear.
    /// In a multiclass model, each is named with the class that it favours, as in `text:goal → sport`.
    pub fn strongest_features(&self, count: usize) -> Option<Vec<(String, f64)>> {
        let named = |class: Option<Class>, suffix: &str| {
            let own =
                strongest((0..).zip(self.prequential.weights(class)?.features).collect(), count);
            let own =
                own.into_iter().map(|(index, weight)| (self.schema.feature_name(index), weight));
            let derived = strongest(self.prequential.derived_weights(class), count).into_iter();
            let all = own.chain(derived.map(|(it, weight)| (self.derived_name(it), weight)));
            Some(strongest(all.map(|(name, weight)| (name + suffix, weight)).collect(), count))
        };
        if self.task() != Task::Multiclass {
            return named(None, "");
        }
        let of_class = |(class, name): (Class, &str)| named(Some(class), &format!(" → {name}"));
        let by_class: Vec<_> = (0..).zip(self.schema.class_names()).filter_map(of_class).collect();
        (!by_class.is_empty()).then(|| strongest(by_class.concat(), count))
    }
}

fn strongest<T>(mut features: Vec<(T, f64)>, count: usize) -> Vec<(T, f64)> {
    features.retain(|(_, weight)| *weight != 0.0);
    features.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    features.truncate(count);
    features
}
