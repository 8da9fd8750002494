//! A checked spec of a learner, for any task.

use std::collections::HashSet;
use std::fmt;

use eval::{AnyPrequential, MultiPrequential, Prequential, RegressionPrequential};
use stream_core::{Learner, MultiLearner, Recipe, Regressor, Spec, SpecError, Task, suggest};

use crate::timing_options::refuse;
use crate::{Error, catalog};

#[derive(Clone, Debug)]
pub(crate) enum AnyRecipe {
    Binary(Recipe<dyn Learner>),
    Multiclass(Recipe<dyn MultiLearner>),
    Regression(Recipe<dyn Regressor>),
}

/// The learners that are registered for a task.
fn names(task: Task) -> Vec<&'static str> {
    match task {
        Task::Binary => catalog().learners().iter().map(|entry| entry.name).collect(),
        Task::Multiclass => catalog().multi_learners().iter().map(|entry| entry.name).collect(),
        Task::Regression => catalog().regressors().iter().map(|entry| entry.name).collect(),
    }
}

impl AnyRecipe {
    pub fn new(spec: &str, task: Task) -> Result<Self, SpecError> {
        let recipe = match task {
            Task::Binary => catalog().learner(spec).map(Self::Binary),
            Task::Multiclass => catalog().multi_learner(spec).map(Self::Multiclass),
            Task::Regression => catalog().regressor(spec).map(Self::Regression),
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
        Ok((recipes.len() == 1).then(|| recipes[0].task()))
    }

    pub fn task(&self) -> Task {
        match self {
            Self::Binary(_) => Task::Binary,
            Self::Multiclass(_) => Task::Multiclass,
            Self::Regression(_) => Task::Regression,
        }
    }

    pub fn spec(&self) -> Spec {
        match self {
            Self::Binary(recipe) => recipe.spec(),
            Self::Multiclass(recipe) => recipe.spec(),
            Self::Regression(recipe) => recipe.spec(),
        }
    }

    /// As [`build`](Self::build), with intervals that aim at `coverage` if that is given.
    pub fn build_covering(&self, coverage: Option<f64>) -> Result<AnyPrequential, Error> {
        let mut prequential = self.build();
        set_coverage(&mut prequential, coverage).map(|()| prequential)
    }

    /// A fresh learner in its loop.
    pub fn build(&self) -> AnyPrequential {
        match self {
            Self::Binary(recipe) => {
                AnyPrequential::Binary(Prequential::new(recipe.build(), 0).into())
            }
            Self::Multiclass(recipe) => {
                AnyPrequential::Multiclass(MultiPrequential::new(recipe.build()).into())
            }
            Self::Regression(recipe) => {
                let own = RegressionPrequential::new(
                    recipe.build(),
                    RegressionPrequential::DEFAULT_COVERAGE,
                );
                AnyPrequential::Regression(own.expect("the default is a share").into())
            }
        }
    }
}

/// Has a loop of numbers aim its intervals at `coverage`, if that is given.
pub(crate) fn set_coverage(
    prequential: &mut AnyPrequential,
    coverage: Option<f64>,
) -> Result<(), Error> {
    if let (AnyPrequential::Regression(own), Some(share)) = (prequential, coverage)
        && !own.set_coverage(share)
    {
        return refuse(format!("--coverage must be above 0 and below 1, such as 0.9, not {share}"));
    }
    Ok(())
}

impl fmt::Display for AnyRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec().fmt(f)
    }
}
