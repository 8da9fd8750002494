//! Every run of `auto` on one stream, in one pass over it.

use anyhow::{Result, anyhow};
use driftline::experiment::StreamPlan;
use driftline::frontend::Contest;
use eval::{Scoring, Summary};
use stream_core::Binary;
use tracker::{Part, Parts, auto};

pub const DELAYS: [u64; 3] = [1, 48, 1000];
pub const PARTS: [(&str, Part); 7] = [
    ("covariance", Part::Covariance),
    ("restarts", Part::Restarts),
    ("gradient", Part::Gradient),
    ("trees", Part::Trees),
    ("neighbours", Part::Neighbours),
    ("stack", Part::Stack),
    ("last label", Part::LastLabel),
];

pub struct Trial {
    pub stream: String,
    pub whole: Summary,
    pub fast: Summary,
    /// `auto-fast` without each of [`PARTS`].
    pub without: Vec<Summary>,
    /// With each of [`DELAYS`].
    pub late: Vec<Summary>,
}

impl Trial {
    pub fn run(plan: &StreamPlan, seed: u64) -> Result<Self> {
        let alone = |parts: Parts, delay: u64| {
            let timing = eval::Timing { delay: delay.into(), ..Default::default() };
            Contest::new([auto::<Binary>(parts).into()], timing, Scoring::default())
        };
        let mut contests = vec![alone(Parts::ALL, 0)];
        contests.push(alone(Parts::FAST, 0));
        contests.extend(PARTS.map(|(_, part)| alone(Parts::FAST.without(part), 0)));
        contests.extend(DELAYS.map(|delay| alone(Parts::ALL, delay)));
        plan.source.pour(seed, |batch| {
            contests.iter_mut().for_each(|contest| contest.feed(batch));
            true
        })?;
        let outcomes = contests.into_iter().flat_map(Contest::finish).map(|finish| {
            finish.outcome.map(|run| run.summary).map_err(|cause| anyhow!("{}: {cause}", plan.name))
        });
        let mut without = outcomes.collect::<Result<Vec<_>>>()?;
        let (whole, fast) = (without.remove(0), without.remove(0));
        let late = without.split_off(PARTS.len());
        Ok(Self { stream: plan.name.clone(), whole, fast, without, late })
    }

    /// Some errors on this stream, in percent.
    pub fn percent(&self, errors: u64) -> f64 {
        100.0 * errors as f64 / self.whole.rows as f64
    }
}
