//! Why saved state cannot be used.

/// Saved state that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    /// It is not what any release writes.
    #[error("the saved state is damaged: {0}")]
    Damaged(String),
    /// It has this section, version or field, which only a later release knows.
    #[error("this was saved by a later version of driftline, as it has {0}; upgrade driftline")]
    Newer(String),
}

impl StateError {
    /// An error that names `fault`, unless the state is `sound`.
    pub fn unless(sound: bool, fault: &str) -> Result<(), Self> {
        if sound { Ok(()) } else { Err(Self::damaged(fault)) }
    }

    pub(super) fn damaged(fault: impl ToString) -> Self {
        Self::Damaged(fault.to_string())
    }
}
