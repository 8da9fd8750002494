//! Multiclass learners.

pub(crate) mod bayes;
pub(crate) mod blind;
pub(crate) mod one_vs_rest;
mod scores;
mod statistics;
pub(crate) mod tree;
