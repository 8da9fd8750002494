//! Learners that store rows and let the nearest ones vote.

mod circles;
mod knn;
mod knn_tasks;
mod lwf;
mod store;
mod vote;

pub use knn::KNN;
pub use knn_tasks::{MULTICLASS_LEARNERS, REGRESSORS};
pub use lwf::LWF;
