//! The parts that a learner has.

use serde::{Deserialize, Serialize};

/// A part of `auto` that can be left out, to measure what it earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The filters with a full covariance.
    Covariance,
    /// Restarting those filters from the best of them.
    Restarts,
    /// The learner with adaptive gradient steps.
    Gradient,
    /// The few shallow trees among the cheap experts of a yes or no.
    Trees,
    /// The distances to recent rows of each class.
    Neighbours,
    /// The filters that combine the other experts' margins.
    Stack,
    /// The last known label as a feature.
    LastLabel,
    /// The running means of labels and residuals, or for many classes, all that goes stale.
    History,
    /// All the trees that are fitted on a long window.
    BoostedTrees,
    /// Of those, the ones that read the history.
    RecentTrees,
}

/// A set of parts, kept as the bits of those that it lacks.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Parts(u16);

impl Parts {
    pub const ALL: Self = Self(0);
    /// Those of `auto-fast`, for many classes and for a number.
    pub const CHEAP: Self = Self::ALL.without(Part::BoostedTrees).without(Part::Neighbours);

    pub const fn without(self, part: Part) -> Self {
        Self(self.0 | 1 << part as u16)
    }

    #[inline]
    pub fn has(self, part: Part) -> bool {
        self.0 >> part as u16 & 1 == 0
    }
}
