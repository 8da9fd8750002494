//! What is left to do of an experiment, in pieces that can be done anywhere.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::journal::{self, Journal};
use super::plan::RunId;
use super::replay::starts_alike;
use super::{Experiment, Results, Run, Shard};
use crate::Error;

/// Learners share one pass over the rows, but only so many are in memory together.
const LEARNERS_PER_PASS: usize = 8;

/// Runs that share a stream and a repeat, for [`Runner::pass`](super::Runner::pass) to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    /// Each with its fingerprint.
    pub(super) runs: Vec<(RunId, String)>,
}

/// The runs of an experiment that are finished, and the passes that would finish the rest.
pub struct Backlog {
    passes: Vec<Pass>,
    done: HashMap<String, Run>,
    journal: Option<Journal>,
}

impl Backlog {
    /// Plans one share of the runs, less those that have succeeded in the folder `out`.
    pub fn open(experiment: &Experiment, shard: Shard, out: Option<&Path>) -> Result<Self, Error> {
        let share = experiment.run_ids().enumerate().filter(|(position, _)| shard.has(*position));
        let mut to_do: Vec<(RunId, String)> =
            share.map(|(_, id)| (id, experiment.fingerprint(id))).collect();

        out.into_iter().try_for_each(|out| experiment.check_apart_from(out))?;
        let journal = out.map(|out| Journal::open(out, shard)).transpose()?;
        let mut done = HashMap::new();
        if let Some(out) = out {
            let wanted: HashSet<&str> =
                to_do.iter().map(|(_, fingerprint)| fingerprint.as_str()).collect();
            journal::read(out, |fingerprint| wanted.contains(fingerprint), &mut done)?;
            done.retain(|_, run| run.measured().is_some());
            let is_stale = |(id, print): &&(RunId, String)| {
                done.get(print).is_some_and(|run| !starts_alike(experiment, *id, run))
            };
            let stale: Vec<_> = to_do.par_iter().filter(is_stale).collect();
            stale.into_iter().for_each(|(_, fingerprint)| drop(done.remove(fingerprint)));
        }
        to_do.retain(|(_, fingerprint)| !done.contains_key(fingerprint));

        let draws = to_do.chunk_by(|(a, _), (b, _)| (a.stream, a.repeat) == (b.stream, b.repeat));
        let passes = draws.flat_map(|draw| draw.chunks(LEARNERS_PER_PASS));
        let passes = passes.map(|runs| Pass { runs: runs.to_vec() }).collect();
        Ok(Self { passes, done, journal })
    }

    /// What was left to do when it was opened.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// How many runs were found finished.
    pub fn reused(&self) -> usize {
        self.done.len()
    }

    /// Writes runs to the folder, if there is one, so that they outlive an interruption.
    pub fn keep(&self, runs: &[Run]) -> Result<(), Error> {
        let Some(journal) = &self.journal else { return Ok(()) };
        runs.iter().try_for_each(|run| journal.append(run))
    }

    /// The runs found finished together with the `fresh` ones of the passes.
    pub fn finish(self, experiment: &Experiment, fresh: impl IntoIterator<Item = Run>) -> Results {
        let reused = self.reused();
        Results::in_order(experiment, self.done.into_values().chain(fresh), reused)
    }
}
