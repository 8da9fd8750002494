//! Saved state: its sections and their versions, and the readers of old files.
//!
//! A type that derives `Serialize` is saved as a record, but for the scratch space and indexes that
//! it marks `skip`. A type that is made of such records lists them in `components!`, and saves
//! nothing else. [`stream_core::state`] says how to change either.

mod component;
mod old_layouts;
pub(crate) mod old_models;
pub(crate) mod old_traces;
pub(crate) mod sections;
#[cfg(test)]
mod tests;

pub(crate) use component::{Component, components};
