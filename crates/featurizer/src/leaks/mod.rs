//! Columns that give the label away, as one does that is filled in after the outcome.

mod signs;
mod watch;

pub use watch::{Leak, LeakKind, LeakWatch};
