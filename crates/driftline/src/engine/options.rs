//! What an engine is told.

use eval::{Levels, Policy, Prequential, Scoring};
use stream_core::{Task, message};
use stream_io::ReadOptions;

use crate::timing_options::refuse;
use crate::{DecisionOptions, Error, TimingOptions};

/// How an [`Engine`](super::Engine) reads rows, waits for labels, decides and scores.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What the columns mean.
    pub read: ReadOptions,
    /// When labels come.
    pub timing: TimingOptions,
    /// The decision threshold.
    pub decision: DecisionOptions,
    /// What is measured.
    pub scoring: Scoring,
    /// The share of labels that a regression's intervals are to hold. Default: the model's, which
    /// is 0.9 for a new one.
    pub coverage: Option<f64>,
    /// The levels of the quantiles that a regression's predictions are written and scored with.
    /// Default: the model's, and a new one has none.
    pub quantiles: Option<Levels>,
    /// Whether to watch for [`Change`](crate::Change)s, which costs about half a microsecond for
    /// each value of a row. Default: as the model did, which a new one does not.
    pub changes: Option<bool>,
    /// Whether each report has the columns' [`Importance`](crate::Importance), which costs it some
    /// thousands of answers. Its page has that anyway.
    pub importance: bool,
}

impl Options {
    /// Refuses an option that would do nothing in this task.
    pub(crate) fn check_for(&self, task: Task) -> Result<(), Error> {
        let decisions = self.decision().given().map(|option| (option, Task::Binary));
        let of_regression = [
            self.coverage.map(|_| message!("{--coverage}")),
            self.quantiles.as_ref().map(|_| message!("{--quantiles}")),
        ];
        let mut particular =
            decisions.chain(of_regression.into_iter().flatten().map(|it| (it, Task::Regression)));
        match particular.find(|(_, own)| *own != task) {
            Some((option, own)) => refuse(message!(
                "{} is for the task {}, and the task is {}; leave it out",
                option,
                own,
                task
            )),
            None => Ok(()),
        }
    }

    /// The policy of a model that had `held`.
    pub(crate) fn policy(&self, held: Option<Policy>) -> Result<Option<Policy>, Error> {
        self.decision().apply(held)
    }

    /// A threshold that is set for the scoring is one to decide by.
    fn decision(&self) -> DecisionOptions {
        let scored =
            Some(self.scoring.threshold).filter(|&own| own != Scoring::default().threshold);
        DecisionOptions { threshold: self.decision.threshold.or(scored), ..self.decision }
    }
}

/// Has a regressor aim its intervals at `coverage`, if that is given.
pub(crate) fn set_coverage(
    prequential: &mut Prequential,
    coverage: Option<f64>,
) -> Result<(), Error> {
    match coverage {
        Some(share) if share > 0.0 && share < 1.0 => prequential.set_coverage(share),
        Some(share) => {
            return refuse(message!(
                "{--coverage} must be above 0 and below 1, such as 0.9, not {}",
                share
            ));
        }
        None => {}
    }
    Ok(())
}
