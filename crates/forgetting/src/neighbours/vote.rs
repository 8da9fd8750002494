//! The kinds of label that a stored row can have.

use stream_core::{Class, Label};

pub(super) trait Vote: Label + Default {
    /// Higher for labels that are more alike.
    fn agreement(self, other: Self) -> f64 {
        f64::from(self == other)
    }

    /// Whether a learner could have been given it.
    fn is_possible(self) -> bool {
        Self::from_number(self.into()) == Some(self)
    }
}

impl Vote for bool {}

impl Vote for Class {}

impl Vote for f64 {
    fn agreement(self, other: Self) -> f64 {
        -(self - other).abs()
    }
}
