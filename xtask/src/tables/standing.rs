//! Where our learners stand on one table.

use anyhow::{Context, Result};
use driftline::Task;

use super::peers::{self, Peer};
use super::{TableFile, loss};

pub const LEARNERS: [&str; 2] = ["auto", "auto-fast"];
/// The tables that were kept out of the tuning of `auto`.
const HELD_OUT: [&str; 4] = ["rain", "outdoor", "insects", "houses"];

pub fn is_held_out(table: &str) -> bool {
    HELD_OUT.contains(&table)
}

/// A loss is far behind past so many percent more, or for an error rate so many points more.
pub const FAR_PERCENT: f64 = 3.0;
pub const FAR_POINTS: f64 = 0.3;

/// Our losses on one table, and the peers'.
pub struct Standing {
    pub(super) table: String,
    pub(super) task: Task,
    pub(super) rows: u64,
    /// Of each of [`LEARNERS`].
    pub(super) ours: Vec<f64>,
    /// Best first.
    pub(super) peers: Vec<Peer>,
}

impl Standing {
    pub(super) fn measure(table: &TableFile) -> Result<Self> {
        let run = |learner: &&str| {
            loss::served_loss(table, learner)
                .with_context(|| format!("{learner} on {}", table.name))
        };
        Ok(Self {
            peers: peers::recorded(&table.name)?,
            ours: LEARNERS.iter().map(run).collect::<Result<_>>()?,
            table: table.name.clone(),
            task: table.task,
            rows: table.rows,
        })
    }

    /// Whether `auto` has a lower loss than every peer.
    pub fn is_won(&self) -> bool {
        self.ours[0] < self.peers[0].loss
    }

    /// Whether `auto` is more than 3% behind the best peer, and for an error rate also 0.3 points.
    pub fn is_far_behind(&self) -> bool {
        let points = self.ours[0] - self.peers[0].loss;
        self.percent_above_best() > FAR_PERCENT
            && (self.task != Task::Multiclass || points > FAR_POINTS)
    }

    pub(super) fn percent_above_best(&self) -> f64 {
        100.0 * (self.ours[0] / self.peers[0].loss - 1.0)
    }

    pub(super) fn is_held_out(&self) -> bool {
        is_held_out(&self.table)
    }
}
