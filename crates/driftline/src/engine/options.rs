//! What an engine is told.

use eval::Scoring;
use stream_core::Task;
use stream_io::ReadOptions;

use crate::timing_options::refuse;
use crate::{Error, TimingOptions};

/// How an [`Engine`](super::Engine) reads rows, waits for labels and scores.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What the columns mean.
    pub read: ReadOptions,
    /// When labels come.
    pub timing: TimingOptions,
    /// What is measured.
    pub scoring: Scoring,
    /// The share of labels that a regression's intervals are to hold. Default: the model's, which
    /// is 0.9 for a new one.
    pub coverage: Option<f64>,
    /// Whether to watch for [`Change`](crate::Change)s, which costs about as much for each row as
    /// reading it. Default: as the model did, which a new one does not.
    pub changes: Option<bool>,
    /// Whether each report has the columns' [`Importance`](crate::Importance), which costs it some
    /// thousands of answers. Its page has that anyway.
    pub importance: bool,
}

impl Options {
    /// Refuses an option that would do nothing in this task.
    pub(crate) fn check_for(&self, task: Task) -> Result<(), Error> {
        let has_threshold = self.scoring.threshold != Scoring::default().threshold;
        let particular = [
            ("--threshold", Task::Binary, has_threshold),
            ("--coverage", Task::Regression, self.coverage.is_some()),
        ];
        match particular.into_iter().find(|&(_, own, is_set)| is_set && own != task) {
            Some((flag, own, _)) => refuse(format!(
                "{flag} is for the task {own}, and the task is {task}; leave it out"
            )),
            None => Ok(()),
        }
    }
}
