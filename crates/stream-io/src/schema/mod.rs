//! What the features and labels of a stream mean.
//!
//! `definition` has the type, and the other files each add one subject to it.

mod binary_labels;
mod buckets;
mod census;
mod classes;
mod clock;
mod columns;
mod dates;
mod definition;
mod derived;
mod describe;
mod dictionary;
mod encode;
mod guess;
mod labels;
mod local_time;
mod mismatch;
mod options;
mod origin;
mod presumption;
mod rollback;
mod saved;
mod setting_aside;

pub(crate) use self::binary_labels::usual_side;
pub(crate) use self::classes::{class_key, too_many_classes};
pub(crate) use self::clock::Stamps;
pub(crate) use self::columns::rank_of_number;
pub use self::definition::Schema;
pub(crate) use self::derived::Terms;
pub(crate) use self::dictionary::{Dictionary, Key};
pub use self::origin::Origin;
pub(crate) use self::rollback::Mark;
pub use self::rollback::Trial;
