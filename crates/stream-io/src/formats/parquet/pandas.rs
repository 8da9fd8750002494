//! What pandas records of its frame in a Parquet file.

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Frame {
    /// The names of columns, or descriptions of ranges.
    index_columns: Vec<Value>,
    columns: Vec<Column>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Column {
    /// Null for an index that has none.
    name: Value,
    field_name: Option<String>,
    pandas_type: String,
}

impl Frame {
    pub(super) fn of(note: Option<&str>) -> Self {
        note.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    pub(super) fn is_index(&self, name: &str) -> bool {
        self.index_columns.iter().any(|index| index == name)
    }

    /// Whether the column is an index that nobody named, where pandas and Dask keep row numbers.
    pub(super) fn is_unnamed_index(&self, name: &str) -> bool {
        let is_unnamed =
            |column: &Column| column.field_name.as_deref() == Some(name) && column.name.is_null();
        // Other programs copy these columns, and leave the record of the frame behind.
        name.starts_with("__index_level_")
            || name == "__null_dask_index__"
            || (self.is_index(name) && self.columns.iter().any(is_unnamed))
    }

    pub(super) fn categorical_columns(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.iter().filter(|column| column.pandas_type == "categorical");
        columns.filter_map(|column| column.field_name.as_deref())
    }
}
