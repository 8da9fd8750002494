//! The results of a run. A score that is undefined, such as precision without a single yes, is `None`.

mod decisions;
mod multiclass;
mod regression;
mod run;

pub use decisions::{Decisions, OperatingPoint, Outcomes};
pub use multiclass::{ClassScores, MulticlassScores, MulticlassSummary};
pub use regression::{RegressionScores, RegressionSummary};
pub use run::{CalibrationBin, Scores, Summary};
