//! Tells a folder of parts from a table whose log says which of its files and rows still count.

use std::fs;
use std::path::Path;

use crate::error::{InputError, Result};

fn has_file(folder: &Path, test: impl Fn(&str) -> bool) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| test(&entry.file_name().to_string_lossy()))
}

fn format_of(folder: &Path) -> Option<&'static str> {
    let is_iceberg = |name: &str| name.trim_end_matches(".gz").ends_with(".metadata.json");
    // Hudi marks each partition too, and their folders may have any names.
    let hudi = [".hoodie", ".hoodie_partition_metadata", ".hoodie_partition_metadata.parquet"];
    if folder.join("_delta_log").is_dir() {
        Some("a Delta Lake")
    } else if hudi.iter().any(|name| folder.join(name).exists()) {
        Some("an Apache Hudi")
    } else {
        has_file(&folder.join("metadata"), is_iceberg).then_some("an Apache Iceberg")
    }
}

/// Refuses the folder of such a table.
pub(super) fn check(folder: &Path) -> Result<()> {
    let Some(format) = format_of(folder) else { return Ok(()) };
    Err(InputError::new(format!(
        "this is {format} table, whose files also hold rows that have been deleted or replaced; \
         export its rows as Parquet or CSV, with Spark or another engine that reads it"
    ))
    .in_input(&folder.display().to_string()))
}

/// Refuses a partition of such a table, or the folder where Iceberg keeps them.
pub(super) fn check_above(folder: &Path) -> Result<()> {
    let Ok(folder) = folder.canonicalize() else { return Ok(()) };
    let is_inner = |folder: &&Path| {
        folder
            .file_name()
            .is_some_and(|name| name == "data" || name.to_string_lossy().contains('='))
    };
    folder.ancestors().take_while(is_inner).filter_map(Path::parent).try_for_each(check)
}
