//! Decision trees that grow from a stream.

pub(crate) mod growth;
pub(crate) mod hoeffding;
mod leaf;
mod split;
