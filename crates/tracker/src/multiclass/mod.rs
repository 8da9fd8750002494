//! `auto` for multiclass classification.
//!
//! The experts share one scaler and one window. Together they draw up a shortlist of classes, and a
//! reranker weighs its features of each, as they were when the row was served.

mod auto;
mod candidates;
mod class_arbiter;
mod label_order;
mod metric;
mod neighbours;
mod points;
mod reranker;
mod trees;

pub(crate) use auto::AutoClassifier;
