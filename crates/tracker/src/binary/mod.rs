//! `auto` for binary classification.

mod auto;
mod class_weights;
mod flip_guard;
mod label_order;
mod online;
mod tabular;

pub use auto::Auto;
