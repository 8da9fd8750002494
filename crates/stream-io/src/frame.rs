//! A table in memory, such as a data frame, that is read as a file would be.

use std::fmt;
use std::sync::Arc;

use crate::Value;

/// The values of a [`Frame`].
pub trait FrameCells: Send + Sync {
    /// The value at these positions, which count from 0.
    fn get(&self, row: usize, column: usize) -> Value<'_>;
}

/// A table in memory. Two are equal if one is a clone of the other.
#[derive(Clone)]
pub struct Frame {
    pub(crate) name: String,
    pub(crate) rows: usize,
    pub(crate) columns: Arc<[(String, bool)]>,
    pub(crate) cells: Arc<dyn FrameCells>,
}

impl Frame {
    /// A table that messages call `name`. Each column has its name, and whether its type says that
    /// it holds categories.
    pub fn new(
        name: &str,
        rows: usize,
        columns: Vec<(String, bool)>,
        cells: impl FrameCells + 'static,
    ) -> Self {
        Self { name: name.to_owned(), rows, columns: columns.into(), cells: Arc::new(cells) }
    }
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.cells, &other.cells)
    }
}

impl Eq for Frame {}

impl fmt::Debug for Frame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} with {} rows", self.name, self.rows)
    }
}
