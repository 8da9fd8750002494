//! The definitions of driftline's built-in synthetic streams, and the manifest of published ones.

/// The name and TOML text of each, by name.
pub static STREAMS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/streams.rs"));

/// The TOML text that says where each published data file is found, and its checksum.
pub static MANIFEST: &str = include_str!("../real/manifest.toml");
