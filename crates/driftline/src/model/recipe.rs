//! A checked spec of a learner, for any task.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use eval::Prequential;
use stream_core::{
    Binary, Learner, Multiclass, Regression, Spec, SpecError, Task, TaskKind, suggest,
};

use crate::catalog;

#[derive(Clone)]
pub(crate) struct ModelRecipe {
    pub task: Task,
    /// With every default filled in.
    pub spec: Spec,
    build: Arc<dyn Fn() -> Prequential + Send + Sync>,
}

/// The learners that are registered for a task.
fn names(task: Task) -> Vec<&'static str> {
    catalog().learners(task).map(|listing| listing.name).collect()
}

impl ModelRecipe {
    fn of<T: TaskKind>(spec: &str) -> Result<Self, SpecError>
    where
        Prequential: From<Box<dyn Learner<T>>>,
    {
        let recipe = catalog().learner_for::<T>(spec)?;
        let spec = recipe.spec();
        Ok(Self { task: T::TASK, spec, build: Arc::new(move || recipe.build().into()) })
    }

    pub fn new(spec: &str, task: Task) -> Result<Self, SpecError> {
        let recipe = match task {
            Task::Binary => Self::of::<Binary>(spec),
            Task::Multiclass => Self::of::<Multiclass>(spec),
            Task::Regression => Self::of::<Regression>(spec),
        };
        recipe.or_else(|error| {
            let parsed: Spec = spec.parse()?;
            let is_for = |task| {
                names(task).contains(&parsed.name())
                    || (task == Task::Multiclass && names(Task::Binary).contains(&parsed.name()))
            };
            let others: Vec<_> = Task::ALL.into_iter().filter(|&t| is_for(t)).map(Task::name).collect();
            Err(if is_for(task) || others.is_empty() {
                error
            } else {
                SpecError::new(format!(
                    "`{}` is a learner for {}, and the task is {task}; the learners for that are {}",
                    parsed.name(),
                    others.join(" or "),
                    names(task).join(", ")
                ))
            })
        })
    }

    /// The recipe for each task that can use `spec`, of which there is at least one.
    pub fn for_every_task(spec: &str) -> Result<Vec<Self>, SpecError> {
        let parsed: Spec = spec.parse()?;
        let Some(home) = Task::ALL.into_iter().find(|&task| names(task).contains(&parsed.name()))
        else {
            let mut listed = HashSet::new();
            let known = Task::ALL.into_iter().flat_map(names).filter(|name| listed.insert(*name));
            let remedy = suggest(parsed.name(), known);
            return Err(SpecError::new(format!("unknown learner `{}`; {remedy}", parsed.name())));
        };
        let recipes: Vec<_> =
            Task::ALL.iter().filter_map(|&task| Self::new(spec, task).ok()).collect();
        if recipes.is_empty() { Self::new(spec, home).map(|only| vec![only]) } else { Ok(recipes) }
    }

    /// The task that `spec` leaves no choice of.
    pub fn sole_task(spec: &str) -> Result<Option<Task>, SpecError> {
        let recipes = Self::for_every_task(spec)?;
        Ok((recipes.len() == 1).then(|| recipes[0].task))
    }

    /// A fresh learner in its loop.
    pub fn build(&self) -> Prequential {
        (self.build)()
    }
}

impl fmt::Display for ModelRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.fmt(f)
    }
}
