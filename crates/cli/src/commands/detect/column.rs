//! The values of one column, taken back out of rows of features.

use driftline::Row;
use driftline::io::{Schema, Value};

pub struct Column {
    pub name: String,
    is_categorical: bool,
    /// By feature index.
    roles: Vec<Role>,
}

enum Role {
    Number,
    Category(String),
    Foreign,
}

impl Column {
    /// The feature column of this name, in any letter case.
    pub fn find(name: &str, schema: &Schema) -> Option<Self> {
        let exact = schema.feature_columns().find(|column| *column == name);
        let alike = || schema.feature_columns().find(|c| c.to_lowercase() == name.to_lowercase());
        let name = exact.or_else(alike)?.to_owned();
        let mut column = Self { name, is_categorical: false, roles: Vec::new() };
        column.catch_up(schema);
        Some(column)
    }

    #[cold]
    fn catch_up(&mut self, schema: &Schema) {
        self.is_categorical = schema.categorical_columns().any(|column| column == self.name);
        for index in self.roles.len()..schema.feature_count() {
            self.roles.push(match schema.feature_origin(index as u32) {
                (column, _) if column != self.name => Role::Foreign,
                (_, category) => category.map_or(Role::Number, Role::Category),
            });
        }
    }

    /// Its value in `row`, unless that is missing. `schema` is asked for only if the row has a
    /// feature that is new.
    #[inline]
    pub fn value(&mut self, row: Row<'_>, schema: impl Fn() -> Schema) -> Option<Value<'_>> {
        let is_new = |index: u32| index as usize >= self.roles.len();
        if row.features().iter().any(|feature| is_new(feature.index()))
            || row.missing().iter().any(|&index| is_new(index))
        {
            self.catch_up(&schema());
        }
        let role = |index: u32| &self.roles[index as usize];
        let present = row.features().iter().find_map(|feature| match role(feature.index()) {
            Role::Number => Some(Value::Number(feature.value())),
            Role::Category(text) => Some(Value::Text(text)),
            Role::Foreign => None,
        });
        // A row leaves out its zeros, and its missing categories.
        let is_zero = !self.is_categorical
            && !row.missing().iter().any(|&index| matches!(role(index), Role::Number));
        present.or(is_zero.then_some(Value::Number(0.0)))
    }
}
