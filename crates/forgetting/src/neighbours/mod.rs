//! Learners that store rows and let the nearest ones vote.

mod circles;
mod knn;
mod lwf;
mod store;

pub use knn::KNN;
pub use lwf::LWF;
