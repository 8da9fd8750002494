//! Several learners on one pass over a stream.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use eval::{Prequential, Scorecard, Scoring, Summary, Timing};
use serde::{Deserialize, Serialize};
use stream_core::Batch;

/// Gives each batch to every learner in turn. A learner that panics drops out, and the rest go on.
pub struct Contest {
    entrants: Vec<Entrant>,
}

struct Entrant {
    prequential: Prequential,
    scorecard: Scorecard,
    elapsed: Duration,
    failure: Option<String>,
}

/// What is the same each time that a learner is run on a stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// The metrics.
    pub summary: Summary,
    /// The size of the learner's saved state at the end.
    pub model_bytes: u64,
}

/// How one learner came out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finish {
    /// What was measured, or why the run failed.
    pub outcome: Result<Measured, String>,
    /// The time spent predicting, learning and scoring, without reading.
    pub seconds: f64,
}

impl Contest {
    /// A contest of fresh loops of one task, whose labels come as `timing` says.
    pub fn new(
        learners: impl IntoIterator<Item = Prequential>,
        timing: Timing,
        scoring: Scoring,
    ) -> Self {
        let entrant = |mut prequential: Prequential| {
            prequential.set_timing(timing);
            prequential.keep_scores_only();
            let scorecard = Scorecard::new(prequential.task(), scoring);
            Entrant { prequential, scorecard, elapsed: Duration::ZERO, failure: None }
        };
        Self { entrants: learners.into_iter().map(entrant).collect() }
    }

    /// Tests and trains every learner on the next rows.
    pub fn feed(&mut self, batch: &Batch) {
        for entrant in self.entrants.iter_mut().filter(|entrant| entrant.failure.is_none()) {
            let start = Instant::now();
            let turn = || entrant.prequential.run(batch.events(), [&mut entrant.scorecard], |_| {});
            entrant.failure = catch_unwind(AssertUnwindSafe(turn)).err().map(|panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                format!(
                    "the learner panicked: {}",
                    message.or(panic.downcast_ref().copied()).unwrap_or("?")
                )
            });
            entrant.elapsed += start.elapsed();
        }
    }

    /// The results, in the order in which the learners were given.
    pub fn finish(self) -> Vec<Finish> {
        let finish = |Entrant { mut prequential, mut scorecard, elapsed, failure }| {
            if failure.is_none() {
                prequential.end_input([&mut scorecard]);
            }
            let measure = || Measured {
                summary: prequential.summary(&scorecard),
                model_bytes: prequential.learner_bytes(),
            };
            Finish {
                outcome: failure.map_or_else(|| Ok(measure()), Err),
                seconds: elapsed.as_secs_f64(),
            }
        };
        self.entrants.into_iter().map(finish).collect()
    }
}
