use serde::{Deserialize, Serialize};
use stream_core::math::{ln, pow};
use stream_core::{DetectorEntry, LossRange, Param, Signal};

use crate::monitor::{Rule, verdict};
use crate::params::{self, FALLS, ROWS, signals_falls};
use crate::tally::Spread;

const DELTA: Param = params::DELTA.with_default("0.01");
const BLOCK: Param = Param::new("block", "200", ROWS, "rows from one test to the next");

/// `seqdrift2`: by Bernstein's bound, the latest block of rows has a higher loss than the earlier ones.
///
/// # Equations
///
/// At the end of each block of `n` rows, with `σ²` the variance of all rows since the last change
/// and `t` the tests made on them, the block's mean is compared with that of the earlier rows:
///
/// ```text
/// δ' = delta / (2(1 - 0.5^t))    L = ln(4/δ')    ε = (L + sqrt(L² + 18σ²nL)) / (3n)
/// ```
///
/// A gap of `ε` is a change, and only the block is kept. It is a drift if the loss rose. There are
/// no warnings.
///
/// The paper stands a random sample in for the earlier rows, and divides `ε` by the sample's share
/// of all rows, which it tunes towards 1. Here their exact mean and variance take its place, which
/// needs neither random numbers nor memory.
///
/// # Parameters
///
/// `block` (200) is `n`; `delta` (0.01). With `falls=signal` every change is a drift.
///
/// # Example
///
/// ```
/// # use stream_core::Signal;
/// let mut detector = drift_detect::catalog().detector("seqdrift2")?.build();
/// assert!((0..1000).all(|row| detector.record(row % 5 == 0) != Signal::Drift));
/// assert!((0..200).any(|_| detector.record(true) == Signal::Drift));
/// # Ok::<(), stream_core::SpecError>(())
/// ```
///
/// # Paper
///
/// Pears, Sakthithasan and Koh 2014.
pub const SEQDRIFT2: DetectorEntry = DetectorEntry {
    name: "seqdrift2",
    summary: "the latest block has a higher loss than the earlier, by Bernstein's bound",
    params: &[BLOCK, DELTA, FALLS],
    build: |settings| {
        let [block, delta] = [BLOCK, DELTA].map(|param| settings.number(&param));
        SeqDrift2 { block, delta, signals_falls: signals_falls(settings) }.into_detector()
    },
};

struct SeqDrift2 {
    block: f64,
    delta: f64,
    signals_falls: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    earlier: Spread,
    block: Spread,
}

impl Rule for SeqDrift2 {
    type State = State;
    const RANGE: LossRange = LossRange::Unit;

    #[inline]
    fn step(&self, state: &mut State, loss: f64) -> Signal {
        state.block = state.block.plus(Spread::of(loss));
        if state.block.tally.rows < self.block {
            return Signal::Stable;
        }
        let (earlier, block) = (state.earlier, std::mem::take(&mut state.block));
        state.earlier = earlier.plus(block);
        let tests = earlier.tally.rows / self.block;
        if tests == 0.0 {
            return Signal::Stable;
        }
        let log = ln(8.0 * (1.0 - pow(0.5, tests))) - ln(self.delta);
        let root = (log * log + 18.0 * state.earlier.variance() * self.block * log).sqrt();
        let rise = block.tally.mean() - earlier.tally.mean();
        let changed = rise.abs() >= (log + root) / (3.0 * self.block);
        if changed {
            state.earlier = block;
        }
        verdict(false, changed && (rise > 0.0 || self.signals_falls))
    }

    /// The step has already dropped the rows before the change.
    fn start_afresh(&self, _: &mut State) {}

    fn accepts(&self, state: &State) -> bool {
        state.earlier.is_possible() && state.block.is_possible()
    }
}
