//! The option that adds to the columns of the predictions.

use anyhow::{Result, ensure};
use driftline::Task;

/// What the predictions say.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct AnswerColumns {
    /// For multiclass: add a column `probabilities` to the predictions, with a JSON object of
    /// every class's probability
    #[arg(long, alias = "probabilities")]
    pub all_probabilities: bool,
}

impl AnswerColumns {
    pub fn check_for(self, task: Task) -> Result<()> {
        ensure!(
            !self.all_probabilities || task == Task::Multiclass,
            "--all-probabilities is for the task multiclass, and the task is {task}; leave it out"
        );
        Ok(())
    }
}
