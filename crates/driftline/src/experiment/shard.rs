//! A share of an experiment's runs.

use std::fmt;
use std::str::FromStr;

/// The `I`th of `N` shares of an experiment, written `I/N` with `I` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Every run.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Whether this share has the run at `position`. Dealing them out in turn evens the work.
    pub(super) fn has(self, position: usize) -> bool {
        position % self.count + 1 == self.number
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        parsed
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or_else(|| format!("a shard is I/N with I from 1 to N, such as 2/8, not `{text}`"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
