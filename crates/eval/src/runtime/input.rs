//! What the loop knows of the input that it is given. None of it is saved.

#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    /// The rows from before it.
    pub earlier_rows: u64,
    /// Whether a new row has come with its label, so that labels keep up with the rows.
    pub has_fresh_labels: bool,
    /// The clock at its latest outcome without a time.
    pub heard_until: Option<i64>,
    /// The latest time of a label that it has given for a waiting row.
    pub promised_until: Option<i64>,
}
