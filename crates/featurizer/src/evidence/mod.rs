//! Letting the labels decide what is worth deriving, from a sample that is reviewed as it grows.

mod association;
mod codes;
mod keys;
mod measures;
mod review;
mod sample;
mod targets;

pub use keys::{Key, KeyPart};
pub use review::{Advice, NewCode};
pub(crate) use review::{FIRST_CODE_COLUMN, Review};
pub(crate) use sample::Sample;
