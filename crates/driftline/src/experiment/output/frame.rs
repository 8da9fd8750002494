//! The table of runs in polars.

use polars_core::prelude::{self as pl, DataFrame};

use super::Column;
use crate::experiment::Results;

impl Results {
    /// The columns of `runs.csv` as a data frame.
    pub fn frame(&self) -> DataFrame {
        let columns = self.columns().into_iter().map(|(name, column)| match column {
            Column::Text(cells) => pl::Column::new(name.into(), cells),
            Column::Whole(cells) => pl::Column::new(name.into(), cells),
            Column::Real(cells) => pl::Column::new(name.into(), cells),
        });
        DataFrame::new(self.runs().len(), columns.collect())
            .expect("each column has a cell per run")
    }
}
