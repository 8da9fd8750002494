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

    pub(super) fn categorical_columns(&self) -> impl Iterator<Item = &str> {
        let columns = self.columns.iter().filter(|column| column.pandas_type == "categorical");
        columns.filter_map(|column| column.field_name.as_deref())
    }
}
