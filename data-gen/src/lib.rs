//! The definitions of driftline's built-in synthetic streams.

/// The name and TOML text of each, by name.
pub static STREAMS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/streams.rs"));
