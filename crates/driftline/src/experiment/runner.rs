//! Carries out an experiment's runs, in parallel.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use stream_core::Message;

use super::definition::toml_key;
use super::plan::RunId;
use super::{Backlog, Experiment, Pass, Results, Run, Shard, Source};
use crate::{Error, Finish};

/// How to carry out an experiment. None of this changes its results.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Runner<'a> {
    /// The number of threads; 0 for one per core.
    pub threads: usize,
    /// Which share of the runs to do.
    pub shard: Shard,
    /// A folder in which finished runs are kept, and from which they are taken instead of redone.
    pub out: Option<&'a Path>,
    /// Called with the number of runs, each time that some finish or are found finished.
    pub progress: Option<&'a (dyn Fn(u64) + Sync)>,
    /// Set from another thread to give up.
    pub stop: Option<&'a AtomicBool>,
}

impl Runner<'_> {
    /// The number of runs in this runner's share.
    pub fn run_count(&self, experiment: &Experiment) -> usize {
        (0..experiment.run_count()).filter(|&position| self.shard.has(position)).count()
    }

    /// Does this runner's share of the runs. One that fails is recorded as failed, and tried again
    /// the next time.
    pub fn run(&self, experiment: &Experiment) -> Result<Results, Error> {
        let _span = tracing::info_span!("experiment", title = experiment.title).entered();
        let backlog = Backlog::open(experiment, self.shard, self.out)?;
        self.advance(backlog.reused());
        let carry_out = |pass| {
            let runs = self.pass(experiment, pass)?;
            backlog.keep(&runs)?;
            self.advance(runs.len());
            Ok(runs)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let pool =
            pool.map_err(|error| Error::Experiment(format!("cannot start the threads: {error}")))?;
        let fresh: Vec<Vec<Run>> = pool.install(|| {
            backlog.passes().par_iter().with_max_len(1).map(carry_out).collect::<Result<_, Error>>()
        })?;
        Ok(backlog.finish(experiment, fresh.into_iter().flatten()))
    }

    /// Does one pass on this thread. It may come from another machine's copy of the experiment,
    /// and is refused if that differs from this one.
    pub fn pass(&self, experiment: &Experiment, pass: &Pass) -> Result<Vec<Run>, Error> {
        let runs = &pass.runs;
        if runs.is_empty() || !runs.iter().all(|(id, print)| experiment.has(*id, print)) {
            let message = "the experiment differs between two machines; give each the same \
                           version of driftline and the same files";
            return Err(Error::Experiment(message.to_owned()));
        }
        let (stream, repeat) = (&experiment.streams[runs[0].0.stream], runs[0].0.repeat);
        let _span =
            tracing::debug_span!("pass", stream = stream.name, repeat, learners = runs.len())
                .entered();
        let seed = experiment.seed_of(&stream.name, repeat);
        let ids: Vec<RunId> = runs.iter().map(|(id, _)| *id).collect();
        let (mut contest, timing) = experiment.contest(&ids, experiment.scoring)?;
        let poured = stream.source.pour_for(timing, seed, |batch| {
            contest.feed(batch);
            !self.stopped()
        });
        if self.stopped() {
            return Err(Error::Experiment("the experiment was stopped".to_owned()));
        }
        let fault = stream
            .source
            .check_unchanged()
            .err()
            .or(poured.as_ref().err().map(|error| Message::from(error.clone()).worded(toml_key)));
        let record = |((id, fingerprint), finish): (&(RunId, String), Finish)| Run {
            stream: stream.name.clone(),
            learner: experiment.learners[id.learner].name.clone(),
            repeat,
            seed: matches!(stream.source, Source::Generated(_)).then_some(seed),
            change_points: poured.as_ref().cloned().unwrap_or_default(),
            outcome: fault.clone().map_or(finish.outcome, Err),
            seconds: finish.seconds,
            fingerprint: fingerprint.clone(),
        };
        Ok(runs.iter().zip(contest.finish()).map(record).collect())
    }

    fn stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    fn advance(&self, runs: usize) {
        if let Some(progress) = self.progress {
            progress(runs as u64);
        }
    }
}
