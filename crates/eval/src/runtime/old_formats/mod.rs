//! Readers of the loop as earlier releases saved it.

mod format_1;
pub(super) mod format_2;
pub(crate) mod intervals;
mod settled_ids;
