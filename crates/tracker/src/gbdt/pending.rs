//! A fit on another thread, whose trees come into use after a fixed count of labels.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stream_core::Background;

use super::ensemble::Ensemble;
use super::fit::Fit;
use super::window::Window;

/// Trees are awaited after a label for so many of their rows, or after so many at least. A longer wait would
/// save more time, and cost accuracy.
const ROWS_PER_LABEL: u64 = 16;
const LEAST_WAIT: u64 = 48;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Pending {
    /// The end of the window when the fit began.
    since: u64,
    /// The labels to wait for. Steps will do too, as rows take those that a burst of labels has left.
    wait: u64,
    steps: u64,
    /// Whether it is to replace trees that learned wrong labels, and so is awaited sooner.
    pub is_urgent: bool,
    trees: Arc<Background<Arc<Ensemble>>>,
}

impl Pending {
    pub fn begin(fit: Fit, window: &Window) -> Self {
        let is_urgent = window.has_just_taken_corrections();
        let wait = LEAST_WAIT.max(if is_urgent { 0 } else { fit.rows() as u64 / ROWS_PER_LABEL });
        let trees = Background::begin(move |is_unwanted| Arc::new(fit.run_unless(is_unwanted)));
        Self { since: window.end(), wait, steps: 0, is_urgent, trees: trees.into() }
    }

    /// Counts a step, and says whether the wait is over.
    #[inline]
    pub fn step(&mut self, window: &Window) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.steps.max(window.end().saturating_sub(self.since)) >= self.wait
    }

    pub fn finish(self) -> Arc<Ensemble> {
        self.trees.get().clone()
    }

    pub fn is_sound(&self) -> bool {
        self.trees.get().is_sound() && self.wait <= u32::MAX.into()
    }
}
