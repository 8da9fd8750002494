//! The table of predictions, with a line for each row of an input.
//!
//! It is written as CSV while the rows are answered. Where they are answered in another order than
//! they stand in, or Parquet is wanted, that CSV is a draft which is published at the end.

mod lines;
#[cfg(feature = "parquet")]
mod parquet_file;
mod publishing;

pub use self::lines::PredictionLines;
