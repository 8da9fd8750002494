//! What a column is for.

use stream_core::{Message, message};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Numeric,
    Categorical,
    /// Empty so far: its first value will decide.
    Undecided,
    Label,
    Weight,
    Id,
    Dropped,
    /// Dates that no option names. They are measured from the clock, and without one left out.
    Date,
    /// Times with no date, which are left out.
    TimeOfDay,
    /// The clock.
    Time,
    LabelTime,
    /// An id by which labels are joined to their rows.
    JoinId,
    /// Dates whose hour, weekday and month are features.
    Calendar,
    /// Its words are features.
    Text,
    /// The clock, though nobody named it, so that it can be absent or unreadable and do no harm.
    FoundClock,
    /// Numbers, found after words that had been taken for categories. Its words are missing values.
    MostlyNumeric,
}

impl Kind {
    /// Whether a table must have it for its model to work.
    pub(crate) fn is_feature(self) -> bool {
        self.is_plain_feature() || matches!(self, Self::Text | Self::Calendar)
    }

    /// Whether a cell gives at most one feature.
    pub(crate) fn is_plain_feature(self) -> bool {
        matches!(self, Self::Numeric | Self::MostlyNumeric | Self::Categorical | Self::Undecided)
    }

    pub(crate) fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::FoundClock)
    }

    pub(crate) fn is_other_date(self) -> bool {
        matches!(self, Self::Date | Self::Calendar)
    }

    pub(crate) fn has_derived_features(self) -> bool {
        self.is_clock() || matches!(self, Self::Text | Self::Calendar)
    }

    /// The option that gives a column this kind, if only one column can have it.
    pub(crate) fn sole_option(self) -> Option<Message> {
        match self {
            Self::Label => Some(message!("{--label}")),
            Self::Weight => Some(message!("{--weight}")),
            Self::Id | Self::JoinId => Some(message!("{--id}")),
            Self::Time => Some(message!("{--time}")),
            Self::LabelTime => Some(message!("{--label-time}")),
            _ => None,
        }
    }
}
