//! A learner that is given the derived features which the labels have shown to be worth it.

mod deriver;
mod featurized;
mod indices;
mod trace;

pub use featurized::{Advised, Featurized};
pub use trace::Summarised;
