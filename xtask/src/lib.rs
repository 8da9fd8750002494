//! The work behind `cargo xtask`, one module per command.

pub mod auto;
pub mod bench;
pub mod data;
pub mod detectors;
pub mod reproduce;
pub mod survey;
pub mod tables;
pub mod ways;
pub mod workspace;
