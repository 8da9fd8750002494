//! The experts that treat a stream as a table: target statistics and boosted trees.
//!
//! They build on the online experts' margin, the *base*, in binary classification and regression.
//!
//! ```text
//! long_term = trees(row)
//! filtered  = base + w · (long_term, statistics of labels and of the long-term trees' residuals)
//! recent    = filtered + trees(row, statistics, the margins above)
//! answer    = lanes over all of these
//! ```

mod additive;
mod batch;
mod batch_model;
mod blend;
mod columns;
mod experts;
mod periods;
mod trees;
mod waiting_rows;

pub(crate) use experts::{Base, TabularExperts, TabularWork};
