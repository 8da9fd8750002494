//! One table of the findings.

use report::Table;

#[derive(Debug)]
pub(super) struct Section {
    pub heading: String,
    pub note: String,
    pub table: Table,
}

impl Section {
    pub fn new(heading: impl Into<String>, note: impl Into<String>, table: Table) -> Self {
        Self { heading: heading.into(), note: note.into(), table }
    }
}
