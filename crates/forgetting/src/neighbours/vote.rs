//! The kinds of label that a stored row can have.

use serde::Serialize;
use serde::de::DeserializeOwned;
use stream_core::{Class, MAX_CLASSES};

pub(super) trait Vote: Copy + Default + PartialEq + Serialize + DeserializeOwned {
    /// Higher for labels that are more alike.
    fn agreement(self, other: Self) -> f64 {
        f64::from(self == other)
    }

    /// Whether a learner could have been given it.
    fn is_possible(self) -> bool;
}

impl Vote for bool {
    fn is_possible(self) -> bool {
        true
    }
}

impl Vote for Class {
    fn is_possible(self) -> bool {
        (self as usize) < MAX_CLASSES
    }
}

impl Vote for f64 {
    fn agreement(self, other: Self) -> f64 {
        -(self - other).abs()
    }

    fn is_possible(self) -> bool {
        self.abs() <= stream_core::MAX_LABEL
    }
}
