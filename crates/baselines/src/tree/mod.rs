//! Decision trees that grow from a stream.

mod changing;
pub(crate) mod cvfdt;
pub(crate) mod growing;
pub(crate) mod growth;
pub(crate) mod hoeffding;
mod leaf;
pub(crate) mod split;

/// The example's weight if `probability` gets it right, else 0.
#[inline]
fn hit(example: stream_core::Example<'_>, probability: f64) -> f64 {
    if (probability > 0.5) == example.label() { example.weight() } else { 0.0 }
}
