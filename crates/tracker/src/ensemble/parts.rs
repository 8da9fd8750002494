//! The parts that a learner has.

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
    /// The few shallow trees among the online experts of binary classification.
    Trees,
    /// The distances to recent rows of each class.
    Neighbours,
    /// The filters that combine the other experts' margins.
    Stack,
    /// The last known label as a feature.
    LastLabel,
    /// The running means of labels and residuals, or in multiclass, all that goes stale.
    TargetStatistics,
    /// All the trees that are fitted on a long window.
    BoostedTrees,
    /// Of those, the ones that read the target statistics.
    RecentTrees,
    /// Codes, activity, and the choice of keys and columns by evidence.
    Featurizer,
}

/// The parts that a learner has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// A bit for each part that is left out.
    lacking: u16,
    /// Whether it is `auto-fast`, which keeps no long window of rows.
    pub(crate) is_fast: bool,
}

impl Parts {
    /// Those of `auto`.
    pub const ALL: Self = Self { lacking: 0, is_fast: false };
    /// Those of `auto-fast`.
    pub const FAST: Self =
        Self { lacking: 0, is_fast: true }.without(Part::BoostedTrees).without(Part::Featurizer);

    /// The same, less one part.
    pub const fn without(self, part: Part) -> Self {
        Self { lacking: self.lacking | 1 << part as u16, ..self }
    }

    #[inline(always)]
    pub(crate) fn has(self, part: Part) -> bool {
        self.lacking >> part as u16 & 1 == 0
    }
}
