//! What keeps `auto` safe however labels arrive.
//!
//! The experts learn from labels as they come. Those may be a biased sample, where the wait depends
//! on the label, and they may be stale, where they come in batches or stop. So three predictions
//! are mixed, by shares that are fitted to the answers which were served:
//!
//! ```text
//! anchor = constant + s (slow - constant)        slow: the long-term trees
//! answer = anchor + a[staleness] (live - anchor)  live: all the experts
//! ```
//!
//! Rows that still wait count too, with the mean label of those that have waited as long.

mod arbiter;
mod cohorts;
mod contest;
mod life_table;
#[cfg(test)]
mod tests;

pub(crate) use arbiter::Arbiter;
