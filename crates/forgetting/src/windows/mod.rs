//! Learners that fit a base learner to part of the past.

mod fixed;
mod selected;

pub use fixed::WINDOW;
pub use selected::{ADAPTIVE_WINDOW, BATCH_SELECTION};
