//! The learners of an experiment, with their grids spread out.

use stream_core::{Learner, Recipe, Spec, SpecError, Task};
use synth::toml_file::{TomlError, TomlFile, spec_value};
use toml::Spanned;

use super::definition::{LearnerTable, TextOr};
use crate::catalog;
use crate::model::ModelRecipe;

/// Far more than any search that could finish; a larger grid is a mistake.
const MAX_GRID_CELLS: usize = 100_000;

/// One learner with one setting of its parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnerPlan {
    /// What results call it: its `group`, followed by its grid values.
    pub name: String,
    /// The name or spec of its entry in the file, which all cells of a grid share.
    pub group: String,
    /// As it was given, and where.
    pub(super) spec: Spanned<String>,
}

impl LearnerPlan {
    /// The learner and every parameter, for binary classification.
    pub fn binary_recipe(&self) -> Result<Recipe<dyn Learner>, SpecError> {
        catalog().learner(self.spec.get_ref())
    }

    pub(super) fn recipe_for(&self, task: Task) -> Result<ModelRecipe, SpecError> {
        ModelRecipe::new(self.spec.get_ref(), task)
    }
}

pub fn plan(
    file: TomlFile<'_>,
    entry: Spanned<TextOr<LearnerTable>>,
) -> Result<Vec<LearnerPlan>, TomlError> {
    let span = entry.span();
    let table = match entry.into_inner() {
        TextOr::Table(table) => table,
        TextOr::Text(spec) => {
            LearnerTable { name: None, spec: Spanned::new(span, spec), grid: Default::default() }
        }
    };
    let base: Spec =
        table.spec.get_ref().parse().map_err(|error| file.error(table.spec.span(), error))?;

    let mut cells = vec![Spec::named("")];
    for (key, values) in &table.grid {
        if !(1..=MAX_GRID_CELLS).contains(&(cells.len() * values.get_ref().len())) {
            let message =
                format!("a grid must have from 1 to {MAX_GRID_CELLS} combinations of values");
            return Err(file.error(values.span(), message));
        }
        let extend = |cell: Spec| {
            values.get_ref().iter().map(move |value| {
                let mut cell = cell.clone();
                cell.set(key, spec_value(value));
                cell
            })
        };
        cells = cells.into_iter().flat_map(extend).collect();
    }

    let plan_cell = |cell: Spec| {
        let mut spec = base.clone();
        cell.settings().for_each(|(key, value)| spec.set(key, value));
        ModelRecipe::for_every_task(&spec.to_string()).map_err(|error| {
            let values = error.key().and_then(|key| table.grid.get(key));
            file.error(values.map_or(table.spec.span(), Spanned::span), error)
        })?;
        let (name, group) = match &table.name {
            Some(name) => (format!("{name}{cell}"), name.clone()),
            None => (spec.to_string(), base.to_string()),
        };
        Ok(LearnerPlan { name, group, spec: Spanned::new(table.spec.span(), spec.to_string()) })
    };
    cells.into_iter().map(plan_cell).collect()
}
