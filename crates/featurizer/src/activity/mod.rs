//! What each entity has done lately: its rows, the time since its last, and its usual amounts.

mod batch;
mod census;
mod clock;
mod history;
mod levels;
mod log;
#[cfg(test)]
mod tests;

pub use batch::BatchActivity;
pub use levels::Meaning;
pub use log::ActivityLog;
