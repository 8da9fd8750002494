//! What is found.

use serde::{Deserialize, Serialize};
use stream_core::Time;

/// A column, as a row tells it from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Watched {
    /// The feature of this index.
    Number(u32),
    /// The categorical column of this number.
    Category(u32),
    /// The label.
    Label,
}

/// How a column changed, which also says what its figures before and after are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The share of its values that are missing.
    Missing,
    /// Its mean.
    Mean,
    /// Its standard deviation.
    Spread,
    /// The share of one category.
    Share,
    /// Its values are distributed otherwise. The figure after is the share of them that would
    /// have to move back, and that before is 0.
    Mix,
    /// Its effect on the label has turned round. The figures of an effect are its mean size.
    Reversed,
    /// Its effect has grown.
    Stronger,
    /// Its effect has shrunk.
    Weaker,
    /// Its effect lies with other values.
    Reshaped,
}

impl ChangeKind {
    /// Whether it is the column's effect that changed, and not its values.
    pub fn is_of_effect(self) -> bool {
        matches!(self, Self::Reversed | Self::Stronger | Self::Weaker | Self::Reshaped)
    }
}

/// One column's change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its place among all that the watch has made, from 1.
    pub number: u64,
    /// The column.
    pub column: Watched,
    /// How it changed.
    pub kind: ChangeKind,
    /// For a share, the index of the category's feature, or the number of the class.
    pub category: Option<u32>,
    /// Its figure before.
    pub before: f64,
    /// Its figure after.
    pub after: f64,
    /// About the first row that had changed.
    pub row: u64,
    /// The row of its latest step, which is `row` unless it is gradual.
    pub latest_row: u64,
    /// The time of `row`.
    pub time: Option<Time>,
    /// The rows that the stream had when this was found.
    pub found_at: u64,
    /// The rows that the window spanned. `row` is good to a small part of it.
    pub span: u64,
    /// About minus the logarithm of the chance of such a step in a steady stream.
    pub surprise: f64,
    /// Tells a change that goes on from one that goes back.
    pub(super) is_upward: bool,
    /// It is saved apart, and an earlier release's findings lack it.
    #[serde(skip)]
    pub evidence: Evidence,
}

/// What a finding about values rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The first and the last row of the figure before, and of that after. The label has none.
    pub rows: Option<[[u64; 2]; 2]>,
    /// The share of the values that would have to move back.
    pub distance: f64,
    /// The step in the figure when it was found.
    pub(super) step: f64,
    /// Whether it has turned out not to last.
    pub(super) is_burst: bool,
}
