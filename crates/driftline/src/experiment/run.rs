//! One finished run.

use eval::Summary;
use serde::{Deserialize, Serialize};
use synth::ChangePoint;

use crate::Measured;

/// One learner on one draw of one stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The stream's name.
    pub stream: String,
    /// The learner's name.
    pub learner: String,
    /// Which draw it was, from 0.
    pub repeat: u32,
    /// The seed of that draw; `None` for a file.
    pub seed: Option<u64>,
    /// Where the stream's rule truly changed, if that is known.
    pub change_points: Vec<ChangePoint>,
    /// What was measured, or why the run failed.
    pub outcome: Result<Measured, String>,
    /// The time that the learner took, which alone differs between reruns.
    pub seconds: f64,
    pub(super) fingerprint: String,
}

impl Run {
    /// What was measured, unless the run failed.
    pub fn measured(&self) -> Option<&Measured> {
        self.outcome.as_ref().ok()
    }

    /// The metrics, unless the run failed.
    pub fn summary(&self) -> Option<&Summary> {
        self.measured().map(|measured| &measured.summary)
    }

    /// The final error rate, unless the run failed or had no labels, or predicted numbers.
    pub fn error_rate(&self) -> Option<f64> {
        self.summary()?.model.error_rate
    }

    /// The run as one line of JSON, as a journal has it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a run has no maps with odd keys")
    }
}
